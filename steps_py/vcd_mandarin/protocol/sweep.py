"""The protocol for one group: every phoneme, seed and fold, by both classifiers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Ints
from vcd_mandarin.dataset.study import Study
from vcd_mandarin.protocol.folds import assign_folds
from vcd_mandarin.protocol.network import train_and_score
from vcd_mandarin.protocol.plan import outer_folds, phoneme_features, ranked_phonemes
from vcd_mandarin.protocol.scores import ABSENT, CLASSIFIERS, GroupScores, join_scores
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.protocol.svm import candidates, search_and_predict
from vcd_mandarin.protocol.task import Task, standardise


@dataclass(frozen=True)
class Cell:
    """A task, and where its results belong."""

    seed: int
    fold: int
    tested: Ints  # the recording behind each test row
    task: Task


def sweep_group(
    study: Study,
    settings: ProtocolSettings,
    folds: Ints | None = None,
    classifiers: Sequence[str] = CLASSIFIERS,
) -> GroupScores:
    """All of `study` as one group. `folds` (seeds, recordings) replaces the protocol's own."""
    folds = outer_folds(study, settings) if folds is None else folds
    phonemes = ranked_phonemes(study, settings)
    return join_scores([sweep_phoneme(study, phoneme, settings, folds, classifiers) for phoneme in phonemes])


def sweep_phoneme(
    study: Study,
    phoneme: str,
    settings: ProtocolSettings,
    folds: Ints,
    classifiers: Sequence[str] = CLASSIFIERS,
) -> GroupScores:
    """The scores of one phoneme. They depend on no other phoneme, so jobs may share them out freely."""
    inner_accuracy = np.full((len(folds), settings.num_folds), np.nan)
    svm, nn = np.full(folds.shape, ABSENT), np.full(folds.shape, ABSENT)
    grid = candidates(settings)
    for cell in cells(study, phoneme, settings, folds):
        if "svm" in classifiers:
            inner_accuracy[cell.seed, cell.fold], svm[cell.seed, cell.tested] = search_and_predict(
                cell.task, grid
            )
        if "nn" in classifiers:
            nn[cell.seed, cell.tested] = train_and_score(cell.task, len(study.classes), settings).argmax(
                axis=1
            )
    return GroupScores((phoneme,), folds, inner_accuracy[None], svm[None], nn[None])


def cells(study: Study, phoneme: str, settings: ProtocolSettings, folds: Ints) -> Iterator[Cell]:
    """Each seed and fold that has training rows, among the recordings that have `phoneme`.

    A fold without test rows is searched too: stage 5 chooses by inner scores, which must not depend on
    the test patients.
    """
    features, present = phoneme_features(study, phoneme)
    patient = np.unique(study.speakers, return_inverse=True)[1]
    for seed, fold in np.ndindex(len(folds), settings.num_folds):
        train = np.flatnonzero(present & (folds[seed] != fold))
        tested = np.flatnonzero(present & (folds[seed] == fold))
        if len(train):
            labels, visit = study.labels[train], study.visit[train]
            # Seeds of different lengths can coincide, so a last number keeps the streams apart.
            inner_fold = assign_folds(patient[train], labels, visit, settings.inner_folds, (seed, fold, 1))
            x_train, x_test = standardise(features[train], features[tested])
            yield Cell(seed, fold, tested, Task(x_train, labels, inner_fold, x_test, (seed, fold, 2)))
