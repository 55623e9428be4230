"""The plain-words findings, as the terminal shows them."""

import json
import sys

import pytest

from tests.helpers import ROOT, sh
from tests.report.written_up import AT_CHANCE, written_up
from vcd_mandarin.findings.caveats import caveats
from vcd_mandarin.findings.finding import doubt, note
from vcd_mandarin.findings.questions import questions
from vcd_mandarin.findings.results import Results
from vcd_mandarin.findings.terminal import summary
from vcd_mandarin.findings.verdict import write_verdict
from vcd_mandarin.tables import write_text, write_tsv

CHANCE, RIVALS, PHONEMES, PLANTED = 1, 2, 3, 4
TIED = {"voice_lead": 0.05, "voice_lead_low": -0.1, "voice_lead_high": 0.2}
STRONG = {"uar": 0.75, "uar_low": 0.65, "uar_high": 0.83}


def said(results):
    return " ".join(summary(results).split())


def test_a_clear_result_is_given_with_its_interval_and_credited(tmp_path):
    results = written_up(tmp_path)
    assert "80.0% (95% CI 70.0 to 88.0%)" in said(results)
    assert [str(found.answer) for found in questions(results)[CHANCE : RIVALS + 1]] == ["Yes.", "Yes."]
    assert "SIMULATED" not in said(results)


@pytest.mark.parametrize(
    ("p", "low", "credited"),
    [(0.05, 0.501, True), (0.055, 0.7, False), (0.005, 0.5, False), (0.005, "", False), ("", 0.7, False)],
)
def test_the_voice_is_credited_only_if_both_the_test_and_the_interval_pass(tmp_path, p, low, credited):
    results = written_up(tmp_path, {"recommended": {"p_value": p, "uar_low": low}})
    assert (str(questions(results)[CHANCE].answer) == "Yes.") == credited


def test_a_high_score_that_the_shuffles_match_is_put_down_to_sex_or_age(tmp_path):
    results = written_up(tmp_path, {"recommended": {"p_value": 0.6}}, shuffled_mean=0.81)
    assert "sex or age could explain it" in str(questions(results)[CHANCE].answer)
    assert "does not show that the voice deserves the credit" in questions(results)[0].detail


def test_without_sex_or_age_nothing_claims_to_have_allowed_for_them(tmp_path):
    results = written_up(tmp_path, {"demographics": TIED}, demographics=False)
    assert "same sex" not in said(results)
    assert str(questions(results)[RIVALS].answer) == "Yes."
    assert caveats(results)[0].code == "demographics_unknown"


@pytest.mark.parametrize(
    ("voice", "rival", "answer", "words"),
    [
        ({}, STRONG | TIED, "real rival", "the column “site” (75.0%) does as well as the voice"),
        ({}, STRONG | TIED | {"voice_lead_low": 0.0}, "real rival", "does as well as"),
        ({}, STRONG | {"voice_lead_low": -0.3, "voice_lead_high": -0.1}, "real rival", "does better than"),
        (AT_CHANCE, AT_CHANCE | TIED, "neither is shown to work", "“site” (52.0%) does as well as the voice"),
        ({}, AT_CHANCE | TIED, "Not shown", "not itself clearly above chance"),
    ],
)
def test_a_voice_free_method_that_keeps_up_is_named(tmp_path, voice, rival, answer, words):
    found = questions(written_up(tmp_path, {"recommended": voice, "covariate:site": rival}))[RIVALS]
    assert answer in str(found.answer)
    assert words in found.detail


@pytest.mark.parametrize(("site", "rivals"), [(AT_CHANCE | TIED, []), (STRONG | TIED, ["covariate:site"])])
def test_the_verdict_file_names_what_could_explain_the_score(tmp_path, site, rivals):
    results = written_up(tmp_path, {"covariate:site": site})
    write_verdict(results)
    verdict = json.loads((results.exp / "results/verdict.json").read_text())
    assert (verdict["voice_credited"], verdict["rivals"]) == (not rivals, rivals)
    assert ("rivals_explain" in verdict["findings"]) == bool(rivals)


def test_sex_and_age_cannot_win_credit_for_the_voice(tmp_path):
    both = "recommended_with_demographics"
    results = written_up(tmp_path, {both: {}, "recommended": AT_CHANCE | {"p_value": 0.4}}, primary=both)
    assert "not voice only. The voice alone scores 52.0%" in said(results)
    assert str(questions(results)[CHANCE].answer) == "No."


def test_no_phoneme_is_named_without_evidence(tmp_path):
    text = said(written_up(tmp_path))
    assert "None was shown to beat the whole recording" in text
    assert not any(phoneme in text for phoneme in ("ang3", "iu3", "a3"))


def test_named_phonemes_show_their_tied_group_and_whether_the_script_has_them(tmp_path):
    results = written_up(tmp_path, named=("iu3", "a3"), tied=[["a3", "a2"]])
    assert str(questions(results)[PHONEMES].answer) == "Yes: iu3 (not in the script) and a3/a2."
    assert "ang3" not in said(results)


def test_a_run_with_no_ranked_phoneme_says_why(tmp_path):
    for stage in (4, 5):
        results = written_up(tmp_path, stage=stage, accuracy={"<all>": 0.55})
        assert "No phoneme was heard in more than 40 patients" in said(results)


def test_the_demo_owns_up_to_misses_and_false_finds(tmp_path):
    results = written_up(tmp_path, named=("ang3", "a3"), planted=["ang3", "iu3", "eng2"])
    found = questions(results)[PLANTED]
    assert str(found.answer) == "1 of 3 named, and 1 not planted."
    assert "ang3 1, iu3 2, eng2 –" in found.detail
    assert "though not planted: a3" in found.detail
    assert said(results).startswith("SIMULATED")


def test_a_recording_confound_comes_before_lesser_caveats(tmp_path):
    confound = doubt("codec_confound", kind="mp3", shares={"palsy": 1, "polyp": 0})
    results = written_up(tmp_path, warnings=[note("clipping", recordings=(1, 60), share=0.001), confound])
    assert caveats(results)[0] == confound
    assert "Clipping affects 1 of 60" in said(results)


def test_groups_that_were_left_out_are_explained(tmp_path):
    results = written_up(tmp_path)
    write_tsv(results.exp / "results/groups.tsv", [{"group": "male", "skipped": "too few"}])
    reasons = [{"group": "male", "reason": "too few"}, {"group": "female", "reason": "one polyp"}]
    write_tsv(results.exp / "results/not_validated.tsv", reasons)
    assert "Men were not analysed as a group: too few." in said(results)
    assert "Women were ranked, but not validated, as a group: one polyp." in said(results)


def test_after_stage_4_the_ranking_comes_with_a_warning(tmp_path):
    text = said(written_up(tmp_path, stage=4))
    assert "ang3 71.0%, iu3 (not in the script) 66.0%" in text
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
