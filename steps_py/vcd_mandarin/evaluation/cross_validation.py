"""Out-of-fold predictions of every method, on stage 4's folds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.dataset.study import Roster, Study
from vcd_mandarin.evaluation.metrics import patient_weights
from vcd_mandarin.methods.classifier import Classifier, Trainer
from vcd_mandarin.methods.registry import RECOMMENDED, method_named
from vcd_mandarin.methods.views import View, features_of, part_view
from vcd_mandarin.protocol.plan import phoneme_features
from vcd_mandarin.protocol.scores import ABSENT, GroupScores


@dataclass(frozen=True)
class OutOfFold:
    """One seed's results. With `stack`, every array gains a first axis for the seeds."""

    probabilities: Floats  # (methods, cases, classes); NaN for a case without the method's task
    by_phoneme: Ints  # (phonemes, cases): the class by that phoneme's MFCCs alone, or ABSENT
    by_position: Ints  # (positions, cases): likewise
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


def trainer_on(roster: Roster, rows: Bools, labels: Ints | None = None) -> Trainer:
    """For the true labels, unless `labels` has other sets (cases, sets)."""
    labels = roster.labels[:, None] if labels is None else labels
    return Trainer(labels, roster.speakers, rows, len(roster.classes))


def fit_rows(views: Sequence[View], roster: Roster, rows: Bools) -> Classifier:
    return trainer_on(roster, rows).fit(views)


def cross_validate(
    study: Study,
    observations: Observations,
    views: Mapping[str, Sequence[View]],
    phonemes: Sequence[str],
    fold: Ints,
) -> OutOfFold:
    """`views` has each method's."""
    probabilities = np.full((len(views), len(fold), len(study.classes)), np.nan)
    tasks, experts_used = [method_named(name).task for name in views], []
    for task in dict.fromkeys(tasks):
        for train, test in splits(fold, observations.has_task(task)):
            trainer = trainer_on(study, train)
            for row, (name, own) in enumerate(views.items()):
                if tasks[row] != task:
                    continue
                classifier = trainer.fit(own)
                probabilities[row, test] = classifier.probabilities(features_of(own, test))[:, 0]
                if name == RECOMMENDED:
                    used = {term.view for term in classifier.terms if term.coefficients.any()}
                    experts_used.append([phoneme in used for phoneme in phonemes])

    by_phoneme = [_predict_alone(study, *phoneme_features(study, phoneme), fold) for phoneme in phonemes]
    positions = observations.blocks.get("profile_by_position")
    by_position = [
        _predict_alone(study, features, ~np.isnan(features[:, 0]), fold)
        for features in (positions.values.swapaxes(0, 1) if positions else ())
    ]
    return OutOfFold(
        probabilities,
        np.array(by_phoneme, dtype=np.int16).reshape(len(by_phoneme), len(fold)),
        np.array(by_position, dtype=np.int16).reshape(len(by_position), len(fold)),
        np.mean(experts_used or [[False] * len(phonemes)], axis=0),
    )


def _predict_alone(study: Study, features: Floats, present: Bools, fold: Ints) -> Ints:
    view, predicted = part_view("part", features), np.full(len(fold), ABSENT)
    for train, test in splits(fold, present):
        classifier = trainer_on(study, train).fit([view], calibrate=False)
        predicted[test] = classifier.scores(features_of([view], test))[:, 0].argmax(axis=1)
    return predicted


def predict_majority(study: Study, folds: Ints) -> Floats:
    """(seeds, cases, classes): the class shares of each training fold."""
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
    (seeds, cases), which are ABSENT where a case lacks the chosen phoneme.
    """
    if len(scores.phonemes) == 1:
        return np.empty(0, dtype=int), np.full(scores.fold.shape, ABSENT)
    chosen = np.nan_to_num(scores.inner_accuracy[1:], nan=-1).argmax(axis=0)
    of_recording = np.take_along_axis(chosen, scores.fold, axis=1)
    return chosen, np.take_along_axis(scores.svm[1:], of_recording[None], axis=0)[0]
