"""One outer fold of one phoneme, as both classifiers receive it."""

from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats, Ints


@dataclass(frozen=True)
class Task:
    train: Floats  # (training rows, coefficients), standardised; at least one row
    labels: Ints  # (training rows,)
    inner_fold: Ints  # (training rows,)
    test: Floats  # (test rows, coefficients), on the training rows' scale; may have no rows
    seed: tuple[int, ...]  # of the network's initial weights and batch order


def standardise(train: Floats, test: Floats) -> tuple[Floats, Floats]:
    """Both in float64, by the mean and SD of `train`. A constant column is only centred."""
    train, test = train.astype(np.float64), test.astype(np.float64)
    constant = (train == train[0]).all(axis=0)
    mean = np.where(constant, train[0], train.mean(axis=0))
    scale = np.where(constant, 1.0, train.std(axis=0))
    return (train - mean) / scale, (test - mean) / scale
