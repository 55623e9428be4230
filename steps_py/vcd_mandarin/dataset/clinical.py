"""The columns of --clinical-inputs as numbers. A saved model codes a later sheet as its study was."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from vcd_mandarin.arrays import Floats, Strings
from vcd_mandarin.cohort.classes import spelling_key
from vcd_mandarin.cohort.covariates import MIN_SHARING
from vcd_mandarin.dataset.blocks import Block

NUMBER = "number"


def choose_coding(inputs: Mapping[str, Strings], patients: Strings) -> dict[str, tuple[str, ...]]:
    """For each input that varies: NUMBER, or "=VALUE" for each category that enough patients share."""
    coding = {}
    for name, values in inputs.items():
        filled = values != ""
        if np.isnan(_numbers(values[filled])).any():
            members = {f"={value}": values == value for value in np.unique(values[filled])}
        else:
            members = {NUMBER: filled}
        columns = tuple(key for key, rows in members.items() if len(set(patients[rows])) >= MIN_SHARING)
        if columns and len(set(values[filled])) > 1:
            coding[name] = columns
    return coding


def encode_input(values: Strings, columns: Sequence[str]) -> Block:
    """NaN for a blank, or for text where a number belongs. Any other category has 0 in every column."""
    if tuple(columns) == (NUMBER,):
        return Block((NUMBER,), _numbers(values)[:, None])
    keys = np.array([spelling_key(value) for value in values.tolist()])
    is_member = keys[:, None] == np.array([spelling_key(column[1:]) for column in columns])
    return Block(tuple(columns), np.where(values[:, None] == "", np.nan, is_member))


def is_known(block: Block, row: int) -> bool:
    """Whether that case has a number, or one of the coded categories."""
    values = block.values[row]
    return bool(not np.isnan(values).any() and (block.columns == (NUMBER,) or values.any()))


def _numbers(values: Strings) -> Floats:
    numbers = np.full(len(values), np.nan)
    for row, value in enumerate(values.tolist()):
        with suppress(ValueError):
            numbers[row] = float(value)
    return np.where(np.isfinite(numbers), numbers, np.nan)
