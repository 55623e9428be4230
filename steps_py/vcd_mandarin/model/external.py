"""Scores a saved model on a cohort whose diagnoses are known."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.cohort.classes import spelling_key
from vcd_mandarin.evaluation import metrics
from vcd_mandarin.evaluation.matching import matched
from vcd_mandarin.evaluation.predictive_values import predictive_columns
from vcd_mandarin.findings.finding import Finding, doubt, note
from vcd_mandarin.model.answers import Answer

ABSTAINED = -1


class LeftOut(StrEnum):
    """Why an answer is not scored, in the order of the steps. glossary.toml has the words."""

    NO_DIAGNOSIS = "no_diagnosis"
    OTHER_CLASS = "other_class"
    SAME_VISIT = "same_visit"
    REPEATED = "repeated"
    FAMILIAR = "familiar"


@dataclass(frozen=True)
class Scoring:
    """Labels index the model's classes."""

    answers: list[Answer]
    truth: metrics.Truth
    predicted: Ints  # (1, answers), or ABSTAINED
    probabilities: Floats  # (1, answers, classes), for equally common classes
    scores: dict[str, float]  # the columns of validated.tsv, and more


@dataclass(frozen=True)
class ScoredCohort:
    classes: Sequence[str]
    left_out: dict[LeftOut, list[Answer]]
    strict: Scoring | None  # `unsure` counts as wrong
    lenient: Scoring | None  # `unsure` is left out

    @property
    def trained_on(self) -> str:
        """Whether the scored patients are the model's own: yes, no or unknown."""
        known = {answer.trained_on for answer in self.strict.answers} if self.strict else set()
        return "yes" if True in known else "unknown" if None in known else "no"

    def rows(self) -> list[dict[str, object]]:
        scorings = {"unsure counted as wrong": self.strict, "unsure left out": self.lenient}
        return [
            {"scoring": name, "recordings": len(found.answers), "trained_on": self.trained_on, **found.scores}
            for name, found in scorings.items()
            if found
        ]

    def findings(self) -> Iterator[Finding]:
        """For the terminal. They may name files and other diagnoses, so they are private."""
        if others := self.left_out[LeftOut.OTHER_CLASS]:
            classes = sorted({answer.diagnosis for answer in others})
            yield note("other_classes", count=len(others), classes=classes)
        if repeats := self.left_out[LeftOut.REPEATED]:
            yield note("repeated_audio", files=sorted(answer.file for answer in repeats))
        if familiar := self.left_out[LeftOut.FAMILIAR]:
            yield note("familiar_not_scored", count=len(familiar))
        if self.trained_on == "yes":
            yield doubt("all_familiar")
        for code, scoring in {"unsure_as_wrong": self.strict, "unsure_left_out": self.lenient}.items():
            if scoring:
                yield from _findings(code, scoring)
        for column in ("sensitivity", "specificity", "unsure"):
            scores = self.strict.scores if self.strict else {}
            values = {name: scores.get(f"{column}_{name}", np.nan) for name in self.classes}
            if shares := {name: value for name, value in values.items() if not np.isnan(value)}:
                yield note(f"{column}_by_class", shares=shares)


def label_of(answer: Answer, classes: Sequence[str]) -> int | None:
    """The place of its diagnosis among `classes`, however the sheet spells that."""
    return {spelling_key(name): label for label, name in enumerate(classes)}.get(
        spelling_key(answer.diagnosis)
    )


def score_cohort(answers: Sequence[Answer], classes: Sequence[str], priors: Sequence[float]) -> ScoredCohort:
    """Patients whom the model was trained on are left out, unless there are no others."""
    scored, left_out = list(answers), {}

    def leave_out(why: LeftOut, found: list[Answer]) -> None:
        left_out[why], files = found, {answer.file for answer in found}
        scored[:] = [answer for answer in scored if answer.file not in files]

    leave_out(LeftOut.NO_DIAGNOSIS, [answer for answer in scored if not answer.diagnosis])
    leave_out(LeftOut.OTHER_CLASS, [answer for answer in scored if label_of(answer, classes) is None])
    leave_out(LeftOut.SAME_VISIT, _of_a_counted_visit(scored))
    leave_out(LeftOut.REPEATED, _repeats(scored))
    patients = {answer.speaker for answer in answers if answer.trained_on}
    familiar = [answer for answer in scored if answer.speaker in patients]
    has_others = any(answer.row is not None and answer.speaker not in patients for answer in scored)
    leave_out(LeftOut.FAMILIAR, familiar if has_others else [])

    answered = [answer for answer in scored if not answer.reason]
    strict, lenient = (
        _score(subset, tuple(classes), np.array(priors)) if subset else None for subset in (scored, answered)
    )
    return ScoredCohort(classes, left_out, strict, lenient)


def _of_a_counted_visit(answers: Sequence[Answer]) -> list[Answer]:
    """An unusable file has an answer of its own, but a visit counts once: by its usable files, if any."""
    visits = defaultdict(list)
    for answer in sorted(answers, key=lambda answer: answer.row is None):
        visits[answer.speaker, answer.case].append(answer)
    return [answer for same in visits.values() for answer in same[1:]]


def _repeats(answers: Sequence[Answer]) -> list[Answer]:
    """Those with another's audio. If the copies agree on the class, the first is no repeat."""
    copies = defaultdict(list)
    for answer in answers:
        copies[answer.audio or answer.file].append(answer)
    return [
        answer
        for same in copies.values()
        for answer in (same[1:] if len({spelling_key(answer.diagnosis) for answer in same}) == 1 else same)
    ]


def _score(answers: list[Answer], classes: tuple[str, ...], priors: Floats) -> Scoring:
    labels = np.array([label_of(answer, classes) for answer in answers])
    # The model never saw these patients, so their errors are independent and the intervals need no widening.
    truth = metrics.make_truth(labels, np.array([answer.speaker for answer in answers]), widening=1)
    unsure = np.array([answer.probabilities is None for answer in answers])
    given = np.array([priors if answer.probabilities is None else answer.probabilities for answer in answers])
    predicted = np.where(unsure, ABSTAINED, given.argmax(axis=1))[None]
    # Calibration is judged with the classes weighing equally, so the prevalences are taken out again.
    even = (given / priors / (given / priors).sum(axis=1, keepdims=True))[None]
    sex, age = np.array([answer.sex for answer in answers]), np.array([answer.age for answer in answers])
    scores: dict[str, float] = {"patients": len(set(truth.patients)), "classes": len(truth.classes)}
    scores |= metrics.describe(truth, predicted, even, classes, matched(truth, sex, age))
    scores |= predictive_columns(truth, predicted, classes, priors)
    for label in truth.classes:
        scores[f"unsure_{classes[label]}"] = float(unsure[truth.labels == label].mean())
    return Scoring(answers, truth, predicted, even, scores)


def _findings(code: str, scoring: Scoring) -> list[Finding]:
    scores, recordings = scoring.scores, len(scoring.answers)
    if np.isnan(scores["uar"]):
        return [note(f"{code}_one_class", recordings=recordings, accuracy=scores["accuracy"])]
    interval = [scores[name] for name in ("uar", "uar_low", "uar_high")]
    shown = {name: scores[name] for name in ("classes", "accuracy", "auc", "calibration_error")}
    found = [note(code, recordings=recordings, uar=interval, **shown)]
    if not np.isnan(scores["matched_uar"]):
        found.append(note("external_matched", uar=scores["matched_uar"]))
    return found
