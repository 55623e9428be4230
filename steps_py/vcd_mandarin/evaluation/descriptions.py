"""The covariates and the recording conditions by class, in terms that single out no patient."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import betainc, chdtrc

from vcd_mandarin.arrays import Bools, Floats, Ints, Strings
from vcd_mandarin.cohort.covariates import MIN_SHARING
from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.covariates import as_quantity
from vcd_mandarin.dataset.manifest import TASKS
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.dataset.study import Roster
from vcd_mandarin.evaluation.contrasts import patient_means
from vcd_mandarin.features.background import MEASURES
from vcd_mandarin.tables import Row

QUARTILES = (0.25, 0.5, 0.75)


def smooth_quantiles(values: Floats, shares: Sequence[float]) -> list[float]:
    """Harrell and Davis's, to four digits; NaN for too few values. Each is a weighted mean of them all.

    The usual quantiles are often the very value of one patient, whose recording would then show their class.
    """
    if (count := len(values)) < MIN_SHARING:
        return [np.nan] * len(shares)
    below = (count + 1) * np.array(shares)[:, None]
    steps = betainc(below, count + 1 - below, np.arange(count + 1) / count)
    return [float(f"{quantile:.4g}") for quantile in np.diff(steps) @ np.sort(values)]


def covariate_rows(roster: Roster, values: Strings) -> Iterator[Row]:
    """The patients of each class with each value, or in each quartile of a quantity.

    `level` is "value", "quarter" (where `value` is 1 to 4), "rare" or "blank". A value or the end of a range
    could identify a patient, so it is given only if enough patients share it.
    """

    def is_common(has_it: Bools) -> bool:
        return len(np.unique(roster.speakers[has_it])) >= MIN_SHARING

    levels: dict[tuple[str, str], Bools] = {}
    if (numbers := as_quantity(values)) is None:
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
                f"patients_{name}": len(np.unique(roster.speakers[has_it & (roster.labels == label)]))
                for label, name in enumerate(roster.classes)
            }


def background_block(observations: Observations) -> Block | None:
    """That of the speech or, if there is none, of the vowels."""
    task = next(task for task in TASKS if observations.has_task(task).any())
    return observations.blocks.get(f"background_{task}")


def background_rows(roster: Roster, observations: Observations, significance: float) -> Iterator[Row]:
    """The quartiles of each measure in each class."""
    if not (block := background_block(observations)):
        return
    first, means = patient_means(roster.speakers, roster.labels, block.select(MEASURES))
    labels = roster.labels[first]
    for measure, values in zip(MEASURES, means.T, strict=True):
        known = ~np.isnan(values)
        differs = kruskal_wallis(labels[known], values[known]) * len(MEASURES) <= significance
        for label in np.unique(labels):
            own = values[known & (labels == label)]
            low, median, high = smooth_quantiles(own, QUARTILES)
            yield {
                "measure": measure,
                "class": roster.classes[label],
                "patients": len(own),
                **{"median": median, "low": low, "high": high},
                "differs": "yes" if differs else "no",
            }


def kruskal_wallis(labels: Ints, values: Floats) -> float:
    """The p-value of the test that no class has higher ranks than another."""
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    _, label, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if min(len(ties), len(sizes)) < 2:
        return 1.0
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[level] - (len(values) + 1) / 2
    statistic = (len(values) - 1) * np.sum(np.bincount(label, ranks) ** 2 / sizes) / np.sum(ranks**2)
    return float(chdtrc(len(sizes) - 1, statistic))
