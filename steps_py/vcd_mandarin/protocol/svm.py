"""The SVM's grid search, with the outcome of scikit-learn's GridSearchCV."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.protocol.pairwise import Points, Split
from vcd_mandarin.protocol.settings import SCALE, ProtocolSettings
from vcd_mandarin.protocol.task import Task

# libsvm leaves a linear kernel's decision values this far from the optimum, or nearer as a rule.
LINEAR_DOUBT = 0.005


@dataclass(frozen=True)
class Candidate:
    cost: float
    gamma: str | None  # None for the linear kernel

    def gamma_for(self, split: Split) -> float | None:
        if self.gamma is None:
            return None
        return split.scale if self.gamma == SCALE else float(self.gamma)


def candidates(settings: ProtocolSettings) -> list[Candidate]:
    """The grid's distinct models in scikit-learn's order; a linear kernel ignores gamma."""
    grid = (
        Candidate(cost, gamma if kernel == "rbf" else None)
        for cost in settings.svm_c
        for gamma in settings.svm_gamma
        for kernel in settings.svm_kernel
    )
    return list(dict.fromkeys(grid))


def search_and_predict(task: Task, grid: Sequence[Candidate]) -> tuple[float, Ints]:
    """The best mean inner accuracy, and the test rows' classes by that candidate fitted on all rows.

    With a single class in training there is no search: the accuracy is nan, and that class is predicted.
    """
    if (task.labels == task.labels[0]).all():
        return np.nan, np.full(len(task.test), task.labels[0])
    accuracy, best = _search(task, grid)
    points = Points(np.concatenate([task.train, task.test]))
    rows, size = np.arange(len(points.x)), len(task.train)
    final = _Trial(Split(points, rows[:size], task.labels, rows[size:]), [best])
    final.fit([0])
    final.vote()
    return accuracy, final.predicted[0]


def _search(task: Task, grid: Sequence[Candidate]) -> tuple[float, Candidate]:
    points, trials = Points(task.train), []
    for fold in np.unique(task.inner_fold):
        train, held_out = np.flatnonzero(task.inner_fold != fold), np.flatnonzero(task.inner_fold == fold)
        if len(train):
            trials.append(_Trial(Split(points, train, task.labels[train], held_out), grid))
    if not trials:
        return np.nan, grid[0]

    # One kernel at a time, so that the inner folds share its matrix and only one is in memory.
    for gamma in dict.fromkeys(candidate.gamma for candidate in grid):
        for trial in trials:
            trial.fit([index for index, candidate in enumerate(grid) if candidate.gamma == gamma])
    for trial in trials:
        trial.vote()

    while True:
        lowest, accuracy, highest = np.stack([t.accuracy(task.labels) for t in trials], axis=-1).mean(axis=-1)
        contenders = np.flatnonzero(highest >= lowest.max()).tolist()
        unsure = [(index, trial) for index in contenders for trial in trials if trial.in_doubt[index].any()]
        if len(contenders) == 1 or not unsure:
            return float(accuracy.max()), grid[accuracy.argmax()]
        index, trial = unsure[0]
        trial.settle(index)


class _Trial:
    """What each candidate predicts on one split, and where libsvm might have predicted otherwise."""

    def __init__(self, split: Split, grid: Sequence[Candidate]) -> None:
        self._split, self._grid = split, grid
        self._decisions = np.empty((len(grid), len(split.pairs), len(split.held_out)))
        self._doubt = np.zeros((len(grid), len(split.pairs), 1))

    def fit(self, indices: list[int]) -> None:
        """Fit candidates that share a kernel."""
        gamma = self._grid[indices[0]].gamma_for(self._split)
        self._decisions[indices] = self._split.decide(gamma, [self._grid[index].cost for index in indices])
        if gamma is None:
            self._doubt[indices] = LINEAR_DOUBT

    def vote(self) -> None:
        self.predicted, self.in_doubt = self._split.vote(self._decisions, self._doubt)

    def accuracy(self, labels: Ints) -> Floats:
        """(3, candidates): the lowest that libsvm could have, ours, and the highest."""
        right = self.predicted == labels[self._split.held_out]
        return np.asarray(np.mean([right & ~self.in_doubt, right, right | self.in_doubt], axis=-1))

    def settle(self, index: int) -> None:
        """Let libsvm fit again one pair of classes that leaves a prediction of this candidate in doubt."""
        close = np.abs(self._decisions[index][:, self.in_doubt[index]]) - self._doubt[index]
        pair = int(np.where(self._doubt[index] > 0, close, np.inf).min(axis=1).argmin())
        cost = self._grid[index].cost
        self._decisions[index, pair] = self._split.decide_by_libsvm(None, cost, self._split.pairs[pair])
        self._doubt[index, pair] = 0
        self.vote()
