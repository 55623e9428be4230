"""What the methods score when the diagnoses are shuffled.

The folds here are drawn without looking at labels, so that the true labels and every shuffle are treated
alike and can share one factorisation of the features. Where the protocol has an SVM's grid search, a
ridge classifier stands in, for the true labels as for the shuffles.
"""

from collections.abc import Sequence

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.dataset.study import Roster, Study
from vcd_mandarin.evaluation.cross_validation import trainer_on
from vcd_mandarin.evaluation.metrics import patient_weights
from vcd_mandarin.methods.ridge import Ridge, group_rows
from vcd_mandarin.methods.views import View, features_of
from vcd_mandarin.protocol.plan import phoneme_features
from vcd_mandarin.protocol.scores import ABSENT

# The SVM's grid search falls back on the commonest class when there is little signal. This penalty does that
# about as often, which puts the top of the ranking within about a point of the SVM's on shuffled labels.
_STAND_IN_PENALTY = 2.0
# Bounds the memory of a fit: cases times label sets.
_CELLS_AT_ONCE = 700_000


def batches(labels: Ints) -> list[Ints]:
    """`labels` (cases, sets), a few sets at a time."""
    return np.array_split(labels, -(-labels.size // _CELLS_AT_ONCE), axis=1)


def predict_shuffled(roster: Roster, views: Sequence[View], labels: Ints, train: Bools, test: Bools) -> Ints:
    """(cases, sets): the predictions for `test`, and ABSENT elsewhere."""
    predicted = np.full(labels.shape, ABSENT, np.int8)
    if train.any() and test.any():
        fits = (trainer_on(roster, train, sets).fit(views, calibrate=False) for sets in batches(labels))
        predicted[test] = np.hstack([fit.scores(features_of(views, test)).argmax(axis=2) for fit in fits])
    return predicted


def shuffled_uars(roster: Roster, labels: Ints, predicted: Ints) -> Floats:
    """For each label set, over the cases that have a prediction."""
    weights = patient_weights(np.unique(roster.speakers, return_inverse=True)[1])[:, None] * (
        predicted != ABSENT
    )
    by_class = [weights * (labels == label) for label in np.unique(roster.labels)]
    recalls = [
        (own * (predicted == labels)).sum(axis=0) / np.maximum(own.sum(axis=0), 1e-12) for own in by_class
    ]
    return np.asarray(np.mean(recalls, axis=0))


class _StandIn:
    """A kernel ridge classifier. Like the paper's SVM, it is not class-balanced and aims at accuracy."""

    def __init__(self, features: Floats, labels: Ints, num_classes: int) -> None:
        self._ridge = Ridge(features.astype(np.float64), "rbf", np.ones(features.shape[1]))
        one_hot = np.eye(num_classes)[labels]
        self._labels, self._shares = labels, one_hot.mean(axis=0)
        # The classes' scores sum to 0, so the last follows from the others.
        self._targets = (one_hot - self._shares)[..., :-1].reshape(len(labels), -1)
        self._projected = self._ridge.project(self._targets)

    def held_out_hits(self, group_of_row: Ints) -> Bools:
        groups = group_rows(group_of_row)
        scores = self._ridge.held_out(self._targets, self._projected, _STAND_IN_PENALTY, groups)
        for rows in groups:
            others = max(len(scores) - rows.shape[1], 1)
            scores[rows] -= self._targets[rows].sum(axis=1, keepdims=True) / others
        return np.asarray(self._decide(scores) == self._labels)

    def predict(self, features: Floats) -> Ints:
        coefficients = self._ridge.coefficients(self._projected, np.array([_STAND_IN_PENALTY]))
        return self._decide(self._ridge.basis.expand(features) @ coefficients)

    def _decide(self, scores: Floats) -> Ints:
        scores = scores.reshape(len(scores), len(self._shares), self._shares.shape[1] - 1)
        scores = np.concatenate([scores, -scores.sum(axis=2, keepdims=True)], axis=2)
        return np.asarray((scores + self._shares).argmax(axis=2))


def predict_by_best_phoneme(
    study: Study, phonemes: Sequence[str], labels: Ints, train: Bools, fallback: Ints
) -> Ints:
    """`fallback` (cases, sets), but by each label set's best phoneme within `train` where a case has it."""
    patients = np.unique(study.speakers, return_inverse=True)[1]
    best, predicted = np.full(labels.shape[1], -1.0), fallback.copy()
    for phoneme in phonemes:
        features, present = phoneme_features(study, phoneme)
        if not (rows := train & present).any():
            continue
        models = [_StandIn(features[rows], sets[rows], len(study.classes)) for sets in batches(labels)]
        accuracy = np.concatenate([model.held_out_hits(patients[rows]).mean(axis=0) for model in models])
        own = fallback.copy()
        own[present & ~train] = np.hstack([model.predict(features[present & ~train]) for model in models])
        predicted = np.where(accuracy > best, own, predicted)
        best = np.maximum(best, accuracy)
    return predicted


def top_of_ranking(study: Study, phonemes: Sequence[str], labels: Ints, folds: Ints) -> Floats:
    """For each label set, the best phoneme's mean accuracy over `folds` (seeds, cases)."""
    top = np.zeros(labels.shape[1])
    for phoneme in phonemes:
        features, present = phoneme_features(study, phoneme)
        if not present.any():
            continue
        model = _StandIn(features[present], labels[present], len(study.classes))
        accuracies = []
        for fold in folds[:, present]:
            hits = model.held_out_hits(fold)
            accuracies += [hits[fold == number].mean(axis=0) for number in np.unique(fold)]
        top = np.maximum(top, np.mean(accuracies, axis=0))
    return top
