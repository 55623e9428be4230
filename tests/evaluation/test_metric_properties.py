"""What must hold for the scores of any predictions, tried on seeded random ones."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import precision_score, roc_auc_score

from vcd_mandarin.evaluation import metrics
from vcd_mandarin.evaluation.predictive_values import predictive_columns, predictive_rows, predictive_values

NAMES = tuple("abcdef")
each_seed = pytest.mark.parametrize("seed", range(12))


def draw(seed, patients=None):
    """Labels, speakers and probabilities (seeds, recordings, classes) with ties, from useless to perfect."""
    random = np.random.default_rng(seed)
    classes, patients = 2 + seed % 4, patients or int(random.integers(20, 80))
    patient = np.r_[np.arange(patients), random.integers(patients, size=patients // 2)]
    diagnoses = random.choice(classes, patients, p=random.dirichlet(np.full(classes, 5)))
    diagnoses[: 2 * classes] = np.arange(2 * classes) % classes
    labels = diagnoses[patient]
    odds = random.integers(1, 6, (patients, classes))[patient] + [0, 2, 9][seed % 3] * np.eye(classes)[labels]
    odds = odds + random.integers(0, 2, (2, *odds.shape)) + 1e-3 * np.arange(classes)
    return labels, patient.astype(str), odds / odds.sum(axis=2, keepdims=True)


def describe(labels, speakers, probabilities, names=NAMES):
    truth = metrics.make_truth(labels, speakers)
    return metrics.describe(truth, probabilities.argmax(axis=2), probabilities, names, truth)


@each_seed
def test_every_interval_holds_its_value_has_some_width_and_stays_within_0_and_1(seed):
    labels, speakers, probabilities = draw(seed)
    truth = metrics.make_truth(labels, speakers)
    rows = [describe(labels, speakers, probabilities)]
    rows += predictive_rows(truth, probabilities.argmax(axis=2), NAMES, [0.01, 0.5])
    for row in rows:
        for name in (column.removesuffix("_low") for column in row if column.endswith("_low")):
            low, value, high = row[f"{name}_low"], row[name], row[f"{name}_high"]
            assert 0 <= low <= value + 1e-12 and value - 1e-12 <= high <= 1 and low < high, name


@each_seed
def test_the_order_of_recordings_and_the_numbering_of_classes_change_nothing(seed):
    labels, speakers, probabilities = draw(seed)
    random = np.random.default_rng(seed)
    rows, order = random.permutation(len(labels)), random.permutation(probabilities.shape[2])
    names = tuple(NAMES[label] for label in order)
    moved = describe(
        np.argsort(order)[labels][rows], speakers[rows], probabilities[:, rows][..., order], names
    )
    assert moved == pytest.approx(describe(labels, speakers, probabilities))


@each_seed
def test_copies_of_a_patients_recordings_and_of_the_seeds_add_no_certainty(seed):
    labels, speakers, probabilities = draw(seed)
    rows = np.r_[np.arange(len(labels)), np.tile(np.flatnonzero(speakers == "0"), 30)]
    copied = describe(labels[rows], speakers[rows], np.tile(probabilities[:, rows], (3, 1, 1)))
    assert copied == pytest.approx(describe(labels, speakers, probabilities))


@each_seed
def test_the_auc_is_scikit_learns_and_reversed_scores_give_the_rest(seed):
    labels, speakers, probabilities = draw(seed)
    truth = metrics.make_truth(labels, speakers)
    areas = [
        roc_auc_score(labels == label, each[:, label], sample_weight=truth.weights)
        for each in probabilities
        for label in truth.classes
    ]
    found, reverse = metrics.auc(truth, probabilities), metrics.auc(truth, -probabilities)
    assert found.value == pytest.approx(np.mean(areas))
    assert (1 - reverse.high, 1 - reverse.low) == pytest.approx((found.low, found.high))


def test_the_aucs_standard_error_is_delongs():
    random = np.random.default_rng(0)
    labels = np.arange(90) % 3 // 2
    scores = (labels + random.normal(size=90)).round(1)
    wins = np.sign(scores[labels == 1, None] - scores[labels == 0]) / 2 + 0.5
    delong = np.sqrt(wins.mean(axis=1).var(ddof=1) / 30 + wins.mean(axis=0).var(ddof=1) / 60)
    truth = metrics.make_truth(labels, np.arange(90).astype(str), widening=1)
    assert metrics.auc(truth, np.stack([-scores, scores], axis=1)[None]).error == pytest.approx(delong)


def test_with_repeat_visits_and_three_classes_it_is_that_of_resampling_patients():
    labels, speakers, probabilities = draw(1, patients=150)
    truth = metrics.make_truth(labels, speakers, widening=1)
    draws = np.random.default_rng(1).multinomial(150, np.full(150, 1 / 150), size=400)
    areas = [
        metrics.auc(truth.reweighted(truth.weights * n[truth.patients]), probabilities).value for n in draws
    ]
    assert metrics.auc(truth, probabilities).error == pytest.approx(np.std(areas), rel=0.1)


@pytest.mark.parametrize("right", [0, 13, 35, 40])
def test_sensitivity_and_specificity_have_about_wilsons_interval(right):
    labels = np.repeat([0, 1], 40)
    predicted = np.where(np.tile(np.arange(40), 2) < right, labels, 1 - labels)
    truth = metrics.make_truth(labels, np.arange(80).astype(str), widening=1)
    for found in metrics.sensitivity_and_specificity(truth, predicted[None], 1):
        wilson = binomtest(right, 40).proportion_ci(method="wilson")
        assert (found.low, found.high) == pytest.approx(tuple(wilson), abs=0.003)


def test_a_class_of_one_patient_has_a_rate_and_no_interval():
    row = describe(np.array([0, 0, 0, 1]), np.arange(4).astype(str), np.eye(2)[[[0, 0, 1, 1]]])
    assert (row["sensitivity_b"], row["auc"]) == pytest.approx((1, 5 / 6))
    assert np.isnan([row["sensitivity_b_low"], row["auc_low"], row["patients_for_5_points"]]).all()
    assert 0 < row["sensitivity_a_low"] < 2 / 3


@each_seed
def test_the_number_of_patients_asked_for_gives_five_points(seed):
    random = np.random.default_rng(seed)
    labels, hits = np.arange(60) % 3 // 2, random.random(60) < random.uniform(0.5, 0.9)
    truth = metrics.make_truth(labels, np.arange(60).astype(str))
    needed = metrics.patients_needed(truth, metrics.uar(truth, hits * 1.0))
    rows = np.arange(needed) % 60
    found = metrics.uar(metrics.make_truth(labels[rows], np.arange(needed).astype(str)), hits[rows] * 1.0)
    assert (found.high - found.low) / 2 == pytest.approx(0.05, abs=0.003)


@each_seed
def test_predictive_values_at_the_studys_prevalence_are_scikit_learns_precision(seed):
    labels, speakers, probabilities = draw(seed)
    truth, predicted = metrics.make_truth(labels, speakers), probabilities[0].argmax(axis=1)
    for label, row in enumerate(predictive_rows(truth, predicted[None], NAMES, [])):
        own, said = labels == label, predicted == label
        assert row["ppv"] == pytest.approx(precision_score(own, said, sample_weight=truth.weights))
        assert row["npv"] == pytest.approx(precision_score(~own, ~said, sample_weight=truth.weights))


def test_a_good_test_for_a_rare_class_is_mostly_wrong_and_abstentions_are_no_answers():
    labels = np.repeat([1, 0], 100)
    predicted = np.repeat([1, 0, 1, 0, -1], [90, 10, 10, 60, 30])
    ppv, npv = predictive_values(
        metrics.make_truth(labels, np.arange(200).astype(str)), predicted[None], 1, 0.01
    )
    assert ppv.value == pytest.approx(0.009 / (0.009 + 0.099))
    assert npv.value == pytest.approx(0.594 / (0.594 + 0.001))


def test_an_external_cohorts_own_class_mix_does_not_move_its_predictive_values():
    labels = np.repeat([0, 1, 2], [10, 10, 80])
    predicted = np.where(labels == 2, 2, 0)[None]
    truth, shares = metrics.make_truth(labels, np.arange(100).astype(str)), np.array([0.2, 0.6, 0.2])
    assert predictive_columns(truth, predicted, "abc", shares)["ppv_a"] == pytest.approx(0.2 / (0.2 + 0.6))
    assert predictive_columns(truth.reweighted(1.0 * (labels != 1)), predicted, "abc", shares) == {}


def test_an_answer_that_is_never_given_has_no_predictive_value():
    truth = metrics.make_truth(np.arange(20) % 2, np.arange(20).astype(str))
    ppv, npv = predictive_values(truth, np.zeros((1, 20), dtype=int), 1, 0.2)
    assert np.isnan(ppv.value) and npv.value == pytest.approx(0.8)
