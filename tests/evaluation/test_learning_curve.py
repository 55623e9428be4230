from dataclasses import replace

import numpy as np
import pytest

from tests.evaluation.cohorts import PHONES, make_cohort, make_group
from vcd_mandarin.evaluation.learning_curve import LearningCurve, fewer_patients


@pytest.fixture(scope="module")
def group():
    return make_group(*make_cohort(planted=PHONES[:2], effect=1.5), num_seeds=1)


def test_more_patients_score_higher_and_the_curve_ends_at_the_validated_score(group):
    results, curve = group.validate(), LearningCurve(group)
    rows = list(curve.rows([curve.pieces()["curve.0"]()], results.predictions["recommended"].classes))
    assert [row["training_patients"] for row in rows] == [12, 24, 48, 72, 96]
    assert rows[0]["uar"] + 0.1 < rows[-1]["uar"]
    assert rows[-1]["uar"] == next(
        row["uar"] for row in results.validated() if row["method"] == "recommended"
    )


def test_a_test_folds_diagnoses_do_not_move_its_predictions(group):
    test = group.scores.fold[0] == 0
    study = replace(group.study, labels=np.where(test, 1 - group.study.labels, group.study.labels))
    before, after = (
        LearningCurve(each).pieces()["curve.0"]()["classes"] for each in (group, replace(group, study=study))
    )
    np.testing.assert_array_equal(before[:, test], after[:, test])
    assert (before != after).any()


def test_smaller_shares_are_whole_patients_within_the_larger_in_the_same_class_mix(group):
    study, train = group.study, group.scores.fold[0] != 0
    small, large = (fewer_patients(study, train, share, 0) for share in (0.25, 0.5))
    assert (small <= large).all() and (large <= train).all()
    assert set(study.speakers[small]).isdisjoint(study.speakers[~small])
    assert [len(set(study.speakers[small & (study.labels == label)])) for label in (0, 1)] == [12, 12]


def test_no_share_leaves_a_class_under_three_patients():
    assert LearningCurve(make_group(*make_cohort(patients=20, repeats=0), num_seeds=1)).shares == [0.5, 0.75]
