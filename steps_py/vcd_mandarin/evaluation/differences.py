"""How each class differs from the rest, in measures that a clinician can read: differences.tsv."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from vcd_mandarin.arrays import Bools, Floats
from vcd_mandarin.dataset.measures import Measure
from vcd_mandarin.dataset.study import Roster
from vcd_mandarin.evaluation.contrasts import (
    FEWEST_PATIENTS,
    Contrast,
    Sample,
    adjusted_p,
    contrast,
    largest_by_chance,
    make_sample,
)
from vcd_mandarin.evaluation.descriptions import smooth_quantiles
from vcd_mandarin.phones import WHOLE
from vcd_mandarin.tables import Row


def difference_rows(
    roster: Roster, measures: Mapping[Measure, Floats], named: Collection[str], significance: float
) -> Iterator[Row]:
    """A row for each class and each of `measures` that is of the whole recording or a `named` phoneme.

    The named phonemes were picked for differing, so their p-values allow for every phoneme in `measures`.
    """
    if not measures:
        return
    tried = list(measures)
    values = np.column_stack(list(measures.values()))
    sample = make_sample(roster.speakers, roster.labels, roster.sex, roster.age, values)
    adjusted = {label: contrast(sample, label) for label in np.unique(sample.labels)}
    is_whole = np.array([measure.part == WHOLE for measure in tried])
    in_whole, in_any = (
        largest_by_chance(np.hstack([found.scores[:, family] for found in adjusted.values()]))
        for family in (is_whole, np.ones_like(is_whole))
    )

    shown = np.flatnonzero([measure.part in (WHOLE, *named) for measure in tried])
    plain = sample.take(np.ones(len(sample.labels), dtype=bool), shown).without_allowance()
    spread, degrees = _pooled_sd(plain)
    for label, found in adjusted.items():
        p_values = np.where(is_whole, adjusted_p(found, in_whole), adjusted_p(found, in_any))[shown]
        allowing = found.take(shown)
        columns = _summary(plain, label) | _effect("effect", contrast(plain, label), spread, degrees)
        columns |= _interval("difference", allowing.difference, allowing.t * allowing.error)
        columns |= _effect("adjusted_effect", allowing, spread, degrees) | {"p_adjusted": p_values}
        for place, measure in enumerate(tried[index] for index in shown):
            yield {
                "task": measure.task,
                "part": measure.part,
                "measure": measure.name,
                "unit": measure.unit,
                "class": roster.classes[label],
                **{name: column[place].item() for name, column in columns.items()},
                "differs": "yes" if p_values[place] <= significance else "no",
            }


def _moments(sample: Sample, rows: Bools) -> tuple[Floats, Floats, Floats]:
    """For each measure: the mean of `rows`, their squares about it, and the degrees of freedom of those."""
    values = sample.values[rows]
    weights = sample.weights[rows, None] * ~np.isnan(values)
    total = np.where(weights.any(axis=0), weights.sum(axis=0), np.nan)
    mean = np.nansum(weights * values, axis=0) / total
    squares = np.nansum(weights * (values - mean) ** 2, axis=0)
    return mean, squares, np.nan_to_num(total - np.sum(weights**2, axis=0) / total)


def _sd(squares: Floats, degrees: Floats) -> Floats:
    return np.sqrt(squares / np.where(degrees > 1e-9, degrees, np.nan))


def _pooled_sd(sample: Sample) -> tuple[Floats, Floats]:
    """Each measure's SD within the classes, and its degrees of freedom."""
    by_class = [_moments(sample, sample.labels == label) for label in np.unique(sample.labels)]
    _, squares, degrees = np.sum(by_class, axis=0)
    spread = _sd(squares, degrees)
    return np.where(spread > 0, spread, np.nan), np.maximum(degrees, 1)


def _summary(sample: Sample, label: int) -> dict[str, Floats]:
    own = sample.labels == label
    mean, squares, degrees = _moments(sample, own)
    known = [column[~np.isnan(column)] for column in sample.values[own].T]
    ends = np.array([smooth_quantiles(column, (0.05, 0.5, 0.95)) for column in known])
    return {
        "patients": np.array([len(column) for column in known]),
        "mean": _of_several(mean, sample, own),
        "sd": _of_several(_sd(squares, degrees), sample, own),
        **dict(zip(("percentile_5", "median", "percentile_95"), ends.T, strict=True)),
        "rest_mean": _of_several(_moments(sample, ~own)[0], sample, ~own),
    }


def _of_several(summary: Floats, sample: Sample, rows: Bools) -> Floats:
    """NaN for a measure that too few of `rows` have: the mean and SD of two give both away."""
    return np.where(np.sum(~np.isnan(sample.values[rows]), axis=0) >= FEWEST_PATIENTS, summary, np.nan)


def _effect(name: str, found: Contrast, spread: Floats, degrees: Floats) -> dict[str, Floats]:
    """The difference in SDs. Its interval allows for the error of the SD too."""
    effect = found.difference / spread
    return _interval(name, effect, found.t * np.sqrt((found.error / spread) ** 2 + effect**2 / (2 * degrees)))


def _interval(name: str, value: Floats, half_width: Floats) -> dict[str, Floats]:
    return {name: value, f"{name}_low": value - half_width, f"{name}_high": value + half_width}
