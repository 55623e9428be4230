"""Scores of predictions, with intervals. A patient's recordings share one unit of weight."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from vcd_mandarin.arrays import Floats, Ints, Strings

# Cross-validated predictions are not independent: each patient helps to train the others' models.
# Intervals that ignore this are too narrow, by about the square root of 2 when there is no signal.
CROSS_VALIDATION_WIDENING = 1.4
_Z = NormalDist().inv_cdf(0.975)
_CALIBRATION_BINS = 10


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
    weights = truth.balanced_weights()
    shares = np.bincount(truth.labels, weights)
    class_means = np.bincount(truth.labels, weights * values) / np.where(shares > 0, shares, 1)
    sizes = np.array(
        [len(set(truth.patients[(truth.labels == c) & (weights > 0)])) for c in range(len(shares))]
    )
    if (sizes == 1).any():
        return float(weights @ values), np.nan
    unbiased = np.sqrt(sizes / np.maximum(sizes - 1, 1))[truth.labels]
    influence = np.bincount(truth.patients, weights * (values - class_means[truth.labels]) * unbiased)
    return float(weights @ values), float(truth.widening * np.sqrt(influence @ influence))


def uar(truth: Truth, hits: Floats) -> Estimate:
    """Unweighted average recall with its 95% Wilson interval; UNKNOWN with fewer than two classes."""
    if len(truth.classes) < 2:
        return UNKNOWN
    value, error = _balanced_mean(truth, hits)
    spread = value * (1 - value)
    # A score near 1 shows little spread, but is no more certain than its number of patients allows. One
    # patient's worth of binomial spread sees to that, and hardly moves a middling score.
    one_patient = 1 / effective_patients(truth)
    inverse_size = (error**2 + (truth.widening * one_patient) ** 2) / (spread + one_patient)
    shrink = _Z**2 * inverse_size
    centre = (value + shrink / 2) / (1 + shrink)
    half = np.sqrt(max(spread, 0) * shrink + shrink**2 / 4) / (1 + shrink)
    return Estimate(value, error, float(np.clip(centre - half, 0, 1)), float(np.clip(centre + half, 0, 1)))


def uar_difference(truth: Truth, hits: Floats, other_hits: Floats) -> Estimate:
    """The gain in UAR over another method on the same recordings, with its 95% interval."""
    if len(truth.classes) < 2:
        return UNKNOWN
    value, error = _balanced_mean(truth, hits - other_hits)
    return Estimate(value, error, value - _Z * error, value + _Z * error)


def effective_patients(truth: Truth) -> float:
    """How many equally weighted patients would give a UAR as precise as this one (Kish's formula)."""
    if len(truth.classes) < 2:
        return np.nan
    return float(1 / np.sum(np.bincount(truth.patients, truth.balanced_weights()) ** 2))


def has_demographics(sex: Strings, age: Floats) -> bool:
    return bool((sex != "").any() or not np.isnan(age).all())


def age_sex_bands(sex: Strings, age: Floats) -> Ints:
    """A number for each pair of sex and decade of age. Unknown is a value of its own."""
    pairs = np.stack([np.unique(sex, return_inverse=True)[1], np.nan_to_num(age // 10, nan=-1)], axis=1)
    return np.unique(pairs, axis=0, return_inverse=True)[1].ravel()


def matched(truth: Truth, sex: Strings, age: Floats) -> Truth:
    """Weights under which the classes weigh equally within each sex and decade of age.

    A band counts by the harmonic mean of its class sizes, and not at all if it lacks a class. Nothing
    is matched if no sex or age is known.
    """
    if not has_demographics(sex, age):
        return truth.reweighted(np.zeros(len(sex)))
    bands = age_sex_bands(sex, age)
    sizes = np.zeros((bands.max() + 1, truth.labels.max() + 1))
    np.add.at(sizes, (bands, truth.labels), truth.weights)
    with np.errstate(divide="ignore"):
        band_weight = 1 / (1 / sizes[:, truth.classes]).mean(axis=1)
    return truth.reweighted(truth.weights * band_weight[bands] / sizes[bands, truth.labels])


def sensitivity_and_specificity(truth: Truth, predicted: Ints, label: int) -> tuple[float, float]:
    """A prediction below 0 is an abstention, which is wrong for both."""
    own = truth.labels == label
    said_so = (predicted == label).mean(axis=0)
    said_other = ((predicted != label) & (predicted >= 0)).mean(axis=0)
    return (
        float(np.average(said_so[own], weights=truth.weights[own])),
        float(np.average(said_other[~own], weights=truth.weights[~own])) if not own.all() else np.nan,
    )


def roc_curve(truth: Truth, scores: Floats, label: int) -> tuple[Floats, Floats]:
    """False and true positive rates of one class against the rest, by falling score."""
    rank = np.unique(-scores, return_inverse=True)[1]
    own = truth.labels == label
    false, true = (np.cumsum([0, *np.bincount(rank, truth.weights * side)]) for side in (~own, own))
    return false / false[-1], true / true[-1]


def auc(truth: Truth, probabilities: Floats) -> float:
    """One class against the rest, averaged over classes and the seeds of (seeds, recordings, classes)."""
    if len(truth.classes) < 2:
        return np.nan
    curves = (roc_curve(truth, seed[:, label], label) for seed in probabilities for label in truth.classes)
    return float(np.mean([np.trapezoid(true, false) for false, true in curves]))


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
    row = columns("uar", uar(truth, hits)) | {"accuracy": float(np.average(hits, weights=truth.weights))}
    row |= dict.fromkeys(["auc", "brier", "calibration_error"], np.nan)
    if probabilities is not None:
        claimed, seen, weights = calibration_curve(truth, probabilities)
        row["auc"], row["brier"] = auc(truth, probabilities), brier(truth, probabilities)
        row["calibration_error"] = float(np.abs(claimed - seen) @ weights)
    row |= columns("matched_uar", uar(balanced, hits)) | {"matched_patients": effective_patients(balanced)}
    for label in truth.classes:
        rates = sensitivity_and_specificity(truth, predicted, label)
        row[f"sensitivity_{classes[label]}"], row[f"specificity_{classes[label]}"] = rates
    return row


def columns(name: str, estimate: Estimate) -> dict[str, float]:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
