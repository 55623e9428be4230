"""Out-of-fold predictions of every method, on stage 4's folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.dataset.study import Study
from vcd_mandarin.evaluation.metrics import patient_weights
from vcd_mandarin.methods.classifier import Classifier, View, features_of, fit_classifier
from vcd_mandarin.methods.registry import RECOMMENDED, Method
from vcd_mandarin.methods.views import part_view, views_of
from vcd_mandarin.protocol.plan import phoneme_features
from vcd_mandarin.protocol.scores import ABSENT, GroupScores


@dataclass(frozen=True)
class OutOfFold:
    """One seed's results. With `stack`, every array gains a first axis for the seeds."""

    probabilities: Floats  # (methods, recordings, classes)
    by_phoneme: Ints  # (phonemes, recordings): the class by that phoneme's MFCCs alone, or ABSENT
    by_position: Ints  # (positions, recordings): likewise
    as_expert: Floats  # (phonemes,): the share of folds in which `recommended` took that expert


def stack(seeds: Sequence[OutOfFold]) -> OutOfFold:
    return OutOfFold(
        *(np.stack(arrays) for arrays in zip(*(vars(seed).values() for seed in seeds), strict=True))
    )


def splits(fold: Ints, usable: Bools | None = None) -> Iterator[tuple[Bools, Bools]]:
    """The training and test rows of each fold that has both."""
    usable = np.ones(len(fold), dtype=bool) if usable is None else usable
    for number in np.unique(fold[usable]):
        if (train := usable & (fold != number)).any():
            yield train, usable & (fold == number)


def fit_rows(views: Sequence[View], study: Study, labels: Ints, rows: Bools) -> Classifier:
    """Fits the shared classifier to the labels (recordings, sets) of `rows`, and lets it see no others."""
    patients = np.unique(study.speakers[rows], return_inverse=True)[1]
    return fit_classifier([view.take(rows) for view in views], labels[rows], patients, len(study.classes))


def cross_validate(
    study: Study, observations: Observations, methods: Sequence[Method], phonemes: Sequence[str], fold: Ints
) -> OutOfFold:
    probabilities = np.zeros((len(methods), len(fold), len(study.classes)))
    experts_used = []
    for row, method in enumerate(methods):
        views = views_of(method, observations, phonemes)
        for train, test in splits(fold):
            classifier = fit_rows(views, study, study.labels[:, None], train)
            probabilities[row, test] = classifier.probabilities(features_of(views, test))[:, 0]
            if method.name == RECOMMENDED:
                used = {term.view for term in classifier.terms if term.coefficients.any()}
                experts_used.append([phoneme in used for phoneme in phonemes])

    by_phoneme = [_predict_alone(study, *phoneme_features(study, phoneme), fold) for phoneme in phonemes]
    by_position = [
        _predict_alone(study, features, ~np.isnan(features[:, 0]), fold)
        for features in observations.blocks["profile_by_position"].values.swapaxes(0, 1)
    ]
    return OutOfFold(
        probabilities,
        np.array(by_phoneme, dtype=np.int16).reshape(len(phonemes), len(fold)),
        np.array(by_position, dtype=np.int16).reshape(-1, len(fold)),
        np.mean(experts_used or [[False] * len(phonemes)], axis=0),
    )


def _predict_alone(study: Study, features: Floats, present: Bools, fold: Ints) -> Ints:
    view, predicted = part_view("part", features), np.full(len(fold), ABSENT)
    for train, test in splits(fold, present):
        classifier = fit_rows([view], study, study.labels[:, None], train)
        predicted[test] = classifier.scores(features_of([view], test))[:, 0].argmax(axis=1)
    return predicted


def predict_majority(study: Study, folds: Ints) -> Floats:
    """(seeds, recordings, classes): the class shares of each training fold."""
    weights = patient_weights(np.unique(study.speakers, return_inverse=True)[1])
    shares = np.zeros((*folds.shape, len(study.classes)))
    for seed, fold in enumerate(folds):
        for train, test in splits(fold):
            totals = np.bincount(study.labels[train], weights[train], minlength=len(study.classes))
            shares[seed, test] = totals / totals.sum()
    return shares


def choose_best_phoneme(scores: GroupScores) -> tuple[Ints, Ints]:
    """The paper's method, with the phoneme chosen by inner accuracy within each training fold.

    Returns the choices (seeds, folds) as indices into `scores.phonemes[1:]`, and the SVM's predictions
    (seeds, recordings), which are ABSENT where a recording lacks the chosen phoneme.
    """
    if len(scores.phonemes) == 1:
        return np.empty(0, dtype=int), np.full(scores.fold.shape, ABSENT)
    chosen = np.nan_to_num(scores.inner_accuracy[1:], nan=-1).argmax(axis=0)
    of_recording = np.take_along_axis(chosen, scores.fold, axis=1)
    return chosen, np.take_along_axis(scores.svm[1:], of_recording[None], axis=0)[0]
