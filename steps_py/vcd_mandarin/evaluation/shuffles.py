"""Diagnoses dealt out again in ways that keep all but the voice's part in them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.dataset.study import Roster
from vcd_mandarin.evaluation.matching import BLANK, age_sex_strata
from vcd_mandarin.protocol.folds import assign_folds, first_visits


@dataclass(frozen=True)
class Design:
    """How a cohort is shuffled, and on which of its cases."""

    name: Literal["histories", "within_patient", "one_each"]
    rows: Ints

    def labels(self, roster: Roster, count: int) -> Ints:
        """(rows, 1 + count): the true labels, then the shuffles."""
        shuffle = _within_patients if self.name == "within_patient" else shuffled_labels
        return shuffle(roster.take(self.rows), count)

    def fixed_patients(self, roster: Roster) -> int:
        """How many keep their diagnoses in every shuffle, for a blank sex or age."""
        if self.name == "within_patient":
            return 0
        return int(np.sum(_strata_of_patients(roster.take(self.rows))[0] == BLANK))


def choose_design(roster: Roster) -> Design:
    """Patients swap whole histories, unless another design leaves over twice as much to shuffle.

    Where everyone has the same history, as before and after surgery, swapping changes nothing, and each
    patient's own visits are shuffled instead. Where the number of visits goes with the class, as when only
    patients are followed up, swapping histories of equal length changes almost nothing either, and one
    visit of each patient is used.
    """
    patient = np.unique(roster.speakers, return_inverse=True)[1]
    sizes, everything = np.bincount(patient), np.arange(len(patient))
    # Patients take turns at giving their first visit, their second, and so on.
    turns = np.cumsum(sizes) - sizes + np.arange(len(sizes)) % sizes
    one_each = np.sort(np.lexsort((roster.visit, patient))[turns])

    def share_changed(design: Design) -> float:
        labels = design.labels(roster, 20)
        return float(np.mean(labels[:, 1:] != labels[:, :1]))

    best = Design("histories", everything)
    for other in (Design("within_patient", everything), Design("one_each", one_each)):
        if share_changed(other) > 2 * share_changed(best):
            best = other
    return best


def _strata_of_patients(roster: Roster) -> tuple[Ints, Ints]:
    """Each patient's sex and decade of age at their first visit, and each case's patient."""
    first, patient = first_visits(roster.speakers, roster.visit)
    return age_sex_strata(roster.sex[first], roster.age[first]), patient


def shuffled_labels(roster: Roster, count: int) -> Ints:
    """(cases, 1 + count): the true labels, then shuffles in which patients swap whole histories.

    They swap only within one sex, decade of age and number of visits, so a voice that merely reveals sex
    or age scores as well on the shuffles. A patient with a blank sex or age is like no other, and stays.
    """
    strata, patient = _strata_of_patients(roster)
    alone = np.where(strata == BLANK, np.arange(len(strata)), BLANK)
    kinds = np.stack([strata, alone, np.bincount(patient)], axis=1)
    stratum = np.unique(kinds, axis=0, return_inverse=True)[1].ravel()[patient]
    slots = np.lexsort((roster.visit, patient, stratum))
    random = np.random.default_rng([0, 0, 5])
    labels = np.repeat(roster.labels[:, None], 1 + count, axis=1)
    for column in range(1, 1 + count):
        order = random.permutation(len(strata))[patient]
        labels[slots, column] = roster.labels[np.lexsort((roster.visit, order, stratum))]
    return labels


def _within_patients(roster: Roster, count: int) -> Ints:
    slots, random = np.argsort(roster.speakers, kind="stable"), np.random.default_rng([0, 0, 5])
    labels = np.repeat(roster.labels[:, None], 1 + count, axis=1)
    for column in range(1, 1 + count):
        labels[slots, column] = roster.labels[np.lexsort((random.random(len(slots)), roster.speakers))]
    return labels


def blind_folds(roster: Roster, num_folds: int, seed: int) -> Ints:
    return assign_folds(roster.speakers, np.zeros_like(roster.labels), roster.visit, num_folds, (seed, 0, 6))


def p_value(observed: float, shuffled: Floats) -> float:
    return float((1 + np.sum(shuffled >= observed - 1e-9)) / (1 + len(shuffled)))
