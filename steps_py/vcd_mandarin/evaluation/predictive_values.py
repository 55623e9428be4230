"""How often an answer is right, where a class is as common as stated: PPV and NPV."""

from collections.abc import Iterator, Sequence

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.evaluation.metrics import UNKNOWN, Estimate, Truth, answer_rates, columns, rate_among
from vcd_mandarin.tables import Row


def predictive_values(
    truth: Truth, predicted: Ints, label: int, prevalence: float
) -> tuple[Estimate, Estimate]:
    """The PPV and NPV of one class against the rest, which are mixed as they weigh in `truth`.

    `predicted` is (seeds, recordings). An abstention is neither a positive answer nor a negative one.
    A value is NaN if that answer was never given.
    """
    own, (said_so, said_other) = truth.labels == label, answer_rates(predicted, label)
    return (
        _share_right(rate_among(truth, own, said_so), rate_among(truth, ~own, said_so), prevalence),
        _share_right(rate_among(truth, ~own, said_other), rate_among(truth, own, said_other), 1 - prevalence),
    )


def predictive_rows(
    truth: Truth, predicted: Ints, classes: Sequence[str], stated: Sequence[float]
) -> Iterator[Row]:
    """Rows of predictive_values.tsv: each class at its share of the study, then at each stated one."""
    for label in truth.classes:
        in_study = float(np.average(truth.labels == label, weights=truth.weights))
        for basis, prevalence in [("study", in_study), *(("stated", share) for share in stated)]:
            ppv, npv = predictive_values(truth, predicted, label, prevalence)
            row = {"class": classes[label], "basis": basis, "prevalence": prevalence}
            yield row | columns("ppv", ppv) | columns("npv", npv)


def predictive_columns(
    truth: Truth, predicted: Ints, classes: Sequence[str], prevalences: Floats
) -> dict[str, float]:
    """Score columns for a clinic that has all `classes` in these shares; none if `truth` lacks a class."""
    if len(truth.classes) < len(classes):
        return {}
    in_clinic, row = truth.reweighted(truth.balanced_weights() * prevalences[truth.labels]), {}
    for label, name in enumerate(classes):
        ppv, npv = predictive_values(in_clinic, predicted, label, prevalences[label])
        row[f"prevalence_{name}"] = float(prevalences[label])
        row |= columns(f"ppv_{name}", ppv) | columns(f"npv_{name}", npv)
    return row


def _share_right(rightly: Estimate, wrongly: Estimate, prior: float) -> Estimate:
    """Bayes' rule, from the rates at which an answer is given rightly and wrongly."""
    right, wrong = prior * rightly.value, (1 - prior) * wrongly.value
    if not right + wrong > 0:
        return UNKNOWN
    odds = prior / (1 - prior)
    low = 1 - 1 / (1 + odds * _least_ratio(rightly, wrongly))
    high = 1 / (1 + _least_ratio(wrongly, rightly) / odds)
    return Estimate(right / (right + wrong), np.nan, low, high)


def _least_ratio(top: Estimate, bottom: Estimate) -> float:
    """The lower 95% limit of a ratio of independent rates, by Fieller's method on their own intervals.

    Unlike an interval on the logarithm, it holds where a rate is 0.
    """
    product = top.value * bottom.value
    top_term = top.value**2 - (top.value - top.low) ** 2
    bottom_term = bottom.value**2 - (bottom.high - bottom.value) ** 2
    divisor = product + np.sqrt(np.maximum(product**2 - top_term * bottom_term, 0))
    return float(top_term / np.maximum(divisor, 1e-12))
