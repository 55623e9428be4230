"""Further columns of the sheet, such as site or year, as numbers."""

import numpy as np

from vcd_mandarin.arrays import Floats, Strings
from vcd_mandarin.cohort.covariates import MAX_CODES
from vcd_mandarin.dataset.blocks import Block


def as_quantity(values: Strings) -> Floats | None:
    """NaN for a blank; None if the values are categories."""
    try:
        numbers = np.array([float(value or "nan") for value in values])
    except ValueError:
        return None
    known = np.isfinite(numbers)
    return np.where(known, numbers, np.nan) if len(np.unique(numbers[known])) > MAX_CODES else None


def encode_covariate(values: Strings) -> Block:
    """The values as a quantity ("number"), as categories ("=VALUE"), or both if they could be either.

    Twenty numbered sites look like a quantity, and only categories would show that they give the class away.
    """
    numbers, levels = as_quantity(values), np.unique(values)
    columns = {} if numbers is None else {"number": numbers}
    if numbers is None or 2 * len(levels) <= len(values):
        columns |= {f"={level}": (values == level).astype(float) for level in levels}
    return Block(tuple(columns), np.stack(list(columns.values()), axis=1))
