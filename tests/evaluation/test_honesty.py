"""Stage 5 finds what was planted, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest

from tests.evaluation.cohorts import PHONES, by, make_cohort, make_group, with_covariates
from vcd_mandarin.evaluation.cross_validation import fit_rows
from vcd_mandarin.evaluation.descriptions import covariate_rows
from vcd_mandarin.evaluation.eligibility import reason_not_to_validate
from vcd_mandarin.evaluation.shuffles import shuffled_labels
from vcd_mandarin.methods import classifier
from vcd_mandarin.methods.registry import method_named
from vcd_mandarin.methods.views import views_of
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.settings import load_settings

pytestmark = pytest.mark.slow


def named(results):
    return {row["phoneme"] for row in results.phoneme_evidence() if row["named"] == "yes"}


def test_changing_a_test_folds_labels_leaves_its_predictions_unchanged():
    study, seen = make_cohort(planted=["a1"], classes=3)
    group = make_group(study, seen, num_seeds=1)
    tested = group.scores.fold[0] == 2
    changed = replace(study, labels=np.where(tested, (study.labels + 1) % 3, study.labels))
    before = group.validate().predictions
    after = make_group(changed, seen, group.scores.fold, num_seeds=1).validate().predictions
    assert {"majority", "best_phoneme", "mean_mfcc", "recommended", "demographics"} <= before.keys()
    for method, found in before.items():
        np.testing.assert_array_equal(after[method].classes[0, tested], found.classes[0, tested])
        if found.probabilities is not None:
            np.testing.assert_array_equal(
                after[method].probabilities[0, tested], found.probabilities[0, tested]
            )
            assert (after[method].probabilities[0, ~tested] != found.probabilities[0, ~tested]).any()


def test_no_inner_or_calibration_split_divides_a_patient(monkeypatch):
    study, seen = make_cohort(planted=["a1"], repeats=120)
    rows, splits, held_out = np.arange(len(study.labels)) < 200, [], classifier.Ridge.held_out

    def record(self, targets, projected, penalty, groups):
        splits.extend(left_out for same_size in groups for left_out in same_size)
        return held_out(self, targets, projected, penalty, groups)

    monkeypatch.setattr(classifier.Ridge, "held_out", record)
    fit_rows(views_of(method_named("recommended"), seen, PHONES), study, rows)
    assert len(splits) > 1000
    for left_out in splits:
        assert sorted(left_out) == np.flatnonzero(study.speakers == study.speakers[left_out[0]]).tolist()


def test_repeat_visits_do_not_make_a_model_confident_about_noise():
    study, seen = make_cohort(repeats=120)
    found = make_group(study, seen, num_seeds=1).validate().predictions["recommended"]
    assert found.probabilities.max(axis=2).mean() < 0.62


def test_an_effect_in_a_few_phonemes_is_significant_and_names_them():
    results = make_group(*make_cohort(planted=["a2", "u3"], effect=3)).validate()
    rows = by("method", results.validated())
    assert rows["recommended"]["p_value"] <= 0.01
    assert rows["best_phoneme"]["p_value"] <= 0.01
    assert rows["recommended"]["gain_low"] > 0
    assert named(results) == {"a2", "u3"}
    evidence = by("phoneme", results.phoneme_evidence())
    assert evidence["a2"]["chosen_as_best"] + evidence["u3"]["chosen_as_best"] == pytest.approx(1)


def test_an_effect_in_every_phoneme_singles_out_none():
    results = make_group(*make_cohort(planted=PHONES, effect=1.5)).validate()
    assert by("method", results.validated())["recommended"]["p_value"] <= 0.01
    assert named(results) == set()


def test_labels_that_depend_on_sex_alone_are_not_credited_to_the_voice():
    results = make_group(*make_cohort(labels_from_sex=True)).validate()
    rows = by("method", results.validated())
    assert rows["recommended"]["uar_low"] > 0.5
    assert rows["recommended"]["p_value"] > 0.05
    assert rows["recommended"]["matched_uar_low"] < 0.5
    assert rows["demographics"]["voice_lead_low"] <= 0
    assert named(results) == set()


def test_a_site_that_gives_the_class_away_does_as_well_as_the_voice():
    study, seen = make_cohort(planted=["a1"])
    sites = np.array(["north", "south"])[study.labels]
    years = np.random.default_rng(0).integers(1990, 2020, len(sites)).astype(str)
    results = make_group(study, with_covariates(study, seen, site=sites, year=years), num_seeds=1).validate()
    rows = by("method", results.validated())
    assert rows["covariate:site"]["uar"] == pytest.approx(1)
    assert rows["covariate:site"]["voice_lead_low"] <= 0 < rows["covariate:year"]["voice_lead_low"]
    assert list(covariate_rows(study, sites)) == [
        {"level": "value", "value": "north", "patients_a": 60, "patients_b": 0},
        {"level": "value", "value": "south", "patients_a": 0, "patients_b": 60},
    ]
    assert len(list(covariate_rows(study, years))) == 4


def test_numbered_sites_give_the_class_away_as_named_ones_do():
    study, seen = make_cohort(repeats=0)
    group = make_group(
        study, with_covariates(study, seen, site=(np.arange(120) % 20).astype(str)), num_seeds=1
    )
    assert by("method", group.validate().validated())["covariate:site"]["uar"] > 0.95


def test_a_real_effect_is_found_when_only_one_class_is_followed_up():
    study, seen = make_cohort(planted=PHONES, repeats=120)
    rows = (study.visit == 1) | (study.labels == 1)
    results = make_group(study.take(rows), seen.take(rows), num_seeds=1).validate()
    tested = by("statistic", results.chance())["recommended"]
    assert (tested["recordings"], tested["p_value"]) == (120, 0.005)


def test_patients_without_the_best_phoneme_get_the_whole_recordings_prediction():
    study, seen = make_cohort(planted=["i1"], effect=6)
    results = make_group(study, seen, num_seeds=1).validate()
    lacking = study.features.counts[:, PHONES.index("i1")] == 0
    best, whole = (results.predictions[method].classes[0] for method in ("best_phoneme", "mean_mfcc"))
    np.testing.assert_array_equal(best[lacking], whole[lacking])
    row = by("method", results.validated())["best_phoneme"]
    assert row["share_with_phoneme"] == pytest.approx(1 - lacking.mean(), abs=0.02)
    assert row["uar_with_phoneme"] > 0.95 > row["mean_mfcc_uar_with_phoneme"]


def test_shuffles_swap_whole_histories_within_sex_decade_and_number_of_visits():
    study, _ = make_cohort(classes=3)
    study = replace(study, labels=np.where(study.visit == 2, (study.labels + 1) % 3, study.labels))
    labels = shuffled_labels(study, 20)

    def histories(column):
        rows = [np.flatnonzero(study.speakers == speaker) for speaker in np.unique(study.speakers)]
        return sorted((study.sex[own[0]], study.age[own[0]] // 10, *column[own]) for own in rows)

    np.testing.assert_array_equal(labels[:, 0], study.labels)
    assert len({column.tobytes() for column in labels.T}) == 21
    assert all(histories(column) == histories(study.labels) for column in labels.T)


def test_a_group_with_a_tiny_class_is_not_validated():
    study, _ = make_cohort(classes=3, repeats=0)
    protocol = load_settings(ProtocolSettings, None)
    assert reason_not_to_validate(study, protocol) == ""
    assert "c has 2 of the 5" in reason_not_to_validate(
        study.take((study.labels < 2) | (np.arange(120) < 6)), protocol
    )
