"""Further columns of the sheet, such as site or year, as rival explanations."""

from collections.abc import Iterator

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Strings
from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.study import Study

# A column with more distinct numbers than this is a quantity. With fewer, they may be codes.
_MAX_CODES = 12
_MIN_SHARING = 5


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
    """The patients of each class with each value, or in each quartile of a quantity.

    `level` is "value", "quarter" (where `value` is 1 to 4), "rare" or "blank". A value or the end of a range
    could identify a patient, so it is given only if enough patients share it.
    """

    def is_common(has_it: Bools) -> bool:
        return len(np.unique(study.speakers[has_it])) >= _MIN_SHARING

    levels: dict[tuple[str, str], Bools] = {}
    if (numbers := _quantity(values)) is None:
        common = [value for value in np.unique(values) if value and is_common(values == value)]
        levels |= {("value", str(value)): values == value for value in common}
    else:
        quarter = 1 + np.searchsorted(np.nanquantile(numbers, [0.25, 0.5, 0.75]), numbers)
        for number in np.unique(quarter[~np.isnan(numbers)]):
            inside = (quarter == number) & ~np.isnan(numbers)
            low, high = numbers[inside].min(), numbers[inside].max()
            can_show = is_common(numbers == low) and is_common(numbers == high)
            levels[("value", f"{low:g}–{high:g}") if can_show else ("quarter", str(number))] = inside
    counted = np.any([values == "", *levels.values()], axis=0)
    for (level, value), has_it in (levels | {("rare", ""): ~counted, ("blank", ""): values == ""}).items():
        if has_it.any():
            yield {"level": level, "value": value} | {
                f"patients_{name}": len(np.unique(study.speakers[has_it & (study.labels == label)]))
                for label, name in enumerate(study.classes)
            }
