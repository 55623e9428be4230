from dataclasses import replace

import numpy as np
import pytest

from tests.protocol.made_up import DEFAULTS, PLANTED, QUICK, make_study
from vcd_mandarin.protocol.plan import outer_folds, ranked_phonemes, share_out
from vcd_mandarin.protocol.scores import GroupScores
from vcd_mandarin.protocol.summary import accuracy_rows
from vcd_mandarin.protocol.sweep import cells, sweep_group


def test_only_the_planted_phoneme_beats_chance():
    study = make_study(np.arange(90) % 3)
    scores = sweep_group(study, QUICK)
    assert scores.phonemes == ("<all>", "a1", "b", "zh")
    for predicted in (scores.svm, scores.nn):
        accuracy = (predicted == study.labels).mean(axis=(1, 2))
        assert accuracy[2] > 0.95
        assert np.delete(accuracy, 2).max() < 0.5


def test_a_fold_is_predicted_without_its_labels_and_searched_without_its_rows():
    study = make_study(np.arange(45) % 3)
    folds = outer_folds(study, QUICK)[:1]
    tested = folds[0] == 0
    before = sweep_group(study, QUICK, folds)

    relabelled = sweep_group(replace(study, labels=np.where(tested, 0, study.labels)), QUICK, folds)
    assert (relabelled.svm == before.svm)[..., tested].all()
    assert (relabelled.nn == before.nn)[..., tested].all()

    study.features.counts[tested] = 0
    study.features.whole[tested] += 50
    emptied = sweep_group(study, QUICK, folds)
    assert (emptied.inner_accuracy == before.inner_accuracy)[..., 0].all()


def test_no_patient_is_on_both_sides_of_an_outer_or_inner_split():
    speakers = np.repeat(np.arange(30), 3)
    study = make_study(speakers % 3, speakers)
    study.features.whole[:, 0] = speakers
    for cell in cells(study, "<all>", QUICK, outer_folds(study, QUICK)):
        trained, tested = cell.task.train[:, 0], cell.task.test[:, 0]
        assert not set(trained) & set(tested)
        assert len(set(zip(trained, cell.task.inner_fold, strict=True))) == len(set(trained)) == 24


def test_a_phoneme_needs_more_than_forty_patients_however_many_recordings():
    study = make_study(np.arange(100) // 2 % 3, np.arange(100) // 2)
    study.features.counts[80:, 1] = study.features.counts[81:, 2] = 0
    assert ranked_phonemes(study, DEFAULTS) == ["<all>", "b", "zh"]


def test_recordings_without_the_phoneme_are_neither_trained_on_nor_predicted():
    study = make_study(np.arange(45) % 3)
    lacking = study.labels == 0
    study.features.counts[lacking, PLANTED] = 0
    study.features.pooled[lacking, PLANTED] = np.nan
    scores = sweep_group(study, replace(QUICK, nn_epochs=50))
    for predicted in (scores.svm[2], scores.nn[2]):
        assert (predicted == np.where(lacking, -1, study.labels)).all()


@pytest.mark.parametrize("patients", [1, 2, 3])
def test_a_phoneme_of_very_few_patients_still_gets_a_row(patients):
    study = make_study(np.arange(15) % 3)
    study.features.counts[patients:, 1] = 0
    scores = sweep_group(study, replace(QUICK, min_patients=0))
    row = accuracy_rows("all", study, scores, None)[1]
    assert row["patients"] == patients
    assert np.isnan(row["accuracy_mean"]) if patients == 1 else row["accuracy_mean"] == 0


def test_more_seeds_leave_the_first_ones_svm_results_alone():
    study = make_study(np.arange(30) % 3)
    one, two = (sweep_group(study, replace(QUICK, num_seeds=k), classifiers=("svm",)) for k in (1, 2))
    assert (one.svm[:, 0] == two.svm[:, 0]).all()
    assert (two.svm[:, 0] != two.svm[:, 1]).any()
    assert (two.nn == -1).all()


def test_a_row_averages_the_folds_that_have_test_recordings():
    study = make_study([0, 0, 0, 1, 1, 2], speakers=[0, 0, 1, 2, 3, 4])
    study.features.counts[5, PLANTED] = 0
    predicted = np.array([[[0, 1, 0, 1, 0, -1]]])
    scores = GroupScores(("b",), np.array([[0, 0, 2, 2, 0, 1]]), np.zeros((1, 1, 3)), predicted, predicted)
    assert accuracy_rows("all", study, scores, {"b"})[0] == {
        "group": "all",
        "classifier": "svm",
        "phoneme": "b",
        "patients": 4,
        "accuracy_mean": pytest.approx((1 / 3 + 1) / 2),
        "accuracy_sd": pytest.approx(1 / 3),
        "recordings": 5,
        "uar": pytest.approx((1.5 / 2 + 1 / 2) / 2),
        "majority_accuracy": 3 / 5,
        "patients_atrophy": 2,
        "patients_lesion": 2,
        "patients_vocal palsy": 0,
        "in_script": "yes",
        "stands_for": "b",
    }


def test_jobs_get_equal_shares_of_unequal_work():
    sizes = np.random.default_rng(0).integers(41, 346, size=357)
    load = np.bincount(share_out(sizes.tolist(), 8), weights=sizes)
    assert len(load) == 8
    assert load.max() < 1.03 * load.mean()


@pytest.mark.parametrize(
    "change", [{"num_folds": 1}, {"svm_c": (0.0,)}, {"svm_gamma": ("auto",)}, {"svm_kernel": ("poly",)}]
)
def test_an_impossible_setting_is_named(change):
    with pytest.raises(ValueError, match="--" + next(iter(change)).replace("_", "-")):
        replace(DEFAULTS, **change)
