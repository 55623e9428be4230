import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score, recall_score, roc_auc_score

from vcd_mandarin.evaluation import metrics
from vcd_mandarin.evaluation.matching import matched


@pytest.fixture
def scored():
    random = np.random.default_rng(0)
    speakers = random.integers(150, size=250)
    labels = random.choice(3, size=150, p=[0.6, 0.3, 0.1])[speakers]
    probabilities = random.dirichlet(np.ones(3), size=250).round(1) + 0.3 * np.eye(3)[labels]
    truth = metrics.make_truth(labels, speakers.astype(str), widening=1)
    return truth, probabilities / probabilities.sum(axis=1, keepdims=True)


def test_scores_equal_scikit_learns_with_one_unit_of_weight_per_patient(scored):
    truth, probabilities = scored
    predicted, weights = probabilities.argmax(axis=1), {"sample_weight": truth.weights}
    row = metrics.describe(truth, predicted[None], probabilities[None], ("a", "b", "c"), truth)
    assert truth.weights.sum() == pytest.approx(len(set(truth.patients)))
    assert row["uar"] == pytest.approx(balanced_accuracy_score(truth.labels, predicted, **weights))
    assert row["auc"] == pytest.approx(
        roc_auc_score(truth.labels, probabilities, multi_class="ovr", **weights)
    )
    assert row["sensitivity_b"] == pytest.approx(recall_score(truth.labels == 1, predicted == 1, **weights))
    assert row["specificity_b"] == pytest.approx(recall_score(truth.labels != 1, predicted != 1, **weights))


def test_the_standard_error_is_that_of_resampling_patients(scored):
    truth, probabilities = scored
    hits = metrics.hit_rate(truth, probabilities.argmax(axis=1)[None])
    count = truth.patients.max() + 1
    draws = np.random.default_rng(1).multinomial(count, np.full(count, 1 / count), size=2000)
    resampled = [
        truth.reweighted(truth.weights * draw[truth.patients]).balanced_weights() @ hits for draw in draws
    ]
    assert metrics.uar(truth, hits).error == pytest.approx(np.std(resampled), rel=0.08)


def test_a_perfect_score_still_has_wilsons_interval():
    truth = metrics.make_truth(np.arange(20) % 2, np.arange(20).astype(str), widening=1)
    found = metrics.uar(truth, np.ones(20))
    assert (found.low, found.high) == pytest.approx(tuple(binomtest(20, 20).proportion_ci(method="wilson")))


def test_one_miss_in_ten_seeds_does_not_narrow_the_interval():
    truth = metrics.make_truth(np.arange(48) % 3, np.arange(48).astype(str))
    perfect, nearly = metrics.uar(truth, np.ones(48)), metrics.uar(truth, np.r_[0.9, np.ones(47)])
    assert nearly.low == pytest.approx(perfect.low, abs=0.01)


def test_guessing_from_sex_and_age_scores_chance_once_matched():
    random = np.random.default_rng(0)
    sex, age = random.choice(["m", "f"], size=400), random.uniform(20, 70, size=400)
    guess = ((sex == "m") & (age >= 40)).astype(int)
    truth = metrics.make_truth(guess ^ (random.random(400) < 0.2), np.arange(400).astype(str))
    hits, balanced = metrics.hit_rate(truth, guess[None]), matched(truth, sex, age)
    assert metrics.uar(truth, hits).value > 0.7
    assert metrics.uar(balanced, hits).value == pytest.approx(0.5)
    assert metrics.effective_patients(balanced) < metrics.effective_patients(truth) <= 400


def test_nothing_is_matched_without_sex_or_age(scored):
    truth, _ = scored
    assert np.isnan(metrics.uar(matched(truth, np.full(250, ""), np.full(250, np.nan)), np.ones(250)).value)


def test_calibration_error_is_the_gap_between_confidence_and_hit_rate():
    labels = np.arange(100) % 2
    said = np.where(np.arange(100) < 60, labels, 1 - labels)
    truth, probabilities = (
        metrics.make_truth(labels, np.arange(100).astype(str)),
        0.05 + 0.9 * np.eye(2)[said],
    )
    row = metrics.describe(truth, said[None], probabilities[None], ("a", "b"), truth)
    assert row["calibration_error"] == pytest.approx(0.95 - 0.6)
    assert row["brier"] == pytest.approx(2 * (0.6 * 0.05**2 + 0.4 * 0.95**2))
