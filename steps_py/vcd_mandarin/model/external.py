"""Scores a saved model on a cohort whose diagnoses are known."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.cohort.words import fold
from vcd_mandarin.model.answers import Answer
from vcd_mandarin.validation import metrics


def score_cohort(
    answers: Sequence[Answer], classes: Sequence[str], priors: Sequence[float]
) -> tuple[list[dict[str, object]], list[str]]:
    """Rows with stage 5's metrics, and the same in words.

    The first row counts `unsure` as wrong, and the second leaves it out. Recordings that the model was
    trained on are left out of both, unless there are no others.
    """
    label_of = {fold(name): label for label, name in enumerate(classes)}
    diagnosed = [answer for answer in answers if answer.diagnosis]
    known = [answer for answer in diagnosed if fold(answer.diagnosis) in label_of]
    lines = []
    if others := sorted({answer.diagnosis for answer in diagnosed if fold(answer.diagnosis) not in label_of}):
        lines.append(f"Not scored: {len(diagnosed) - len(known)} of another class ({', '.join(others)}).")
    if repeats := _repeats(known):
        lines.append(f"Not scored, as the same audio stands in another row: {', '.join(sorted(repeats))}.")
        known = [answer for answer in known if answer.file not in repeats]
    new = [answer for answer in known if not answer.trained_on]
    if new and len(new) < len(known):
        lines.append(f"Not scored: the {len(known) - len(new)} that the model was trained on.")
    elif known and not new:
        lines.append(
            "The model was trained on all of these, so the scores below say nothing about new patients."
        )

    rows: list[dict[str, object]] = []
    scored = new or known
    answered = [answer for answer in scored if not answer.reason]
    for name, subset in (("unsure counted as wrong", scored), ("unsure left out", answered)):
        if subset:
            labels = [label_of[fold(answer.diagnosis)] for answer in subset]
            scores = _score(subset, labels, tuple(classes), np.array(priors))
            rows.append(
                {"scoring": name, "recordings": len(subset), "trained_on": "no" if new else "yes", **scores}
            )
            lines.append(f"With {name} ({len(subset)} recordings): {_in_words(scores)}")
    if rows:
        for column, title in (
            ("sensitivity", "Sensitivity"),
            ("specificity", "Specificity"),
            ("unsure", "Unsure"),
        ):
            values = {name: rows[0].get(f"{column}_{name}") for name in classes}
            shown = (
                f"{name} {value:.1%}"
                for name, value in values.items()
                if isinstance(value, float) and value >= 0
            )
            lines.append(f"{title} by class: {', '.join(shown) or 'undefined'}")
    return rows, lines


def _repeats(answers: Sequence[Answer]) -> set[str]:
    """Files with another's audio. If the copies agree on the class, the first is no repeat."""
    copies = defaultdict(list)
    for answer in answers:
        copies[answer.audio or answer.file].append(answer)
    return {
        answer.file
        for same in copies.values()
        for answer in (same[1:] if len({fold(answer.diagnosis) for answer in same}) == 1 else same)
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
    scores = metrics.describe(truth, predicted[None], even[None], classes, metrics.matched(truth, sex, age))
    rates = {
        f"unsure_{classes[label]}": float(unsure[truth.labels == label].mean()) for label in truth.classes
    }
    return {"patients": len(set(truth.patients)), "classes": len(truth.classes), **scores, **rates}


def _in_words(scores: dict[str, float]) -> str:
    accuracy = f"accuracy {scores['accuracy']:.1%}"
    if np.isnan(scores["uar"]):
        return f"{accuracy}; UAR needs two classes."
    interval = f" (95% interval {scores['uar_low']:.1%} to {scores['uar_high']:.1%})" * (
        not np.isnan(scores["uar_low"])
    )
    matched = f", UAR matched for sex and age {scores['matched_uar']:.1%}" * (
        not np.isnan(scores["matched_uar"])
    )
    return (
        f"UAR {scores['uar']:.1%}{interval} over {scores['classes']} classes, {accuracy}, "
        f"AUC {scores['auc']:.3f}, calibration error {scores['calibration_error']:.1%}{matched}."
    )
