import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge as SklearnRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer, scale

from tests.evaluation.cohorts import PHONES, make_cohort
from vcd_mandarin.methods.classifier import Trainer
from vcd_mandarin.methods.registry import method_named
from vcd_mandarin.methods.ridge import Ridge, group_rows
from vcd_mandarin.methods.views import View, features_of, views_of


def reference(kernel, x, targets, train, test):
    """scikit-learn's prediction, less the training mean."""
    centred = targets[train] - targets[train].mean(axis=0)
    if kernel == "linear":
        return SklearnRidge(alpha=0.7).fit(x[train], centred).predict(x[test])
    gram = rbf_kernel(x, gamma=0.5)
    centre = KernelCenterer().fit(gram[train][:, train])
    model = KernelRidge(alpha=0.7, kernel="precomputed").fit(centre.transform(gram[train][:, train]), centred)
    return model.predict(centre.transform(gram[test][:, train]))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_closed_forms_equal_refitting_with_scikit_learn(kernel):
    random = np.random.default_rng(0)
    features, targets = random.normal(3, 2, size=(40, 6)), scale(random.normal(size=(40, 2)))
    patients, x = random.integers(25, size=40), scale(features) / np.sqrt(6)
    ridge = Ridge(features, kernel, np.ones(6))
    projected, everyone = ridge.project(targets), np.ones(40, dtype=bool)

    fitted = ridge.basis.expand(features) @ ridge.coefficients(projected, np.array([0.7, 0.7]))
    np.testing.assert_allclose(fitted, reference(kernel, x, targets, everyone, everyone), atol=1e-8)
    held_out = ridge.held_out(targets, projected, 0.7, group_rows(patients))
    for own in (patients == patient for patient in set(patients)):
        np.testing.assert_allclose(held_out[own], reference(kernel, x, targets, ~own, own), atol=1e-8)


@pytest.mark.parametrize(("rows", "columns"), [(30, 100), (60, 4)])
def test_leaving_out_large_groups_equals_refitting_however_many_the_columns(rows, columns):
    random = np.random.default_rng(0)
    features, targets = random.normal(size=(rows, columns)), scale(random.normal(size=(rows, 2)))
    ridge, fold = Ridge(features, "linear", np.ones(columns)), np.arange(rows) % 3
    held_out = ridge.held_out(targets, ridge.project(targets), 0.7, group_rows(fold))
    expected = reference("linear", scale(features) / np.sqrt(columns), targets, fold != 0, fold == 0)
    np.testing.assert_allclose(held_out[fold == 0], expected, atol=1e-8)


def test_the_kernel_of_a_large_cohort_is_close_to_the_exact_one():
    random = np.random.default_rng(0)
    features = random.normal(size=(900, 6))
    targets, everyone = scale(features[:, :1] ** 2 + features[:, 1:2]), np.ones(900, dtype=bool)
    ridge = Ridge(features, "rbf", np.ones(6))
    assert len(ridge.basis.anchors) < 100
    fitted = ridge.basis.expand(features) @ ridge.coefficients(ridge.project(targets), np.array([0.7]))
    exact = reference("rbf", scale(features) / np.sqrt(6), targets, everyone, everyone)
    assert np.std(fitted - exact) < 0.1 * np.std(exact)


def test_moving_a_case_along_a_nuisance_direction_changes_no_score():
    random = np.random.default_rng(0)
    features, nuisance = random.normal(size=(50, 20)) * np.arange(1, 21), random.normal(size=(3, 20))
    targets = scale(features @ nuisance[:1].T + random.normal(size=(50, 1)))

    def change(ignored):
        ridge = Ridge(features, "linear", np.ones(20), ignored)
        coefficients = ridge.coefficients(ridge.project(targets), np.array([0.7]))
        moved = ridge.basis.expand(features + 0.3 * nuisance.sum(axis=0)) - ridge.basis.expand(features)
        return np.abs(moved @ coefficients).max()

    assert change(nuisance) < 1e-9 < 1e-3 < change(None)


def fit_classifier(views, labels, patients, num_classes):
    return Trainer(labels, patients, np.ones(len(labels), dtype=bool), num_classes).fit(views)


def gaussian_view(random, labels):
    return View("x", (2.0 * labels + random.normal(size=len(labels)))[:, None], np.ones(1), "linear", (1.0,))


def test_probabilities_are_those_of_equally_common_classes_when_training_is_lopsided():
    random = np.random.default_rng(0)
    labels = (np.arange(4000) < 400).astype(int)
    model = fit_classifier([gaussian_view(random, labels)], labels[:, None], np.arange(4000), 2)
    points = np.array([0.0, 1.0, 2.0])
    found = model.probabilities({"x": points[:, None]})[:, 0, 1]
    np.testing.assert_allclose(found, 1 / (1 + np.exp(2 - 2 * points)), atol=0.04)


def test_a_class_that_was_not_seen_is_never_predicted():
    labels = np.arange(30) % 2 * 2
    view = gaussian_view(np.random.default_rng(0), labels)
    found = fit_classifier([view], labels[:, None], np.arange(30), 3).probabilities(features_of([view]))[:, 0]
    assert (found[:, 1] == 0).all()
    np.testing.assert_allclose(found.sum(axis=1), 1)


def test_label_sets_fitted_together_equal_those_fitted_alone():
    study, seen = make_cohort(planted=["a1", "i2"], repeats=0)
    views, patients = views_of(method_named("recommended"), seen, PHONES), np.arange(120)
    labels = np.stack([study.labels, np.random.default_rng(0).permutation(study.labels)], axis=1)
    together = fit_classifier(views, labels, patients, 2).probabilities(features_of(views))
    for column in range(2):
        alone = fit_classifier(views, labels[:, [column]], patients, 2).probabilities(features_of(views))
        np.testing.assert_allclose(together[:, column], alone[:, 0], atol=1e-9)
