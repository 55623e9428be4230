"""Further columns of the sheet, such as site or year, as rival explanations."""

from collections.abc import Iterator

import numpy as np

from vcd_mandarin.arrays import Floats, Strings
from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.study import Study

# A column with more distinct numbers than this is a quantity. With fewer, they may be codes.
_MAX_CODES = 12


def _quantity(values: Strings) -> Floats | None:
    try:
        numbers = np.array([float(value or "nan") for value in values])
    except ValueError:
        return None
    known = np.isfinite(numbers)
    return np.where(known, numbers, np.nan) if len(np.unique(numbers[known])) > _MAX_CODES else None


def encode_covariate(values: Strings) -> Block:
    """The values as a quantity ("number"), as categories ("=VALUE"), or both if they could be either.

    Twenty numbered sites look like a quantity, and only categories would show that they give the class away.
    """
    numbers, levels = _quantity(values), np.unique(values)
    columns = {} if numbers is None else {"number": numbers}
    if numbers is None or 2 * len(levels) <= len(values):
        columns |= {f"={level}": (values == level).astype(float) for level in levels}
    return Block(tuple(columns), np.stack(list(columns.values()), axis=1))


def count_by_class(study: Study, values: Strings) -> Iterator[dict[str, object]]:
    """The patients of each class with each value, or in each quartile of a quantity."""
    levels = {str(value): values == value for value in np.unique(values)}
    if (numbers := _quantity(values)) is not None:
        edges = np.nanquantile(numbers, [0.25, 0.5, 0.75])
        quartile = np.where(np.isnan(numbers), -1, np.searchsorted(edges, numbers))
        rows = [quartile == number for number in np.unique(quartile[quartile >= 0])]
        levels = {f"{numbers[row].min():g} to {numbers[row].max():g}": row for row in rows} | {
            "": quartile < 0
        }
    for level, has_it in levels.items():
        if has_it.any():
            yield {"value": level} | {
                f"patients_{name}": len(np.unique(study.speakers[has_it & (study.labels == label)]))
                for label, name in enumerate(study.classes)
            }
