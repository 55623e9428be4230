"""Whether sex, age or the recording conditions could explain a saved model's score in an external cohort.

Nothing is fitted there, so a rival counts if the classes differ in it. The model must then still beat chance
with it held equal.
"""

from dataclasses import dataclass, field

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.dataset.study import Roster
from vcd_mandarin.evaluation import matching, metrics
from vcd_mandarin.evaluation.contrasts import patient_means
from vcd_mandarin.evaluation.descriptions import kruskal_wallis
from vcd_mandarin.evaluation.names import Outcome
from vcd_mandarin.evaluation.rivals import hardly_overlap, is_above_chance

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Check:
    outcome: Outcome  # AT_CHANCE if the classes were not shown to differ
    differing: list[str] = field(default_factory=list)  # "sex", "age" or measures of the background
    score: metrics.Estimate = metrics.UNKNOWN  # the model's UAR with those held equal


def check_demographics(roster: Roster, truth: metrics.Truth, hits: Floats) -> Check:
    if not matching.has_demographics(roster.sex, roster.age):
        return Check(Outcome.UNKNOWN)
    columns = {"sex": np.where(roster.sex == "", np.nan, roster.sex == "m"), "age": roster.age}
    differing = [
        name for name, values in columns.items() if _p_value(roster, values) * len(columns) <= SIGNIFICANCE
    ]
    if not differing:
        return Check(Outcome.AT_CHANCE)
    return _held(differing, truth, matching.matched(truth, roster.sex, roster.age), hits)


def check_conditions(
    roster: Roster, truth: metrics.Truth, hits: Floats, differing: dict[str, Floats]
) -> Check:
    """Holds each of the `differing` measures equal in turn, and gives the worst result."""
    checks = []
    for values in differing.values():
        # Within a broad bin the classes may still differ, and narrower ones are then needed.
        for count in (3, 5, 10, 20, 50, len(values)):
            strata = matching.quantile_strata(values, count)
            matched = matching.held_equal(truth, strata)
            if (
                _p_value(roster, np.where(matched.weights > 0, _rank_within(strata, values), np.nan))
                > SIGNIFICANCE
            ):
                break
        checks.append(_held(list(differing), truth, matched, hits))
    return min(checks, key=lambda check: np.nan_to_num(check.score.low), default=Check(Outcome.AT_CHANCE))


def _held(differing: list[str], truth: metrics.Truth, matched: metrics.Truth, hits: Floats) -> Check:
    if hardly_overlap(truth, matched):
        return Check(Outcome.UNTESTABLE, differing)
    outcome = Outcome.BEATEN if is_above_chance(matched, hits) else Outcome.NOT_SHOWN
    return Check(outcome, differing, metrics.uar(matched, hits))


def _p_value(roster: Roster, values: Floats) -> float:
    """Of the test that the classes do not differ in `values`. A patient counts once in a class."""
    first, means = patient_means(roster.speakers, roster.labels, values[:, None])
    known = ~np.isnan(means[:, 0])
    return kruskal_wallis(roster.labels[first][known], means[known, 0])


def _rank_within(strata: Ints, values: Floats) -> Floats:
    """The share of its stratum that lies below each value, less the share above."""
    alike = strata[:, None] == strata
    return np.asarray(
        (alike * np.nan_to_num(np.sign(values[:, None] - values))).sum(axis=1) / alike.sum(axis=1)
    )
