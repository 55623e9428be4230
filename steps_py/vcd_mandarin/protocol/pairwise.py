"""One-against-one SVMs for any number of classes, as libsvm makes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.protocol.linear import linear_decisions
from vcd_mandarin.protocol.smo import Kernel, smo_decisions

# A linear problem with more rows per coefficient than this is seldom separable, and slow by SMO.
SMO_LINEAR_ROWS_PER_COEFFICIENT = 1.5
SMO_LINEAR_STEPS = 1_000
SMO_RBF_STEPS = 10_000_000


class Points:
    """Rows (rows, coefficients), with the kernel matrices that all their splits share."""

    def __init__(self, x: Floats) -> None:
        self.x = x
        self._latest_rbf: tuple[float, Kernel] | None = None

    @cached_property
    def linear(self) -> Kernel:
        return (self.x @ self.x.T).astype(np.float32)

    @cached_property
    def _squared_distances(self) -> Floats:
        distances = self.x @ self.x.T
        halves = distances.diagonal() / 2
        distances -= halves[:, None]
        distances -= halves
        distances *= -2
        return distances

    def rbf(self, gamma: float) -> Kernel:
        if self._latest_rbf is None or self._latest_rbf[0] != gamma:
            exponent = -gamma * self._squared_distances
            self._latest_rbf = gamma, np.exp(exponent, out=exponent).astype(np.float32)
        return self._latest_rbf[1]


@dataclass(frozen=True)
class Pair:
    """The training rows of two classes, with sign +1 for the first."""

    rows: Ints
    signs: Floats


class Split:
    """Rows to train on, which have `labels`, and rows to predict. One class alone has no pairs."""

    def __init__(self, points: Points, train: Ints, labels: Ints, held_out: Ints) -> None:
        self.points, self.train, self.held_out = points, train, held_out
        self.classes = np.unique(labels)
        members = [train[labels == label] for label in self.classes]
        self.pairs = [
            Pair(np.concatenate([first, second]), np.repeat([1.0, -1.0], [len(first), len(second)]))
            for first, second in combinations(members, 2)
        ]
        sides = np.array(list(combinations(range(len(members)), 2)), dtype=np.int64).reshape(-1, 2)
        self._is_first, self._is_second = np.eye(len(members))[sides.T].transpose(0, 2, 1)

    @cached_property
    def scale(self) -> float:
        """scikit-learn's gamma="scale", which depends on the training rows."""
        x = self.points.x[self.train]
        variance = float(x.var())
        return 1 / (x.shape[1] * variance) if variance else 1.0

    def decide(self, gamma: float | None, costs: Sequence[float]) -> Floats:
        """Decision values (costs, pairs, held-out rows). No `gamma` means the linear kernel."""
        cost_array = np.array(costs, dtype=np.float64)
        decisions = np.empty((len(costs), len(self.pairs), len(self.held_out)))
        for index, pair in enumerate(self.pairs):
            if gamma is None:
                decisions[:, index] = self._decide_linear(pair, cost_array)
            else:
                decisions[:, index] = self._smo(self.points.rbf(gamma), pair, cost_array, SMO_RBF_STEPS)
        for c, index in zip(*np.nonzero(np.isnan(decisions).any(axis=2)), strict=True):
            decisions[c, index] = self.decide_by_libsvm(gamma, costs[c], self.pairs[index])
        return decisions

    def decide_by_libsvm(self, gamma: float | None, cost: float, pair: Pair) -> Floats:
        """Decision values (held-out rows,) from libsvm, which runs until it has converged."""
        from sklearn.svm import SVC  # Slow to import, and not always needed.

        model = SVC(C=cost, kernel="linear") if gamma is None else SVC(C=cost, gamma=gamma)
        model.fit(self.points.x[pair.rows], -pair.signs)
        return -np.asarray(model.decision_function(self.points.x[self.held_out]))

    def vote(self, decisions: Floats, doubt: Floats | float = 0.0) -> tuple[Ints, Bools]:
        """The winning class by `decisions` (..., pairs, rows); ties go to the first class.

        Also says for each row whether errors of up to `doubt` in the decisions could change it.
        """
        head_start = -np.arange(len(self.classes))[:, None] / len(self.classes)

        def votes(for_first: Bools, for_second: Bools) -> Floats:
            return np.asarray(self._is_first @ for_first + self._is_second @ for_second + head_start)

        winner = votes(decisions > 0, decisions <= 0).argmax(axis=-2)
        fewest = votes(decisions > doubt, decisions <= -doubt)
        most = votes(decisions > -doubt, decisions <= doubt)
        could_win = most >= fewest.max(axis=-2, keepdims=True)
        return self.classes[winner], could_win.sum(axis=-2) > 1

    def _smo(self, kernel: Kernel, pair: Pair, costs: Floats, max_steps: int) -> Floats:
        return smo_decisions(kernel, pair.rows, pair.signs, self.held_out, costs, max_steps)

    def _decide_linear(self, pair: Pair, costs: Floats) -> Floats:
        x = self.points.x
        if len(pair.rows) > SMO_LINEAR_ROWS_PER_COEFFICIENT * x.shape[1]:
            return linear_decisions(x[pair.rows], pair.signs, x[self.held_out], costs)
        decisions = self._smo(self.points.linear, pair, costs, SMO_LINEAR_STEPS)
        left = np.isnan(decisions).any(axis=1)
        if left.any():
            decisions[left] = linear_decisions(x[pair.rows], pair.signs, x[self.held_out], costs[left])
        return decisions
