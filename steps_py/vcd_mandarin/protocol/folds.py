"""Stratified folds that split patients, never recordings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vcd_mandarin.arrays import Ints


def first_visits(speakers: NDArray[Any], visit: Ints) -> tuple[Ints, Ints]:
    """Number the patients in sorted order: each one's first recording, and each recording's patient."""
    patient = np.unique(speakers, return_inverse=True)[1]
    by_visit = np.argsort(visit, kind="stable")
    return by_visit[np.unique(patient[by_visit], return_index=True)[1]], patient


def assign_folds(
    speakers: NDArray[Any], labels: Ints, visit: Ints, num_folds: int, seed: int | Sequence[int]
) -> Ints:
    """A fold for each recording, shared by a patient's recordings and stratified by their first label.

    Folds differ by at most one patient, in all and within each class. With fewer patients than folds,
    the last folds are empty. The order of the recordings has no effect.
    """
    first, patient = first_visits(speakers, visit)
    shuffled = np.random.default_rng(seed).permutation(len(first))
    dealt = shuffled[np.argsort(labels[first][shuffled], kind="stable")]
    fold = np.empty(len(first), dtype=np.int64)
    fold[dealt] = np.arange(len(first)) % num_folds
    return fold[patient]
