"""The class-balanced classifier behind every method of stage 5 but `majority` and `best_phoneme`.

It is a ridge regression on one main view of the recordings, to which single-phoneme experts are added
if they tell more. Its penalty, experts, thresholds and calibration all come from leave-one-patient-out
predictions within the rows that it is given. It fits many sets of labels at once, for the shuffles.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.evaluation.metrics import CROSS_VALIDATION_WIDENING, patient_weights
from vcd_mandarin.methods.ridge import Basis, Kernel, Ridge, fit_basis, group_rows

_MAX_INVERSE_TEMPERATURE = 1e3


@dataclass(frozen=True)
class View:
    """One description of the recordings, and how to fit it."""

    name: str
    features: Floats  # (recordings, columns); NaN where unknown
    column_weights: Floats
    kernel: Kernel
    penalties: tuple[float, ...]  # a tie in UAR goes to the first

    def take(self, rows: Ints | Bools) -> "View":
        return replace(self, features=self.features[rows])


def features_of(views: Sequence[View], rows: Ints | Bools | slice = slice(None)) -> dict[str, Floats]:
    return {view.name: view.features[rows] for view in views}


@dataclass(frozen=True)
class Term:
    """What one view adds to the scores."""

    view: str
    basis: Basis
    coefficients: Floats  # (basis functions, label sets, classes)

    def scores(self, features: Floats) -> Floats:
        return np.tensordot(self.basis.expand(features), self.coefficients, axes=1)


@dataclass(frozen=True)
class Classifier:
    terms: list[Term]
    offset: Floats  # (label sets, classes); -inf for a class that was not seen
    inverse_temperature: Floats  # (label sets,) turns scores into log odds

    def scores(self, features: Mapping[str, Floats]) -> Floats:
        """(recordings, label sets, classes), given each view's features. The highest is the prediction."""
        return np.asarray(sum(term.scores(features[term.view]) for term in self.terms) + self.offset)

    def probabilities(self, features: Mapping[str, Floats]) -> Floats:
        """For equally common classes."""
        return softmax(self.scores(features) * self.inverse_temperature[:, None])


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


class _Targets:
    """Label sets (recordings, sets), as regression targets and as weights that balance the classes."""

    def __init__(self, labels: Ints, patients: Ints, num_classes: int) -> None:
        self.labels, self.groups = labels, group_rows(patients)
        self.one_hot = np.eye(num_classes)[labels]
        shares = self.one_hot.mean(axis=0)
        self.present = shares > 0
        self.values = (self.one_hot - shares) / np.where(self.present, shares, 1)
        weighted = self.one_hot * patient_weights(patients)[:, None, None]
        weights = (weighted / np.where(self.present, weighted.sum(axis=0), 1)).sum(axis=2)
        self.weights = weights / weights.sum(axis=0)

    def mean(self, scores: Floats) -> Floats:
        return np.asarray(np.einsum("rs,rsc->sc", self.weights, scores))

    def products(self, first: Floats, second: Floats) -> Floats:
        """(recordings, sets): the terms of a weighted inner product."""
        return np.asarray(self.weights * np.einsum("rsc,rsc->rs", first, second))

    def slope(self, wanted: Floats, scores: Floats) -> Floats:
        """The multiple of `scores` that comes nearest to `wanted`, if it is positive; else 0."""
        fit, size = self.products(wanted, scores).sum(axis=0), self.products(scores, scores).sum(axis=0)
        return np.asarray(np.maximum(fit, 0) / np.maximum(size, 1e-12))


@dataclass(frozen=True)
class _Fit:
    term: Term
    held_out: Floats  # (recordings, sets, classes), less `centre`
    centre: Floats  # their balanced mean, which puts the thresholds midway between the classes


def fit_classifier(views: Sequence[View], labels: Ints, patients: Ints, num_classes: int) -> Classifier:
    """`views` is the main view and then any experts. `labels` is (recordings, label sets)."""
    targets = _Targets(labels, patients, num_classes)
    main = _fit_view(views[0], targets)
    fits = _add_experts(main, views[1:], targets) if views[1:] else [main]
    absent = np.where(targets.present, 0, -np.inf)
    held_out = np.sum([fit.held_out for fit in fits], axis=0)
    offset = absent - np.sum([fit.centre for fit in fits], axis=0)
    return Classifier([fit.term for fit in fits], offset, _calibrate(held_out, targets))


def _fit_view(view: View, targets: _Targets) -> _Fit:
    """With the penalty that gives each label set its best held-out UAR."""
    basis = fit_basis(view.features, view.kernel, view.column_weights)
    ridge = Ridge(basis, view.features)
    shape = targets.values.shape
    flat = targets.values.reshape(shape[0], -1)
    projected = ridge.project(flat)
    held_out = np.stack(
        [ridge.held_out(flat, projected, penalty, targets.groups) for penalty in view.penalties]
    )
    held_out = held_out.reshape(-1, *shape)
    centres = np.stack([targets.mean(scores) for scores in held_out])
    held_out -= centres[:, None]
    predicted = np.where(targets.present, held_out, -np.inf).argmax(axis=3)
    best = ((predicted == targets.labels) * targets.weights).sum(axis=1).round(9).argmax(axis=0)

    sets = np.arange(shape[1])
    penalties = np.repeat(np.array(view.penalties)[best], shape[2])
    coefficients = ridge.coefficients(projected, penalties).reshape(-1, *shape[1:])
    return _Fit(
        Term(view.name, basis, coefficients), held_out[best, :, sets].swapaxes(0, 1), centres[best, sets]
    )


def _scaled(fit: _Fit, factor: Floats) -> _Fit:
    factor = factor[:, None]
    term = replace(fit.term, coefficients=fit.term.coefficients * factor)
    return _Fit(term, fit.held_out * factor, fit.centre * factor)


def _add_experts(main: _Fit, experts: Sequence[View], targets: _Targets) -> list[_Fit]:
    """Join the experts that explain more of the main view's errors than the luckiest would."""
    wanted = targets.one_hot - targets.mean(targets.one_hot)
    missed = wanted - targets.slope(wanted, main.held_out)[:, None] * main.held_out
    threshold = CROSS_VALIDATION_WIDENING * np.sqrt(2 * np.log(len(experts) + 1))
    chosen = []
    for view in experts:
        fit = _fit_view(view, targets)
        products = targets.products(missed, fit.held_out)
        convincing = products.sum(axis=0) > threshold * np.sqrt((products**2).sum(axis=0))
        if convincing.any():
            chosen.append(_scaled(fit, convincing * targets.slope(missed, fit.held_out)))
    if not chosen:
        return [main]

    # Non-negative least squares for the weights of the main view and of the experts' sum.
    joint = np.sum([fit.held_out for fit in chosen], axis=0)
    main_weight = joint_weight = np.zeros(joint.shape[1])
    for _ in range(20):
        joint_weight = targets.slope(wanted - main_weight[:, None] * main.held_out, joint)
        main_weight = targets.slope(wanted - joint_weight[:, None] * joint, main.held_out)
    main_weight = np.where(joint_weight > 0, main_weight, 1)
    return [_scaled(main, main_weight), *(_scaled(fit, joint_weight) for fit in chosen)]


def _calibrate(held_out: Floats, targets: _Targets) -> Floats:
    """The factor on the scores with the least balanced log loss, found by bisection.

    As in Platt's method, the labels are softened by one patient's worth, so that a cohort which
    happens to separate perfectly does not make the model certain.
    """
    softening = (targets.weights**2).sum(axis=0)[:, None]
    even = targets.present / targets.present.sum(axis=1, keepdims=True)
    wanted = (1 - softening) * targets.one_hot + softening * even
    low, high = (np.full(held_out.shape[1], sign * np.log(_MAX_INVERSE_TEMPERATURE)) for sign in (-1, 1))
    for _ in range(16):
        middle = (low + high) / 2
        probabilities = softmax(np.where(targets.present, held_out * np.exp(middle)[:, None], -np.inf))
        too_sharp = targets.products(probabilities - wanted, held_out).sum(axis=0) > 0
        low, high = np.where(too_sharp, low, middle), np.where(too_sharp, middle, high)
    return np.asarray(np.exp((low + high) / 2))
