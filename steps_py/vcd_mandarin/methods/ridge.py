"""Ridge regression whose leave-one-patient-out predictions come in closed form.

All the costly work depends on the features alone, so one fit serves every penalty and every shuffle
of the labels.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from vcd_mandarin.arrays import Floats, Ints

Kernel = Literal["linear", "rbf"]

# One wild value must not decide a prediction.
_MAX_DEVIATION = 5.0


@dataclass(frozen=True)
class Basis:
    """Turns features into the vectors that the coefficients multiply. NaN counts as average."""

    mean: Floats
    scale: Floats  # the inverse SD, such that the training vectors have a mean square length of 1
    limit: Floats
    anchors: Floats  # the training vectors of an RBF kernel; no rows if the basis is linear
    centre: Floats

    def expand(self, features: Floats) -> Floats:
        raw = np.exp(-self.square_distances(features) / 2) if len(self.anchors) else self._scaled(features)
        return np.asarray(raw - self.centre)

    def square_distances(self, features: Floats) -> Floats:
        """(recordings, anchors)."""
        scaled = self._scaled(features)
        lengths = (scaled**2).sum(axis=1)[:, None] + np.einsum("ij,ij->i", self.anchors, self.anchors)
        return np.asarray(lengths - 2 * scaled @ self.anchors.T)

    def _scaled(self, features: Floats) -> Floats:
        deviations = np.clip(features - self.mean, -self.limit, self.limit)
        return np.where(np.isnan(deviations), 0, deviations * self.scale)


def fit_basis(features: Floats, kernel: Kernel, column_weights: Floats) -> Basis:
    known = np.maximum((~np.isnan(features)).sum(axis=0), 1)
    mean = np.nansum(features, axis=0) / known
    deviation = np.sqrt(np.nansum((features - mean) ** 2, axis=0) / known)
    varies = deviation > 1e-9 * (1 + np.abs(mean))
    weights = column_weights * varies
    scale = np.sqrt(weights / max(weights.sum(), 1e-12)) / np.where(varies, deviation, 1)
    limit, no_anchors = _MAX_DEVIATION * deviation, np.empty((0, len(mean)))
    basis = Basis(mean, scale, limit, no_anchors, centre=np.zeros(1))
    if kernel == "rbf":
        basis = replace(basis, anchors=basis.expand(features))
    return replace(basis, centre=basis.expand(features).mean(axis=0))


def group_rows(group_of_row: Ints) -> list[Ints]:
    """The rows of all groups of one size, as (groups, size), for each size."""
    sizes = np.bincount(group_of_row)[group_of_row]
    order = np.argsort(group_of_row, kind="stable")
    return [order[sizes[order] == size].reshape(-1, size) for size in np.unique(sizes)]


class Ridge:
    """Regression of targets (recordings, any number) on one basis, with a free intercept."""

    def __init__(self, basis: Basis, features: Floats) -> None:
        design = basis.expand(features)
        if len(basis.anchors):
            values, vectors = np.linalg.eigh(design - design.mean(axis=1, keepdims=True))
            keep = values > 1e-9
            self._left = self._right = vectors[:, keep]
        else:
            values, vectors = np.linalg.eigh(design.T @ design)
            keep = values > 1e-9
            self._left = design @ vectors[:, keep] / np.sqrt(values[keep])
            self._right = vectors[:, keep] * np.sqrt(values[keep])
        self._values = values[keep]

    def project(self, targets: Floats) -> Floats:
        return np.asarray(self._left.T @ targets)

    def coefficients(self, projected: Floats, penalties: Floats) -> Floats:
        """With a penalty for each target. `basis.expand(x) @ coefficients` predicts x, less the mean."""
        return np.asarray(self._right @ (projected / (self._values[:, None] + penalties)))

    def held_out(self, targets: Floats, projected: Floats, penalty: float, groups: list[Ints]) -> Floats:
        """Each recording's predicted target, less the mean, by a fit without its group. Targets have mean 0.

        The mean is left out because removing a patient shifts it away from their own class, which
        would make a weak model look worse than chance.
        """
        count = len(targets)
        smoother = self._left * (self._values / (self._values + penalty))
        residuals = targets - smoother @ projected
        result = np.zeros_like(targets)
        for rows in groups:
            size = rows.shape[1]
            if size == count:
                continue
            own_share = smoother[rows] @ self._left[rows].transpose(0, 2, 1) + 1 / count
            errors = np.linalg.inv(np.eye(size) - own_share) @ residuals[rows]
            result[rows] = targets[rows] - errors + targets[rows].sum(axis=1, keepdims=True) / (count - size)
        return result
