"""The class-balanced classifier behind every method of stage 5 but `majority` and `best_phoneme`.

It is a ridge regression on one main view of the cases, to which experts on a few columns are added
if they tell more. Its penalty, experts, thresholds and calibration all come from leave-one-patient-out
predictions within the rows that it is given. It fits many sets of labels at once, for the shuffles.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints, Strings
from vcd_mandarin.evaluation.metrics import CROSS_VALIDATION_WIDENING, patient_weights
from vcd_mandarin.methods.registry import CONTROL
from vcd_mandarin.methods.ridge import Basis, Ridge, group_rows
from vcd_mandarin.methods.views import Selection, View

_MAX_INVERSE_TEMPERATURE = 1e3


@dataclass(frozen=True)
class Term:
    """What one view adds to the scores."""

    view: str
    basis: Basis
    coefficients: Floats  # (basis functions, label sets, classes)

    def scores(self, features: Floats) -> Floats:
        return np.tensordot(self.basis.expand(features), self.coefficients, axes=1)

    def times(self, factor: Floats) -> "Term":
        return replace(self, coefficients=self.coefficients * factor)


@dataclass(frozen=True)
class Classifier:
    terms: list[Term]
    offset: Floats  # (label sets, classes); -inf for a class that was not seen
    inverse_temperature: Floats  # (label sets,) turns scores into log odds

    def scores(self, features: Mapping[str, Floats]) -> Floats:
        """(cases, label sets, classes), given each view's features. The highest is the prediction."""
        return np.asarray(sum(term.scores(features[term.view]) for term in self.terms) + self.offset)

    def probabilities(self, features: Mapping[str, Floats]) -> Floats:
        """For equally common classes."""
        return softmax(self.scores(features) * self.inverse_temperature[:, None])


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


class _Targets:
    """Label sets (cases, sets), as regression targets and as weights that balance the classes."""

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
        """(cases, sets): the terms of a weighted inner product."""
        return np.asarray(self.weights * np.einsum("rsc,rsc->rs", first, second))

    def slope(self, wanted: Floats, scores: Floats) -> Floats:
        """The multiple of `scores` that comes nearest to `wanted`, if it is positive; else 0."""
        fit, size = self.products(wanted, scores).sum(axis=0), self.products(scores, scores).sum(axis=0)
        return np.asarray(np.maximum(fit, 0) / np.maximum(size, 1e-12))


@dataclass(frozen=True)
class _Fit:
    term: Term
    held_out: Floats  # (cases, sets, classes), less `centre`
    centre: Floats  # their balanced mean, which puts the thresholds midway between the classes


class Trainer:
    """Fits classifiers to the `labels` (cases, label sets) of `rows`, and lets them see no others."""

    def __init__(self, labels: Ints, speakers: Strings, rows: Bools, num_classes: int) -> None:
        self._rows = rows
        self._targets = _Targets(labels[rows], np.unique(speakers[rows], return_inverse=True)[1], num_classes)
        self._experts: dict[tuple[Selection, ...], _Fit] = {}

    def fit(self, views: Sequence[View], calibrate: bool = True) -> Classifier:
        """`views` is the main view and then any experts. Without calibration, only the scores hold."""
        targets = self._targets
        main = _fit_view(views[0], self._rows, targets)
        terms, held_out, centre = [main.term], main.held_out, main.centre
        if experts := [view for view in views[1:] if view.name != CONTROL]:
            controls = [self._expert(view).held_out for view in views if view.name == CONTROL]
            terms, held_out, centre = _add_experts(
                main, controls, map(self._expert, experts), len(experts), targets
            )
        offset = np.where(targets.present, 0, -np.inf) - centre
        return Classifier(terms, offset, _calibrate(held_out, targets) if calibrate else np.ones(len(offset)))

    def _expert(self, view: View) -> _Fit:
        """Several methods have the same experts. Those of many label sets are too large to keep."""
        fit = self._experts.get(view.selections) or _fit_view(view, self._rows, self._targets)
        if view.selections and self._targets.labels.shape[1] == 1:
            self._experts[view.selections] = fit
        return fit


def _fit_view(view: View, rows: Bools, targets: _Targets) -> _Fit:
    """With the penalty that gives each label set its best held-out UAR."""
    ridge = Ridge(view.features[rows], view.kernel, view.column_weights, view.nuisance)
    shape = targets.values.shape
    flat = targets.values.reshape(shape[0], -1)
    projected = ridge.project(flat)
    held_out = np.stack(
        [ridge.held_out(flat, projected, penalty, targets.groups) for penalty in view.penalties]
    )
    held_out = held_out.reshape(-1, *shape)
    centres = np.stack([targets.mean(scores) for scores in held_out])
    held_out -= centres[:, None]
    sets, best = np.arange(shape[1]), np.zeros(shape[1], dtype=int)
    if len(view.penalties) > 1:
        predicted = np.where(targets.present, held_out, -np.inf).argmax(axis=3)
        best = ((predicted == targets.labels) * targets.weights).sum(axis=1).round(9).argmax(axis=0)

    penalties = np.repeat(np.array(view.penalties)[best], shape[2])
    coefficients = ridge.coefficients(projected, penalties).reshape(-1, *shape[1:])
    term = Term(view.name, ridge.basis, coefficients)
    return _Fit(term, held_out[best, :, sets].swapaxes(0, 1), centres[best, sets])


def _add_experts(
    main: _Fit, controls: Sequence[Floats], experts: Iterable[_Fit], count: int, targets: _Targets
) -> tuple[list[Term], Floats, Floats]:
    """Join the experts that explain more of the main view's errors than the luckiest of `count` would.

    Errors that the held-out scores in `controls` explain do not count, lest an expert join for hearing the
    room. Returns the terms, and the held-out scores and centre of their sum.
    """
    wanted = targets.one_hot - targets.mean(targets.one_hot)
    missed = wanted
    for scores in (*controls, main.held_out):
        missed = missed - targets.slope(missed, scores)[:, None] * scores
    threshold = CROSS_VALIDATION_WIDENING * np.sqrt(2 * np.log(count + 1))
    chosen, joint, joint_centre = [], np.zeros_like(main.held_out), np.zeros_like(main.centre)
    for fit in experts:
        products = targets.products(missed, fit.held_out)
        convincing = products.sum(axis=0) > threshold * np.sqrt((products**2).sum(axis=0))
        if convincing.any():
            share = (convincing * targets.slope(missed, fit.held_out))[:, None]
            chosen.append(fit.term.times(share))
            joint += share * fit.held_out
            joint_centre += share * fit.centre
    if not chosen:
        return [main.term], main.held_out, main.centre

    # Non-negative least squares for the weights of the main view and of the experts' sum.
    of_main: Floats = np.zeros((joint.shape[1], 1))
    for _ in range(20):
        of_joint = targets.slope(wanted - of_main * main.held_out, joint)[:, None]
        of_main = targets.slope(wanted - of_joint * joint, main.held_out)[:, None]
    of_main = np.where(of_joint > 0, of_main, 1)
    terms = [main.term.times(of_main), *(term.times(of_joint) for term in chosen)]
    return terms, of_main * main.held_out + of_joint * joint, of_main * main.centre + of_joint * joint_centre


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
