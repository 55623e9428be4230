"""Ridge regression whose leave-one-patient-out predictions come in closed form.

All the costly work depends on the features alone, so one fit serves every penalty and every shuffle
of the labels.
"""

from dataclasses import dataclass, replace

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.methods.registry import Kernel

# One wild value must not decide a prediction.
_MAX_DEVIATION = 5.0
# Up to this many training rows, an RBF kernel is exact. With more, its cost would grow with their cube.
_EXACT_ROWS, _MAX_ANCHORS = 400, 800
_TINY = 1e-9


@dataclass(frozen=True)
class Basis:
    """Turns features into the vectors that the coefficients multiply. NaN counts as average."""

    mean: Floats
    scale: Floats  # the inverse SD, such that the training vectors have a mean square length of 1
    limit: Floats
    anchors: Floats  # the training vectors of an RBF kernel; no rows if the basis is linear
    centre: Floats

    def expand(self, features: Floats) -> Floats:
        raw = np.exp(-self.square_distances(features) / 2) if len(self.anchors) else self.scaled(features)
        return np.asarray(raw - self.centre)

    def square_distances(self, features: Floats) -> Floats:
        """(cases, anchors)."""
        return _square_distances(self.scaled(features), self.anchors)

    def scaled(self, features: Floats) -> Floats:
        deviations = np.clip(features - self.mean, -self.limit, self.limit) * self.scale
        deviations[np.isnan(deviations)] = 0
        return np.asarray(deviations)


def _square_distances(first: Floats, second: Floats) -> Floats:
    lengths = np.einsum("ij,ij->i", first, first)[:, None] + np.einsum("ij,ij->i", second, second)
    return np.asarray(lengths - 2 * first @ second.T)


def mean_and_sd(features: Floats) -> tuple[Floats, Floats]:
    """Of each column's known values. The SD is exactly 0 for a column that does not vary."""
    is_known = ~np.isnan(features)
    known = np.maximum(is_known.sum(axis=0), 1)
    mean = features.sum(axis=0, where=is_known) / known
    deviation = np.sqrt(((features - mean) ** 2).sum(axis=0, where=is_known) / known)
    return mean, deviation * (deviation > _TINY * (1 + np.abs(mean)))


def _standardiser(features: Floats, column_weights: Floats) -> Basis:
    """A linear basis, not yet centred."""
    mean, deviation = mean_and_sd(features)
    weights = column_weights * (varies := deviation > 0)
    scale = np.sqrt(weights / max(weights.sum(), 1e-12)) / np.where(varies, deviation, 1)
    # A column that does not vary is unused, and its mean may be the value of the one patient who has it.
    mean = np.where(varies, mean, 0)
    return Basis(mean, scale, _MAX_DEVIATION * deviation, np.empty((0, len(mean))), centre=np.zeros(1))


def group_rows(group_of_row: Ints) -> list[Ints]:
    """The rows of all groups of one size, as (groups, size), for each size."""
    sizes = np.bincount(group_of_row)[group_of_row]
    order = np.argsort(group_of_row, kind="stable")
    return [order[sizes[order] == size].reshape(-1, size) for size in np.unique(sizes)]


def _eigen(matrix: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(matrix)
    return values[values > _TINY], vectors[:, values > _TINY]


class Ridge:
    """Regression of targets (cases, any number) on standardised features, with a free intercept.

    A linear one is blind to `nuisance` (directions, columns): adding those to a case changes no score.
    """

    def __init__(
        self, features: Floats, kernel: Kernel, column_weights: Floats, nuisance: Floats | None = None
    ) -> None:
        basis = _standardiser(features, column_weights)
        design = basis.scaled(features)
        if kernel == "rbf":
            anchors = _anchors(design)
            basis, design = replace(basis, anchors=anchors), np.exp(-_square_distances(design, anchors) / 2)
        self.basis = replace(basis, centre=design.mean(axis=0))
        design -= self.basis.centre

        # The fitted values are `_left` times `project`, and the coefficients `_right` times the same.
        if kernel == "linear":
            gain = 1.0
            if nuisance is not None:
                design, gain = _projected_out(design, nuisance * basis.scale)
            self._values, self._left, right = _decomposed(design)
            self._right = right * gain
        elif len(basis.anchors) == len(design):
            self._values, self._left = _eigen(design - design.mean(axis=1, keepdims=True))
            self._right = self._left
        else:  # Nyström's approximation
            values, vectors = _eigen(np.exp(-_square_distances(basis.anchors, basis.anchors) / 2))
            whitener = vectors / np.sqrt(values)
            self._values, self._left, right = _decomposed(design @ whitener)
            self._right = whitener @ right

    def project(self, targets: Floats) -> Floats:
        return np.asarray(self._left.T @ targets)

    def coefficients(self, projected: Floats, penalties: Floats) -> Floats:
        """With a penalty for each target. `basis.expand(x) @ coefficients` predicts x, less the mean."""
        return np.asarray(self._right @ (projected / (self._values[:, None] + penalties)))

    def held_out(self, targets: Floats, projected: Floats, penalty: float, groups: list[Ints]) -> Floats:
        """Each case's predicted target, less the mean, by a fit without its group. Targets have mean 0.

        The mean is left out because removing a patient shifts it away from their own class, which
        would make a weak model look worse than chance.
        """
        count, shrinkage = len(targets), self._values / (self._values + penalty)
        residuals = targets - self._left @ (shrinkage[:, None] * projected)
        # The fit's hat matrix is `root @ root.T`. The last column is the intercept's.
        root = np.hstack([self._left * np.sqrt(shrinkage), np.full((count, 1), count**-0.5)])
        result = np.zeros_like(targets)
        for rows in groups:
            if (size := rows.shape[1]) < count:
                own = targets[rows]
                errors = _errors_without(root[rows], residuals[rows])
                result[rows] = own - errors + own.sum(axis=1, keepdims=True) / (count - size)
        return result


def _anchors(scaled: Floats) -> Floats:
    """The kernel is so smooth that a few anchors for each column span nearly all of it."""
    wanted = min(4 * scaled.shape[1] + 64, _MAX_ANCHORS)
    if len(scaled) <= max(wanted, _EXACT_ROWS):
        return scaled
    return np.asarray(scaled[np.linspace(0, len(scaled) - 1, wanted).astype(int)])


def _projected_out(design: Floats, directions: Floats) -> tuple[Floats, float]:
    """`design` without `directions`, scaled back to its old length; and that scale factor."""
    values, vectors = _eigen(directions @ directions.T)
    orthonormal = (vectors / np.sqrt(values)).T @ directions
    rest = design - (design @ orthonormal.T) @ orthonormal
    gain = float(np.linalg.norm(design)) / max(float(np.linalg.norm(rest)), _TINY)
    return rest * gain, gain


def _decomposed(design: Floats) -> tuple[Floats, Floats, Floats]:
    """The square singular values, the left singular vectors, and `design.T` times those."""
    if len(design) < design.shape[1]:
        values, left = _eigen(design @ design.T)
        return values, left, design.T @ left
    values, right = _eigen(design.T @ design)
    return values, design @ (right / np.sqrt(values)), right * np.sqrt(values)


def _errors_without(root: Floats, residuals: Floats) -> Floats:
    """The `residuals` (groups, size, targets) of fits that each leave one group out, by the cheaper form."""
    _, size, rank = root.shape
    if size == 1:
        return np.asarray(residuals / (1 - np.einsum("gsr,gsr->gs", root, root))[..., None])
    if size <= rank:
        return np.asarray(np.linalg.inv(np.eye(size) - root @ root.mT) @ residuals)
    return np.asarray(
        residuals + root @ (np.linalg.inv(np.eye(rank) - root.mT @ root) @ (root.mT @ residuals))
    )
