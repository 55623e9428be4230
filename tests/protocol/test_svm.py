from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.stock import stock_svm
from tests.protocol.made_up import DEFAULTS, make_task, overlapping_classes
from vcd_mandarin.protocol import linear, pairwise, svm
from vcd_mandarin.protocol.smo import smo_decisions
from vcd_mandarin.protocol.task import standardise

pytestmark = pytest.mark.slow

GRID = svm.candidates(DEFAULTS)
COSTS = np.array([0.1, 0.5, 1, 5])


def odd_task(kind, num_classes, num_train, seed):
    random = np.random.default_rng([seed, num_classes])
    labels = random.permutation(np.arange(num_train + 200) % num_classes)
    if kind == "balanced":
        labels = np.arange(len(labels)) % num_classes
    elif kind == "class missing from training":
        labels[:num_train] = 1 + labels[:num_train] % (num_classes - 1)
    elif kind == "class missing from an inner fold":
        labels[:num_train] = np.r_[0, 1 + labels[1:num_train] % (num_classes - 1)]
    x = overlapping_classes(random, labels)
    if kind == "duplicate rows":  # with the same label or another, and in the test rows too
        x[: num_train // 3] = x[-(num_train // 3) :] = x[num_train // 3 : 2 * (num_train // 3)]
    elif kind == "constant features":
        x[:, ::3] = -101.3
    elif kind == "only constant features":
        x[:] = 7.0
    return make_task(x, labels, num_train)


def assert_equals_grid_search(tasks, settings=DEFAULTS):
    same = []
    for task in tasks:
        accuracy, predicted = svm.search_and_predict(task, svm.candidates(settings))
        stock_accuracy, stock_predicted = stock_svm(task, settings)
        assert accuracy == pytest.approx(stock_accuracy, abs=1.1 / len(task.train))
        same.extend(predicted == stock_predicted)
    assert np.mean(same) >= 0.995


@pytest.mark.parametrize(
    ("kind", "class_counts"),
    [
        ("plain", (2, 4, 6)),
        ("balanced", (2, 3, 5)),
        ("duplicate rows", (2, 3, 6)),
        ("constant features", (2, 4, 5)),
        ("only constant features", (2, 3)),
        ("class missing from training", (3, 4, 6)),
        ("class missing from an inner fold", (3, 4, 6)),
    ],
)
def test_predictions_equal_gridsearchcv(kind, class_counts):
    assert_equals_grid_search(
        [odd_task(kind, count, size, 0) for count in class_counts for size in (30, 120)]
    )


def test_another_grid_keeps_scikit_learns_order():
    settings = replace(
        DEFAULTS, svm_c=(20.0, 0.01), svm_gamma=("scale", "1e-3"), svm_kernel=("rbf", "linear")
    )
    assert_equals_grid_search([odd_task("plain", 3, 40, seed) for seed in range(6)], settings)


def test_ties_go_to_the_first_setting():
    labels = np.arange(40) % 2
    x = overlapping_classes(np.random.default_rng(0), labels, effect=5)
    assert svm._search(make_task(x, labels, 30), GRID) == (1.0, svm.Candidate(0.1, None))


def test_libsvm_decides_a_race_that_is_too_close_to_call(monkeypatch):
    def slightly_wrong(*problem):
        return linear.linear_decisions(*problem) + 0.4

    settings = replace(DEFAULTS, svm_gamma=("scale",), svm_kernel=("linear",), svm_c=(0.01, 0.03, 0.1))
    tasks = [odd_task("plain", 2, 100, seed) for seed in range(8)]
    grid = svm.candidates(settings)
    expected = [svm._search(task, grid)[1] for task in tasks]
    monkeypatch.setattr(pairwise, "linear_decisions", slightly_wrong)
    assert [svm._search(task, grid)[1] for task in tasks] != expected
    monkeypatch.setattr(svm, "LINEAR_DOUBT", 0.5)
    assert [svm._search(task, grid)[1] for task in tasks] == expected


def two_classes(size):
    labels = np.r_[np.arange(size) >= size // 3, np.arange(30) % 2].astype(int)
    task = make_task(overlapping_classes(np.random.default_rng(size), labels), labels, size)
    return task, 1.0 - 2 * task.labels


@pytest.mark.parametrize("gamma", [0.1, 0.01])
@pytest.mark.parametrize("size", [7, 150])
def test_smo_gives_libsvms_decision_values(size, gamma):
    task, signs = two_classes(size)
    kernel = rbf_kernel(np.r_[task.train, task.test], gamma=gamma).astype(np.float32)
    ours = smo_decisions(kernel, np.arange(size), signs, size + np.arange(30), COSTS, 10**6)
    for cost, decisions in zip(COSTS, ours, strict=True):
        model = SVC(C=cost, gamma=gamma, shrinking=False).fit(task.train, task.labels)
        assert decisions == pytest.approx(-model.decision_function(task.test), abs=1e-5)


@pytest.mark.parametrize("size", [7, 150])
def test_the_interior_point_solver_finds_the_optimum_that_libsvm_approaches(size):
    task, signs = two_classes(size)
    costs = np.array([1e-4, 0.1, 1])
    for cost, decisions in zip(
        costs, linear.linear_decisions(task.train, signs, task.test, costs), strict=True
    ):
        model = SVC(C=cost, kernel="linear", tol=1e-7).fit(task.train, task.labels)
        assert decisions == pytest.approx(-model.decision_function(task.test), abs=1e-3)


def test_a_solver_that_does_not_converge_gives_no_answer_and_libsvm_takes_over(monkeypatch):
    monkeypatch.setattr(linear, "MAX_STEPS", 3)
    monkeypatch.setattr(pairwise, "SMO_LINEAR_STEPS", 3)
    monkeypatch.setattr(pairwise, "SMO_RBF_STEPS", 3)
    task, signs = two_classes(40)
    rows, kernel = np.arange(40), rbf_kernel(task.train).astype(np.float32)
    assert np.isnan(linear.linear_decisions(task.train, signs, task.test, COSTS)).all()
    assert np.isnan(smo_decisions(kernel, rows, signs, rows, COSTS, 3)).all()
    assert_equals_grid_search([odd_task("plain", 3, size, 0) for size in (40, 120)])


def test_one_class_in_training_is_predicted_without_a_search():
    labels = np.r_[np.full(10, 2), 0, 1]
    task = make_task(overlapping_classes(np.random.default_rng(0), labels), labels, 10)
    accuracy, predicted = svm.search_and_predict(task, GRID)
    assert np.isnan(accuracy)
    assert predicted.tolist() == [2, 2]


def test_an_inner_fold_that_trains_on_one_class_predicts_it():
    labels = np.r_[np.zeros(9, dtype=int), 1, 0]
    task = make_task(overlapping_classes(np.random.default_rng(0), labels, effect=5), labels, 10)
    assert svm.search_and_predict(task, GRID)[0] == pytest.approx(0.9)


def test_scaling_is_standardscalers_on_the_training_rows():
    x = np.random.default_rng(0).normal(5, 3, size=(30, 4))
    x[:20, 1] = 0.1
    scaler = StandardScaler().fit(x[:20])
    assert np.concatenate(standardise(x[:20], x[20:])) == pytest.approx(scaler.transform(x), abs=1e-12)
