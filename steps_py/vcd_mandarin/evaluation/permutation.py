"""What the methods score when the diagnoses are shuffled.

The folds here are drawn without looking at labels, so that the true labels and every shuffle are treated
alike and can share one factorisation of the features. Where the protocol has an SVM's grid search, a
ridge classifier stands in, for the true labels as for the shuffles.
"""

from collections.abc import Sequence

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.dataset.study import Study
from vcd_mandarin.evaluation.cross_validation import fit_rows, splits
from vcd_mandarin.evaluation.metrics import age_sex_bands, patient_weights
from vcd_mandarin.methods.classifier import features_of
from vcd_mandarin.methods.registry import BEST_PHONEME, MEAN_MFCC, method_named
from vcd_mandarin.methods.ridge import Basis, Ridge, fit_basis, group_rows
from vcd_mandarin.methods.views import views_of
from vcd_mandarin.protocol.folds import assign_folds, first_visits
from vcd_mandarin.protocol.plan import phoneme_features

# The SVM's grid search falls back on the commonest class when there is little signal. This penalty does that
# about as often, which puts the top of the ranking within about a point of the SVM's on shuffled labels.
_STAND_IN_PENALTY = 2.0
# Bounds the memory of a fit: recordings times label sets.
_CELLS_AT_ONCE = 200_000


def shuffled_labels(study: Study, count: int) -> Ints:
    """(recordings, 1 + count): the true labels, then the shuffles.

    Patients swap whole histories, and only within one sex, decade of age and number of recordings. A
    voice that merely reveals sex or age therefore scores as well on the shuffles.
    """
    first, patient = first_visits(study.speakers, study.visit)
    kinds = np.stack([age_sex_bands(study.sex[first], study.age[first]), np.bincount(patient)], axis=1)
    stratum = np.unique(kinds, axis=0, return_inverse=True)[1].ravel()[patient]
    slots = np.lexsort((study.visit, patient, stratum))
    random = np.random.default_rng([0, 0, 5])
    labels = np.repeat(study.labels[:, None], 1 + count, axis=1)
    for column in range(1, 1 + count):
        labels[slots, column] = study.labels[
            np.lexsort((study.visit, random.permutation(len(first))[patient], stratum))
        ]
    return labels


def rows_to_shuffle(study: Study) -> Ints:
    """All recordings, or one for each patient if that leaves over twice as much to shuffle.

    Where the number of visits goes with the class, as when only patients are followed up, swapping
    histories of equal length changes almost nothing, and the test could never succeed.
    """
    patient = np.unique(study.speakers, return_inverse=True)[1]
    sizes = np.bincount(patient)
    # Patients take turns at giving their first visit, their second, and so on.
    turns = np.cumsum(sizes) - sizes + np.arange(len(sizes)) % sizes
    one_each, everything = np.sort(np.lexsort((study.visit, patient))[turns]), np.arange(len(patient))

    def share_changed(rows: Ints) -> float:
        labels = shuffled_labels(study.take(rows), 20)
        return float(np.mean(labels[:, 1:] != labels[:, :1]))

    return one_each if share_changed(one_each) > 2 * share_changed(everything) else everything


def blind_folds(study: Study, num_folds: int, seed: int) -> Ints:
    return assign_folds(study.speakers, np.zeros_like(study.labels), study.visit, num_folds, (seed, 0, 6))


def shuffled_uars(
    study: Study,
    observations: Observations,
    methods: Sequence[str],
    phonemes: Sequence[str],
    labels: Ints,
    fold: Ints,
) -> Floats:
    """(methods, label sets). `best_phoneme` must come after `mean_mfcc`, on which it falls back."""
    size = max(1, _CELLS_AT_ONCE // len(labels))
    batches = [slice(start, start + size) for start in range(0, labels.shape[1], size)]
    predicted = {method: np.zeros_like(labels) for method in methods}
    for method in methods:
        views = [] if method == BEST_PHONEME else views_of(method_named(method), observations, phonemes)
        for train, test in splits(fold):
            for sets in batches:
                if views:
                    scores = fit_rows(views, study, labels[:, sets], train).scores(features_of(views, test))
                    predicted[method][test, sets] = scores.argmax(axis=2)
                else:
                    fallback = predicted[MEAN_MFCC][:, sets]
                    best = _best_phoneme(study, phonemes, labels[:, sets], train, fallback)
                    predicted[method][test, sets] = best[test]

    weights = patient_weights(np.unique(study.speakers, return_inverse=True)[1])
    by_class = (labels == np.unique(study.labels)[:, None, None]) * weights[:, None]
    recalls = [
        (by_class * (predicted[method] == labels)).sum(axis=1) / by_class.sum(axis=1) for method in methods
    ]
    return np.asarray(np.mean(recalls, axis=1))


def p_value(observed: float, shuffled: Floats) -> float:
    return float((1 + np.sum(shuffled >= observed - 1e-9)) / (1 + len(shuffled)))


class _StandIn:
    """A kernel ridge classifier. Like the paper's SVM, it is not class-balanced and aims at accuracy."""

    def __init__(self, features: Floats, labels: Ints, num_classes: int) -> None:
        features = features.astype(np.float64)
        self._basis: Basis = fit_basis(features, "rbf", np.ones(features.shape[1]))
        self._ridge = Ridge(self._basis, features)
        one_hot = np.eye(num_classes)[labels]
        self._labels, self._shares = labels, one_hot.mean(axis=0)
        self._targets = (one_hot - self._shares).reshape(len(labels), -1)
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
        return self._decide(self._basis.expand(features) @ coefficients)

    def _decide(self, scores: Floats) -> Ints:
        return np.asarray((scores.reshape(-1, *self._shares.shape) + self._shares).argmax(axis=2))


def _best_phoneme(study: Study, phonemes: Sequence[str], labels: Ints, train: Bools, fallback: Ints) -> Ints:
    """Predictions for the rows outside `train`, by each label set's best phoneme within it."""
    patients = np.unique(study.speakers, return_inverse=True)[1]
    best, predicted = np.full(labels.shape[1], -1.0), fallback.copy()
    for phoneme in phonemes:
        features, present = phoneme_features(study, phoneme)
        if not (rows := train & present).any():
            continue
        model = _StandIn(features[rows], labels[rows], len(study.classes))
        accuracy = model.held_out_hits(patients[rows]).mean(axis=0)
        own = fallback.copy()
        own[present & ~train] = model.predict(features[present & ~train])
        predicted = np.where(accuracy > best, own, predicted)
        best = np.maximum(best, accuracy)
    return predicted


def top_of_ranking(study: Study, phonemes: Sequence[str], labels: Ints, folds: Ints) -> Floats:
    """For each label set, the best phoneme's mean accuracy over `folds` (seeds, recordings)."""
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
