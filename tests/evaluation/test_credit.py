"""The voice is credited only if it beats chance with each rival held equal."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import kruskal, mstats

from tests.evaluation.cohorts import PHONES, by, make_cohort, make_group, with_covariates
from vcd_mandarin.dataset.observations import observe
from vcd_mandarin.errors import UserError
from vcd_mandarin.evaluation.descriptions import background_rows, kruskal_wallis
from vcd_mandarin.evaluation.eligibility import check_tasks
from vcd_mandarin.evaluation.matching import matched
from vcd_mandarin.evaluation.metrics import make_truth
from vcd_mandarin.evaluation.settings import ValidateSettings
from vcd_mandarin.evaluation.shuffles import choose_design, shuffled_labels
from vcd_mandarin.settings import load_settings


def shifted(seen, block, amounts, columns=slice(0, 6)):
    """Adds each case's amount to some columns of a block."""
    values = seen.blocks[block].values.copy()
    values.T[columns] += amounts
    return replace(seen, blocks=seen.blocks | {block: replace(seen.blocks[block], values=values)})


def validate(study, seen):
    results = make_group(study, seen, num_seeds=1).validate()
    return results, {row["rival"]: row["outcome"] for row in results.rivals()}


def test_a_class_that_is_only_another_room_cannot_be_tested():
    study, seen = make_cohort(planted=["a1"], effect=5, repeats=0)
    results, outcomes = validate(study, shifted(seen, "background_speech", 4 * study.labels))
    assert by("method", results.validated())["recommended"]["p_value"] <= 0.01
    assert outcomes["background"] == "untestable"
    assert not results.credited
    assert {row["named"] for row in results.phoneme_evidence()} == {"no"}


def test_the_few_whose_room_the_background_misses_do_not_earn_a_vowel_credit():
    study, seen = make_cohort(planted=PHONES, effect=4, patients=200, repeats=0)
    seen = observe(seen.blocks, study.sex, study.age, np.full((200, 2), 3.0), {})  # both tasks
    as_measured = study.labels ^ (np.arange(200) % 40 < 2)
    results, outcomes = validate(study, shifted(seen, "background_speech", 4 * as_measured))
    assert by("rival", results.rivals())["background"]["matched_patients"] > 20
    assert (outcomes["background"], results.credited) == ("untestable", False)


@pytest.mark.parametrize(("effect", "outcome"), [(0, "not_shown"), (4, "beaten")])
def test_a_site_that_mostly_goes_with_the_class_is_held_equal(effect, outcome):
    study, seen = make_cohort(planted=PHONES, effect=effect, patients=200, repeats=0)
    site = study.labels ^ (np.arange(200) % 10 < 2)
    seen = with_covariates(study, shifted(seen, "profile", 4 * site, slice(9, 15)), site=site.astype(str))
    results, outcomes = validate(study, seen)
    assert by("method", results.validated())["recommended"]["uar_low"] > 0.5
    assert (outcomes["covariate:site"], outcomes["background"]) == (outcome, "at_chance")
    assert results.credited == (outcome == "beaten")


def test_a_year_that_parts_the_classes_within_one_bin_cannot_be_tested():
    study, seen = make_cohort(planted=PHONES, effect=4, patients=200, repeats=0)
    year = 1950 + 30 * study.labels + np.arange(200) // 7
    results, outcomes = validate(
        study, with_covariates(study, seen, year=year.astype(str), note=np.full(200, ""))
    )
    assert (outcomes["covariate:year"], outcomes["covariate:note"]) == ("untestable", "unknown")
    assert not results.credited


@pytest.mark.parametrize("column", ["sex", "age"])
def test_blank_cells_do_not_let_sex_or_age_pass_for_the_disorder(column):
    study, seen = make_cohort(patients=200, repeats=0)
    blank = np.arange(200) % 20 < 2
    if column == "age":
        study = replace(study, age=np.where(blank, np.nan, 25 + 40 * study.labels))
    else:
        study = replace(study, sex=np.where(blank, "", np.array(["f", "m"])[study.labels]))
    results, _ = validate(study, with_covariates(study, shifted(seen, "profile", 4 * study.labels)))
    row, test = (
        by("method", results.validated())["recommended"],
        by("statistic", results.chance())["recommended"],
    )
    assert row["uar"] > 0.9
    assert (row["p_value"], test["fixed_patients"], results.credited) == (1, 20, False)
    assert by("rival", results.rivals())["demographics"]["blank_patients"] == 20


def test_blank_patients_stay_fixed_and_unmatched_and_a_wholly_empty_column_is_ignored():
    study, _ = make_cohort(repeats=0)
    blank, truth = np.arange(120) < 30, make_truth(study.labels, study.speakers)
    partly = replace(study, age=np.where(blank, np.nan, study.age))
    moved = (shuffled_labels(partly, 30) != study.labels[:, None]).any(axis=1)
    np.testing.assert_array_equal(moved, ~blank)
    np.testing.assert_array_equal(matched(truth, partly.sex, partly.age).weights > 0, ~blank)

    wholly = replace(study, age=np.full(120, np.nan))
    assert (shuffled_labels(wholly, 30) != study.labels[:, None]).any(axis=1).all()
    assert (matched(truth, wholly.sex, wholly.age).weights > 0).all()


@pytest.mark.parametrize(("change", "credited"), [(0, False), (3, True)])
def test_before_and_after_is_shuffled_within_each_patient(change, credited):
    study, seen = make_cohort(patients=50, repeats=50)
    study = replace(study, labels=study.visit - 1)
    design = choose_design(study)
    assert (design.name, len(design.rows)) == ("within_patient", 100)
    assert (design.labels(study, 20).reshape(50, 2, -1).sum(axis=1) == 1).all()
    assert validate(study, shifted(seen, "profile", change * study.labels))[0].credited == credited


def test_a_task_that_one_class_mostly_lacks_does_not_pass_for_the_voice():
    study, seen = make_cohort(repeats=0)
    has_vowel = (study.labels == 1) ^ (np.arange(120) % 10 < 2)
    seconds = np.stack([np.full(120, 20), np.where(has_vowel, 3, np.nan)], axis=1)
    seen = shifted(seen, "profile", 4 * has_vowel, slice(9, 15))
    results, outcomes = validate(study, observe(seen.blocks, study.sex, study.age, seconds, {}))
    assert by("method", results.validated())["recommended"]["uar_low"] > 0.5
    assert outcomes["duration"] == "not_shown"
    assert not results.credited


@pytest.mark.parametrize(("method", "task"), [("mean_mfcc", "vowel"), ("recommended_speech", "speech")])
def test_a_primary_method_that_the_tasks_do_not_allow_is_refused(method, task):
    study, settings = make_cohort(repeats=0)[0], load_settings(ValidateSettings, None)
    cases = [[{"task": task}]] * 120
    check_tasks(study, cases, settings)
    with pytest.raises(UserError, match=f"{method} needs recordings of"):
        check_tasks(study, cases, replace(settings, primary_method=method))


def test_the_background_is_described_by_class_and_its_differences_are_marked():
    study, seen = make_cohort(repeats=0)
    seen = shifted(seen, "background_speech", 10 * study.labels, slice(0, 1))
    rows = list(background_rows(study, seen, 0.05))
    assert {row["measure"] for row in rows if row["differs"] == "yes"} == {"noise_db"}
    noise = seen.blocks["background_speech"].values[:, 0]
    medians = [float(mstats.hdmedian(noise[c::2])) for c in (0, 1)]
    assert [row["median"] for row in rows[:2]] == pytest.approx(medians, rel=1e-3)

    tied = seen.blocks["background_speech"].values[:, 1].round()
    assert kruskal_wallis(study.labels, tied) == pytest.approx(kruskal(tied[::2], tied[1::2]).pvalue)
