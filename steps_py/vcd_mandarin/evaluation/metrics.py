"""Scores of predictions, with intervals. A patient's recordings share one unit of weight."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints, Strings

# Cross-validated predictions are not independent: each patient helps to train the others' models.
# Intervals that ignore this are too narrow, by about the square root of 2 when there is no signal.
CROSS_VALIDATION_WIDENING = 1.4
_Z = NormalDist().inv_cdf(0.975)
_CALIBRATION_BINS = 10
_WANTED_HALF_WIDTH = 0.05


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # the standard error, widened if need be
    low: float
    high: float


UNKNOWN = Estimate(np.nan, np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Truth:
    """The recordings that are scored."""

    labels: Ints
    patients: Ints
    weights: Floats
    widening: float

    @property
    def classes(self) -> Ints:
        return np.unique(self.labels[self.weights > 0])

    def reweighted(self, weights: Floats) -> "Truth":
        return Truth(self.labels, self.patients, weights, self.widening)

    def balanced_weights(self) -> Floats:
        """Weights that sum to 1, equally in each class."""
        totals = np.bincount(self.labels, self.weights)[self.labels]
        return np.asarray(self.weights / np.where(totals > 0, totals, 1) / len(self.classes))


def patient_weights(patients: Ints) -> Floats:
    return np.asarray(1 / np.bincount(patients)[patients])


def make_truth(labels: Ints, speakers: Strings, widening: float = CROSS_VALIDATION_WIDENING) -> Truth:
    patients = np.unique(speakers, return_inverse=True)[1]
    return Truth(labels, patients, patient_weights(patients), widening)


def hit_rate(truth: Truth, predicted: Ints) -> Floats:
    """For each recording, the share of seeds in `predicted` (seeds, recordings) that got it right."""
    return np.asarray((predicted == truth.labels).mean(axis=0))


def _balanced_mean(truth: Truth, values: Floats) -> tuple[float, float]:
    """The mean over classes of the class means, and the standard error that resampling patients tends to."""
    influence = _influence(truth, values)
    return float(truth.balanced_weights() @ values), float(truth.widening * np.sqrt(influence @ influence))


def _influence(truth: Truth, values: Floats) -> Floats:
    """What each patient adds to the error of the balanced mean; NaN if a class has only one patient."""
    weights = truth.balanced_weights()
    shares = np.bincount(truth.labels, weights)
    class_means = np.bincount(truth.labels, weights * values) / np.where(shares > 0, shares, 1)
    sizes = np.array(
        [len(np.unique(truth.patients[(truth.labels == c) & (weights > 0)])) for c in range(len(shares))]
    )
    unbiased = np.sqrt(sizes / np.where(sizes == 1, np.nan, np.maximum(sizes - 1, 1)))[truth.labels]
    return np.asarray(
        np.bincount(truth.patients, weights * (values - class_means[truth.labels]) * unbiased), float
    )


def _inverse_size(truth: Truth, value: float, error: float) -> float:
    """One over the number of independent trials that would give a share this standard error.

    A share near 1 shows little spread, but is no more certain than its number of patients allows. One
    patient's worth of binomial spread sees to that, and hardly moves a middling share.
    """
    one_patient = _weight_of_a_patient(truth)
    return (error**2 + (truth.widening * one_patient) ** 2) / (value * (1 - value) + one_patient)


def _weight_of_a_patient(truth: Truth) -> float:
    return float(np.sum(np.bincount(truth.patients, truth.balanced_weights()) ** 2))


def _wilson(truth: Truth, value: float, error: float) -> Estimate:
    value = float(np.clip(value, 0, 1))
    shrink = _Z**2 * _inverse_size(truth, value, error)
    centre = (value + shrink / 2) / (1 + shrink)
    half = np.sqrt(value * (1 - value) * shrink + shrink**2 / 4) / (1 + shrink)
    low, high = np.clip(centre - half, 0, value), np.clip(centre + half, value, 1)
    return Estimate(value, error, float(low), float(high))


def uar(truth: Truth, hits: Floats) -> Estimate:
    """Unweighted average recall with its 95% Wilson interval; UNKNOWN with fewer than two classes."""
    return _wilson(truth, *_balanced_mean(truth, hits)) if len(truth.classes) > 1 else UNKNOWN


def rate_among(truth: Truth, rows: Bools, values: Floats) -> Estimate:
    """The mean of `values`, which lie from 0 to 1, over `rows`; UNKNOWN if those have no weight."""
    among = Truth(np.zeros_like(truth.labels), truth.patients, truth.weights * rows, truth.widening)
    return _wilson(among, *_balanced_mean(among, values)) if among.weights.any() else UNKNOWN


def patients_needed(truth: Truth, score: Estimate) -> float:
    """How many patients would give this UAR an interval of 5 points each way, with the same class mix."""
    if np.isnan(score.error):
        return np.nan
    # Wilson's half-width, set to the wanted one, is a quadratic equation in `shrink`.
    wanted, spread = _WANTED_HALF_WIDTH**2, score.value * (1 - score.value)
    shrink = float(np.roots([1 / 4 - wanted, spread - 2 * wanted, -wanted]).max())
    patients = len(np.unique(truth.patients[truth.weights > 0]))
    return math.ceil(patients * _Z**2 * _inverse_size(truth, score.value, score.error) / shrink)


def uar_difference(truth: Truth, hits: Floats, other_hits: Floats) -> Estimate:
    """The gain in UAR over another method on the same recordings, with its 95% interval."""
    if len(truth.classes) < 2:
        return UNKNOWN
    value, error = _balanced_mean(truth, hits - other_hits)
    return Estimate(value, error, value - _Z * error, value + _Z * error)


def effective_patients(truth: Truth) -> float:
    """How many equally weighted patients would give a UAR as precise as this one (Kish's formula)."""
    return 1 / _weight_of_a_patient(truth) if len(truth.classes) > 1 else np.nan


def answer_rates(predicted: Ints, label: int) -> tuple[Floats, Floats]:
    """For each recording, the share of seeds that gave this class, and the share that gave another.

    A prediction below 0 is an abstention, and counts as neither.
    """
    return (predicted == label).mean(axis=0), ((predicted != label) & (predicted >= 0)).mean(axis=0)


def sensitivity_and_specificity(truth: Truth, predicted: Ints, label: int) -> tuple[Estimate, Estimate]:
    own, (said_so, said_other) = truth.labels == label, answer_rates(predicted, label)
    return rate_among(truth, own, said_so), rate_among(truth, ~own, said_other)


def roc_curve(truth: Truth, scores: Floats, label: int) -> tuple[Floats, Floats]:
    """False and true positive rates of one class against the rest, by falling score."""
    rank = np.unique(-scores, return_inverse=True)[1]
    own = truth.labels == label
    false, true = (np.cumsum([0, *np.bincount(rank, truth.weights * side)]) for side in (~own, own))
    return false / false[-1], true / true[-1]


def auc(truth: Truth, probabilities: Floats) -> Estimate:
    """One class against the rest, averaged over classes and the seeds of (seeds, recordings, classes).

    The standard error is DeLong's, summed within each patient.
    """
    if len(truth.classes) < 2:
        return UNKNOWN
    areas, influences = [], []
    for label in truth.classes:
        two_sided = replace(truth, labels=(truth.labels == label).astype(int))
        placements = np.mean([_placements(two_sided, seed[:, label]) for seed in probabilities], axis=0)
        areas.append(two_sided.balanced_weights() @ placements)
        # Each side's mean placement is the whole area, so the sides' errors add and do not average.
        influences.append(2 * _influence(two_sided, placements))
    error = truth.widening * np.linalg.norm(np.mean(influences, axis=0))
    return _wilson(truth, float(np.mean(areas)), float(error))


def _placements(truth: Truth, scores: Floats) -> Floats:
    """For labels 0 and 1: the share of the other class against which each recording is ranked rightly."""
    rank = np.unique(-scores, return_inverse=True)[1]
    false, true = ((rates[:-1] + rates[1:])[rank] / 2 for rates in roc_curve(truth, scores, 1))
    return np.where(truth.labels == 1, 1 - false, true)


def brier(truth: Truth, probabilities: Floats) -> float:
    """Squared error summed over classes, with the classes weighing equally."""
    errors = (probabilities - np.eye(probabilities.shape[2])[truth.labels]) ** 2
    return float(errors.sum(axis=2).mean(axis=0) @ truth.balanced_weights())


def calibration_curve(truth: Truth, probabilities: Floats) -> tuple[Floats, Floats, Floats]:
    """For each occupied tenth of confidence: its mean confidence, how often that was right, its weight."""
    confidence = probabilities.max(axis=2).ravel()
    right = (probabilities.argmax(axis=2) == truth.labels).ravel()
    weights = np.tile(truth.balanced_weights(), len(probabilities)) / len(probabilities)
    bins = np.minimum(confidence * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    total, claimed, seen = (np.bincount(bins, weights * values) for values in (1, confidence, right))
    used = total > 0
    return claimed[used] / total[used], seen[used] / total[used], total[used].astype(float)


def describe(
    truth: Truth, predicted: Ints, probabilities: Floats | None, classes: tuple[str, ...], balanced: Truth
) -> dict[str, float]:
    """The score columns of validated.tsv. `balanced` is `truth` matched for sex and age."""
    hits = hit_rate(truth, predicted)
    score = uar(truth, hits)
    row = columns("uar", score) | {"accuracy": float(np.average(hits, weights=truth.weights))}
    row |= columns("auc", UNKNOWN) | {"brier": np.nan, "calibration_error": np.nan}
    if probabilities is not None:
        claimed, seen, weights = calibration_curve(truth, probabilities)
        row |= columns("auc", auc(truth, probabilities)) | {"brier": brier(truth, probabilities)}
        row["calibration_error"] = float(np.abs(claimed - seen) @ weights)
    row |= columns("matched_uar", uar(balanced, hits)) | {"matched_patients": effective_patients(balanced)}
    row["patients_for_5_points"] = patients_needed(truth, score)
    for label in truth.classes:
        sensitivity, specificity = sensitivity_and_specificity(truth, predicted, label)
        row |= columns(f"sensitivity_{classes[label]}", sensitivity)
        row |= columns(f"specificity_{classes[label]}", specificity)
    return row


def columns(name: str, estimate: Estimate) -> dict[str, float]:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
