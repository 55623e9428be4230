"""Scores a saved model on a cohort whose diagnoses are known."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.cohort.classes import spelling_key
from vcd_mandarin.evaluation import metrics
from vcd_mandarin.evaluation.matching import matched
from vcd_mandarin.evaluation.predictive_values import predictive_columns
from vcd_mandarin.findings.finding import Finding, doubt, note
from vcd_mandarin.model.answers import Answer


def score_cohort(
    answers: Sequence[Answer], classes: Sequence[str], priors: Sequence[float]
) -> tuple[list[dict[str, object]], list[Finding]]:
    """Rows with stage 5's metrics, and the same as findings.

    The first row counts `unsure` as wrong, and the second leaves it out. Recordings that the model was
    trained on are left out of both, unless there are no others.
    """
    label_of = {spelling_key(name): label for label, name in enumerate(classes)}
    diagnosed = [answer for answer in answers if answer.diagnosis]
    known = [answer for answer in diagnosed if spelling_key(answer.diagnosis) in label_of]
    found = []
    if others := sorted(
        {answer.diagnosis for answer in diagnosed if spelling_key(answer.diagnosis) not in label_of}
    ):
        found.append(note("other_classes", count=len(diagnosed) - len(known), classes=others))
    if repeats := _repeats(known):
        found.append(note("repeated_audio", files=sorted(repeats)))
        known = [answer for answer in known if answer.file not in repeats]
    new = [answer for answer in known if not answer.trained_on]
    if new and len(new) < len(known):
        found.append(note("familiar_not_scored", count=len(known) - len(new)))
    elif known and not new:
        found.append(doubt("all_familiar"))

    rows: list[dict[str, object]] = []
    scored = new or known
    trained_on = "unknown" if any(answer.trained_on is None for answer in scored) else "no" if new else "yes"
    answered = [answer for answer in scored if not answer.reason]
    for name, code, subset in (
        ("unsure counted as wrong", "unsure_as_wrong", scored),
        ("unsure left out", "unsure_left_out", answered),
    ):
        if subset:
            labels = [label_of[spelling_key(answer.diagnosis)] for answer in subset]
            scores = _score(subset, labels, tuple(classes), np.array(priors))
            rows.append({"scoring": name, "recordings": len(subset), "trained_on": trained_on, **scores})
            found += _findings(code, len(subset), scores)
    for column in ("sensitivity", "specificity", "unsure") if rows else ():
        values = {name: rows[0].get(f"{column}_{name}") for name in classes}
        if shares := {
            name: value for name, value in values.items() if isinstance(value, float) and value >= 0
        }:
            found.append(note(f"{column}_by_class", shares=shares))
    return rows, found


def _repeats(answers: Sequence[Answer]) -> set[str]:
    """Files with another's audio. If the copies agree on the class, the first is no repeat."""
    copies = defaultdict(list)
    for answer in answers:
        copies[answer.audio or answer.file].append(answer)
    return {
        answer.file
        for same in copies.values()
        for answer in (same[1:] if len({spelling_key(answer.diagnosis) for answer in same}) == 1 else same)
    }


def _score(
    answers: Sequence[Answer], labels: list[int], classes: tuple[str, ...], priors: Floats
) -> dict[str, float]:
    # The model never saw these patients, so their errors are independent and the intervals need no widening.
    truth = metrics.make_truth(np.array(labels), np.array([answer.speaker for answer in answers]), widening=1)
    unsure = np.array([answer.probabilities is None for answer in answers])
    given = np.array([priors if answer.probabilities is None else answer.probabilities for answer in answers])
    predicted = np.where(unsure, -1, given.argmax(axis=1))
    # Calibration is judged with the classes weighing equally, so the prevalences are taken out again.
    even = given / priors / (given / priors).sum(axis=1, keepdims=True)
    sex, age = np.array([answer.sex for answer in answers]), np.array([answer.age for answer in answers])
    scores = metrics.describe(truth, predicted[None], even[None], classes, matched(truth, sex, age))
    scores |= predictive_columns(truth, predicted[None], classes, priors)
    rates = {
        f"unsure_{classes[label]}": float(unsure[truth.labels == label].mean()) for label in truth.classes
    }
    return {"patients": len(set(truth.patients)), "classes": len(truth.classes), **scores, **rates}


def _findings(code: str, recordings: int, scores: dict[str, float]) -> list[Finding]:
    if np.isnan(scores["uar"]):
        return [note(f"{code}_one_class", recordings=recordings, accuracy=scores["accuracy"])]
    interval = [scores[name] for name in ("uar", "uar_low", "uar_high")]
    shown = {name: scores[name] for name in ("classes", "accuracy", "auc", "calibration_error")}
    found = [note(code, recordings=recordings, uar=interval, **shown)]
    if not np.isnan(scores["matched_uar"]):
        found.append(note("external_matched", uar=scores["matched_uar"]))
    return found
