"""The plain-words findings, as the terminal shows them."""

import json
import sys

import pytest

from tests.helpers import ROOT, sh
from tests.report.written_up import AT_CHANCE, written_up
from vcd_mandarin.findings.caveats import background, caveats, doubts
from vcd_mandarin.findings.finding import caveat, doubt, note
from vcd_mandarin.findings.questions import questions
from vcd_mandarin.findings.results import Results
from vcd_mandarin.findings.terminal import summary
from vcd_mandarin.findings.verdict import write_verdict
from vcd_mandarin.tables import write_text, write_tsv

RIVALS, PHONEMES = 2, 3
TIED = {"voice_lead": 0.05, "voice_lead_low": -0.1, "voice_lead_high": 0.2}
STRONG = {"uar": 0.75, "uar_low": 0.65, "uar_high": 0.83}


def said(results):
    return " ".join(summary(results).split())


def verdict(results):
    write_verdict(results)
    return json.loads((results.exp / "results/verdict.json").read_text())


def test_a_clear_result_is_given_with_its_interval_and_what_was_checked(tmp_path):
    results = written_up(tmp_path)
    assert "80.0% (95% CI 70.0 to 88.0%)" in said(results)
    assert [found.answer.severity for found in questions(results)[: RIVALS + 1]] == ["good"] * 3
    assert "sex and age, the recording’s length, the recording conditions" in said(results)
    checked, unmeasured = map(str, background(results))
    assert "checked for noise level and hum" in checked
    assert unmeasured.endswith("could not be measured in the recordings: reverberation.")
    assert "SIMULATED" not in said(results)


@pytest.mark.parametrize(("p", "low"), [(0.055, 0.7), (0.005, 0.5), (0.005, ""), ("", 0.7)])
def test_nothing_looks_like_a_success_if_the_test_or_the_interval_fails(tmp_path, p, low):
    results = written_up(tmp_path, {"recommended": {"p_value": p, "uar_low": low}}, credited=False)
    assert not verdict(results)["voice_credited"]
    assert not any(found.answer.severity == "good" for found in questions(results))
    assert "No phoneme is named unless the voice is credited" in said(results)


def test_a_p_value_stands_beside_the_score_that_it_tests(tmp_path):
    results = written_up(
        tmp_path, {"recommended": {"p_value": 0.6}}, test={"shuffled_mean": 0.81}, credited=False
    )
    assert "sex or age could explain it" in said(results)
    assert "77.0% on the true classes and 81.0% on shuffled ones (p = 0.600)" in said(results)
    assert str(questions(results)[0].answer) == "Not shown."


@pytest.mark.parametrize(
    ("outcome", "credited", "words"),
    [
        ("at_chance", True, "None of these was shown to tell the classes apart"),
        ("beaten", True, "With that held equal, the voice still scores 55.0%"),
        ("not_shown", False, "No: the column “site” could explain it."),
        ("untestable", False, "This cannot be tested."),
        ("unknown", True, "Every cell of the column “site” is blank, so it could not be allowed for."),
    ],
)
def test_each_outcome_of_a_rival_is_worded_and_reaches_the_verdict(tmp_path, outcome, credited, words):
    results = written_up(
        tmp_path, {"covariate:site": STRONG | TIED}, rivals={"covariate:site": outcome}, credited=credited
    )
    assert words in said(results)
    assert verdict(results)["voice_credited"] == credited
    assert verdict(results)["rivals"] == ([] if credited else ["covariate:site"])
    assert ("not_credited" in verdict(results)["findings"]) != credited


def test_a_rival_that_is_clearly_better_is_called_better(tmp_path):
    better = STRONG | {"voice_lead_low": -0.3, "voice_lead_high": -0.1}
    results = written_up(tmp_path, {"duration": better}, rivals={"duration": "not_shown"})
    assert "75.0%, which is better than the voice" in said(results)


def test_a_telling_background_is_the_main_caveat_even_if_the_voice_holds(tmp_path):
    codec = doubt("codec_confound", kind="mp3", shares={"palsy": 1, "polyp": 0})
    results = written_up(tmp_path, {"background": STRONG}, rivals={"background": "beaten"}, warnings=[codec])
    assert "(75.0%), so their rooms or recorders may differ. The recordings differ in hum." in str(
        caveats(results)[0]
    )
    assert verdict(results)["voice_credited"]


def test_without_sex_or_age_nothing_claims_to_have_allowed_for_them(tmp_path):
    results = written_up(tmp_path, demographics=False, rivals={"demographics": "unknown"})
    assert "same sex" not in said(results)
    assert "Could not be checked: sex, age." in said(results)
    assert caveats(results)[0].code == "demographics_unknown"


def test_every_doubt_and_blank_cell_reaches_the_saved_model(tmp_path):
    rivals = {"demographics": {"outcome": "beaten", "blank_patients": 6}, "background": "unknown"}
    results = written_up(tmp_path, rivals=rivals, warnings=[caveat("small_class", name="a", patients=5)])
    carried = {finding.code: finding for finding in doubts(results)}
    assert carried.keys() == {"background_unmeasured", "small_class", "rival_adds", "blank_demographics"}
    assert "blank for 6 patients" in str(carried["blank_demographics"])


def test_a_before_and_after_study_is_described_as_one(tmp_path):
    text = said(written_up(tmp_path, test={"design": "within_patient"}))
    assert "shuffled among each patient’s own visits" in text
    assert "number of visits" not in text


def test_with_sex_and_age_as_inputs_the_voice_alone_is_judged(tmp_path):
    both = "recommended_with_demographics"
    results = written_up(
        tmp_path, {both: {}, "recommended": AT_CHANCE | {"p_value": 0.4}}, primary=both, credited=False
    )
    assert "The voice alone scores 52.0%" in said(results)
    assert "(p = 0.400)" in said(results)


@pytest.mark.parametrize(
    ("low", "high", "answer"), [(1, 9, "Yes."), (-1, 9, "Not shown."), (-9, -1, "No, it is worse.")]
)
def test_a_paired_difference_is_called_only_if_its_interval_is_clear_of_zero(tmp_path, low, high, answer):
    results = written_up(tmp_path)
    row = {"group": "all", "method": "recommended", "against": "duration", "patients": 60, "difference": 0}
    write_tsv(
        results.exp / "results/comparisons.tsv",
        [row | {"difference_low": low / 100, "difference_high": high / 100}],
    )
    assert f"better than “Recording length”? {answer} On the same 60 patients" in said(results)


def test_no_phoneme_is_named_without_evidence_and_the_detectable_gain_is_given(tmp_path):
    results = written_up(tmp_path)
    assert str(questions(results)[PHONEMES].answer) == "Not shown."
    assert "could have detected a gain of about 18 points" in said(results)
    assert not any(phoneme in said(results) for phoneme in ("ang3", "iu3", "a3"))


def test_named_phonemes_show_their_tied_group_and_a_character_of_the_script(tmp_path):
    results = written_up(tmp_path, named=("iu3", "a3"), tied=[["a3", "a2"]])
    assert "Yes: iu3 (not in the script) and a3/a2 (拔 bá)." in said(results)
    assert "ang3" not in said(results)


def test_a_run_with_no_ranked_phoneme_says_why(tmp_path):
    for stage in (4, 5):
        results = written_up(tmp_path, stage=stage, accuracy={"<all>": 0.55})
        assert "No phoneme was heard in more than 40 patients" in said(results)


def test_the_demo_owns_up_to_misses_and_false_finds(tmp_path):
    results = written_up(tmp_path, named=("ang3", "a3"), planted=["ang3", "iu3", "eng2"])
    assert "1 of 3 were named." in said(results)
    assert "though not planted: a3" in said(results)
    assert said(results).startswith("SIMULATED")


def test_a_recording_confound_comes_before_lesser_caveats(tmp_path):
    confound = doubt("codec_confound", kind="mp3", shares={"palsy": 1, "polyp": 0})
    results = written_up(tmp_path, warnings=[note("clipping", recordings=(1, 60), share=0.001), confound])
    assert caveats(results)[0] == confound
    assert "Clipping affects 1 of 60" in said(results)


def test_groups_that_were_left_out_are_explained(tmp_path):
    results = written_up(tmp_path)
    assert "Men were not analysed as a group: cross-validation needs more" in said(results)
    assert "(palsy 15, polyp 15)" in said(results)


def test_after_stage_4_the_ranking_comes_with_a_warning(tmp_path):
    text = said(written_up(tmp_path, stage=4))
    assert "ang3 (嗓 sǎng), iu3 (not in the script) and a3 (not in the script), with 71.0%, 66.0%" in text
    assert "no estimate for new patients" in text
    assert "phoneme_accuracy.tsv" in text


def test_after_an_early_stage_the_summary_lists_only_what_exists(tmp_path):
    assert "Nothing has been computed" in summary(Results(tmp_path / "data", tmp_path / "exp"))
    results = written_up(tmp_path, stage=0)
    write_text(results.data / "feats.scp", "")
    text = said(results)
    assert "60 recordings of 60 patients in 2 classes" in text
    assert "feats.scp" in text
    assert "ppg.scp" not in text
    assert "go on from stage 2" in text


def test_the_summary_loads_no_numerical_library(tmp_path):
    results = written_up(tmp_path)
    python = sys.executable, "-X", "importtime", "-m", "vcd_mandarin"
    done = sh(*python, "summary", results.data, results.exp, env={"PYTHONPATH": ROOT / "steps_py"})
    assert "80.0%" in done.stdout
    assert "numpy" not in done.stderr
