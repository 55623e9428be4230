"""Whether the voice still beats chance when each rival explanation is held equal."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.dataset.covariates import as_quantity
from vcd_mandarin.dataset.manifest import TASKS, VOWEL
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.dataset.study import Roster
from vcd_mandarin.evaluation import matching, metrics
from vcd_mandarin.evaluation.names import Outcome
from vcd_mandarin.methods.registry import BACKGROUND, COVARIATE, DEMOGRAPHICS, Method
from vcd_mandarin.methods.views import views_of

# With fewer matched patients than either of these, the classes hardly overlap.
_FEWEST_PER_CLASS, _LEAST_SHARE = 5, 0.1
# The background misses the room of some patients, whose voices still carry it. A vowel's features hear so
# much of a room that those few would earn it credit, so with vowels the background needs more overlap.
_LEAST_SHARE_WITH_VOWELS = 1 / 3


@dataclass(frozen=True)
class Rival:
    method: Method
    hits: Floats  # (cases,): the share of seeds in which it got the class right
    probabilities: Floats  # (cases, classes), out of fold and averaged over the seeds


@dataclass(frozen=True)
class Held:
    outcome: Outcome
    voice: metrics.Estimate  # the voice's UAR with the rival held equal
    matched_patients: float
    blank_patients: int

    @property
    def rival_above_chance(self) -> bool:
        return self.outcome not in (Outcome.UNKNOWN, Outcome.AT_CHANCE)

    @property
    def denies_credit(self) -> bool:
        return self.outcome in (Outcome.NOT_SHOWN, Outcome.UNTESTABLE)


def is_above_chance(truth: metrics.Truth, hits: Floats) -> bool:
    return bool(metrics.uar(truth, hits).low * len(truth.classes) > 1)


def hardly_overlap(truth: metrics.Truth, matched: metrics.Truth) -> bool:
    """Whether too few of the patients are left in `matched`."""
    fewest = max(_FEWEST_PER_CLASS * len(truth.classes), _LEAST_SHARE * metrics.effective_patients(truth))
    return bool(np.nan_to_num(metrics.effective_patients(matched)) < fewest)


def hold_rivals_equal(
    roster: Roster,
    observations: Observations,
    truth: metrics.Truth,
    voice: Floats,
    rivals: Mapping[str, Rival],
) -> dict[str, Held]:
    """`voice` is its hit rate for each case. Sex and age, if they tell, are held equal throughout."""
    also: list[Ints] = []
    if is_above_chance(truth, rivals[DEMOGRAPHICS].hits):
        also.append(matching.age_sex_strata(roster.sex, roster.age))
    found, has_vowels = {}, observations.has_task(VOWEL).any()
    for name, rival in rivals.items():
        # Within a broad bin the rival may still tell the classes apart, and narrower ones are then needed.
        for own in _strata_from_broad_to_narrow(rival, roster, observations):
            matched = matching.held_equal(truth, matching.crossed(own, *also))
            if not is_above_chance(matched, rival.hits):
                break
        patients = np.nan_to_num(metrics.effective_patients(matched))
        if _is_unknown(rival.method, observations):
            outcome = Outcome.UNKNOWN
        elif not is_above_chance(truth, rival.hits):
            outcome = Outcome.AT_CHANCE
        elif hardly_overlap(truth, matched) or (
            name == BACKGROUND and has_vowels and _rooms_differ(truth, own)
        ):
            outcome = Outcome.UNTESTABLE
        else:
            outcome = Outcome.BEATEN if is_above_chance(matched, voice) else Outcome.NOT_SHOWN
        score = (
            metrics.UNKNOWN
            if outcome in (Outcome.UNKNOWN, Outcome.UNTESTABLE)
            else metrics.uar(matched, voice)
        )
        found[name] = Held(outcome, score, patients, len(np.unique(roster.speakers[own == matching.BLANK])))
    return found


def _rooms_differ(truth: metrics.Truth, strata: Ints) -> bool:
    left = np.nan_to_num(metrics.effective_patients(matching.held_equal(truth, strata)))
    return bool(left < _LEAST_SHARE_WITH_VOWELS * metrics.effective_patients(truth))


def _is_unknown(method: Method, observations: Observations) -> bool:
    if method.name.startswith(COVARIATE):
        return bool((observations.covariates[method.member] == "").all())
    return bool(np.isnan(views_of(method, observations, ())[0].features).all())


def _strata_from_broad_to_narrow(rival: Rival, roster: Roster, observations: Observations) -> Iterator[Ints]:
    if rival.method.name == DEMOGRAPHICS:
        yield from (matching.age_sex_strata(roster.sex, roster.age, years) for years in (10, 5, 1))
    elif rival.method.name.startswith(COVARIATE):
        values = observations.covariates[rival.method.member]
        if (numbers := as_quantity(values)) is not None:
            yield from (matching.quantile_strata(numbers, count) for count in (5, 10))
        yield matching.strata_of(values)
    else:
        # Cases are alike if they have the same tasks, and the rival gives them the same class with about
        # the same confidence.
        said, confidence = rival.probabilities.argmax(axis=1), rival.probabilities.max(axis=1)
        said = matching.crossed(said, *(observations.has_task(task).astype(int) for task in TASKS))
        yield from (matching.crossed(said, matching.quantile_strata(confidence, count)) for count in (3, 6))
