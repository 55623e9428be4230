"""One class against the rest, on many measures at once, with each patient counted once."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri, stdtrit

from vcd_mandarin.arrays import Bools, Floats, Ints, Strings

FEWEST_PATIENTS = 3
FLIPS = 1999
# Where sex and age leave less than this share of the class unexplained, they cannot be told from it.
_LEAST_OVERLAP = 0.02


@dataclass(frozen=True)
class Sample:
    """A row for each patient and class: a patient whose diagnosis changed has one in each."""

    patients: Ints
    labels: Ints
    weights: Floats  # a patient's rows share one unit
    values: Floats  # (rows, measures); NaN where unknown
    allowed_for: Floats  # (rows, columns): a constant, sex and age; NaN where the sheet has a blank

    def take(self, rows: Bools, measures: Ints) -> "Sample":
        values = self.values[np.ix_(rows, measures)]
        return Sample(
            self.patients[rows], self.labels[rows], self.weights[rows], values, self.allowed_for[rows]
        )

    def without_allowance(self) -> "Sample":
        return replace(self, allowed_for=np.ones((len(self.labels), 1)))


@dataclass(frozen=True)
class Contrast:
    """The class less the rest, for each measure; NaN where it cannot be estimated."""

    difference: Floats
    error: Floats
    t: Floats  # how many errors a 95% interval spans on each side
    statistic: Floats  # of the test: about standard normal where nothing differs
    scores: Floats  # (patients, measures): each patient's part in it, with squares that sum to 1

    def take(self, measures: Ints) -> "Contrast":
        return Contrast(*(array[..., measures] for array in vars(self).values()))


def patient_means(speakers: Strings, labels: Ints, values: Floats) -> tuple[Ints, Floats]:
    """For each patient and class: the first of its recordings, and the mean of its known `values`."""
    pairs = np.unique(speakers, return_inverse=True)[1] * (labels.max() + 1) + labels
    _, first, row = np.unique(pairs, return_index=True, return_inverse=True)
    totals, counts = np.zeros((2, len(first), values.shape[1]))
    np.add.at(totals, row, np.nan_to_num(values))
    np.add.at(counts, row, ~np.isnan(values))
    return first, totals / np.where(counts > 0, counts, np.nan)


def make_sample(speakers: Strings, labels: Ints, sex: Strings, age: Floats, values: Floats) -> Sample:
    """From a row for each recording. Each sex has a parabola in age of its own, as voices age unlike."""
    first, means = patient_means(speakers, labels, np.column_stack([age, values]))
    patients = np.unique(speakers[first], return_inverse=True)[1]
    sexes, decades = np.ones((len(first), 1)), np.zeros(len(first))
    if (sex != "").any():
        sexes = np.where(sex[first, None] == "", np.nan, sex[first, None] == np.array(["f", "m"]))
    if not np.isnan(age).all():
        decades = (means[:, 0] - np.nanmean(means[:, 0])) / 10
    allowed_for = np.hstack([sexes * decades[:, None] ** power for power in range(3)])
    return Sample(patients, labels[first], 1 / np.bincount(patients)[patients], means[:, 1:], allowed_for)


def contrast(sample: Sample, label: int) -> Contrast:
    """Allows for `sample.allowed_for`, and leaves out the rows that have a blank there."""
    count, num_patients = sample.values.shape[1], sample.patients.max() + 1
    difference, error, t, statistic = np.full((4, count), np.nan)
    found = Contrast(difference, error, t, statistic, np.zeros((num_patients, count)))
    usable = ~np.isnan(sample.values) & ~np.isnan(sample.allowed_for).any(axis=1, keepdims=True)
    # Measures that the same patients lack, as those of one phoneme, share one regression.
    alike: dict[bytes, list[int]] = {}
    for measure, rows in enumerate(usable.T):
        alike.setdefault(rows.tobytes(), []).append(measure)
    for measures in alike.values():
        if part := _regress(sample.take(usable[:, measures[0]], np.array(measures)), label, num_patients):
            for name, array in vars(part).items():
                getattr(found, name)[..., measures] = array
    return found


def _regress(sample: Sample, label: int, num_patients: int) -> Contrast | None:
    """Least squares on complete rows, with errors that are robust to unequal spread and summed by patient."""
    own = sample.labels == label
    if min(len(np.unique(sample.patients[side])) for side in (own, ~own)) < FEWEST_PATIENTS:
        return None
    root = np.sqrt(sample.weights)[:, None]
    vectors, sizes, _ = np.linalg.svd(root * sample.allowed_for, full_matrices=False)
    basis = vectors[:, sizes > 1e-8 * sizes[0]]

    def unexplained(columns: Floats | Bools) -> Floats:
        return np.asarray(root * columns - basis @ (basis.T @ (root * columns)))

    def by_patient(terms: Floats) -> Floats:
        totals = np.zeros((num_patients, terms.shape[1]))
        np.add.at(totals, sample.patients, terms)
        return totals

    x, y = unexplained(own[:, None]), unexplained(sample.values)
    size, share = np.sum(x**2), np.average(own, weights=sample.weights)
    too_few = len(own) <= basis.shape[1] + FEWEST_PATIENTS
    if too_few or size < _LEAST_OVERLAP * share * (1 - share) * sample.weights.sum():
        return None
    varies = np.linalg.norm(y, axis=0) > 1e-6 * np.linalg.norm(sample.values, axis=0)
    difference = np.where(varies, np.sum(x * y, axis=0) / size, np.nan)
    leverage = np.sum(basis**2, axis=1, keepdims=True)
    residuals = _unshrunk(y - x * difference, leverage + x**2 / size)
    error = np.linalg.norm(by_patient(x * residuals), axis=0) / size
    pull = by_patient(x**2)
    degrees = max(pull.sum() ** 2 / np.sum(pull**2) - 1, 1)

    # The test is on ranks, since a few extreme voices would otherwise decide it.
    ranks = unexplained(_normal_scores(y / root))
    scores = by_patient(x * _unshrunk(ranks, leverage))
    scale = varies / np.maximum(np.linalg.norm(scores, axis=0), 1e-12)
    t = np.full(len(error), stdtrit(degrees, 0.975))
    return Contrast(difference, error, t, np.sum(x * ranks, axis=0) * scale, scores * scale)


def _unshrunk(residuals: Floats, leverage: Floats) -> Floats:
    """A fit bends towards each row, so its residuals understate the spread of a small cohort."""
    return np.asarray(residuals / np.sqrt(1 - np.minimum(leverage, 0.99)))


def _normal_scores(values: Floats) -> Floats:
    """Each column's ranks, as quantiles of the normal distribution. Ties share their mean rank."""
    ranks = np.empty(values.shape)
    for place, column in enumerate(values.T.astype(np.float32)):
        _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
        ranks[:, place] = (np.cumsum(counts) - (counts - 1) / 2)[level]
    return np.asarray(ndtri(ranks / (len(values) + 1)))


def largest_by_chance(scores: Floats) -> Floats:
    """(flips,): the largest statistic among all tests of `scores` (patients, tests), where none differs.

    Each draw turns the signs of a random half of the patients, in all tests alike. That keeps the
    correlation between measures, so measures that say the same thing count as one try.
    """
    signs = np.random.default_rng([0, 0, 8]).choice([-1.0, 1.0], (FLIPS, len(scores)))
    return np.asarray(np.abs(signs @ scores).max(axis=1, initial=0))


def adjusted_p(found: Contrast, by_chance: Floats) -> Floats:
    """For each measure, how often chance alone gives so large a statistic in any test.

    It is 1 where the ranks go against the means, since the difference shown would have the wrong sign.
    """
    as_large = by_chance[:, None] >= found.statistic * np.sign(found.difference) - 1e-5
    return np.where(np.isnan(found.difference), np.nan, (1 + as_large.sum(axis=0)) / (1 + len(by_chance)))
