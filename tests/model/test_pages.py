"""predict.sh --pages and --report."""

import csv
import io
import json
import re
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from scipy.stats.mstats import hdquantiles

from tests.helpers import sh, tsv
from tests.report.reading import Page
from vcd_mandarin import api
from vcd_mandarin.cli.model import check_model
from vcd_mandarin.dataset.measures import Measure, main_measures, readable_measures
from vcd_mandarin.dataset.study import Roster
from vcd_mandarin.errors import UserError
from vcd_mandarin.evaluation import external_rivals, metrics
from vcd_mandarin.evaluation.names import Outcome
from vcd_mandarin.findings.finding import doubt
from vcd_mandarin.findings.language import in_language
from vcd_mandarin.findings.wording import catalogue
from vcd_mandarin.model.answers import Answer
from vcd_mandarin.model.explain import Weights
from vcd_mandarin.model.external import LeftOut, score_cohort
from vcd_mandarin.model.ranges import learn_ranges
from vcd_mandarin.report.external.page import write_external_report
from vcd_mandarin.report.origin import origin_of
from vcd_mandarin.report.patient.page import page_name, render_page
from vcd_mandarin.runs.overwriting import refuse_overwriting
from vcd_mandarin.script.text import load_script

PATIENT = "SECRET<script>"


@pytest.fixture(scope="module")
def predicted(small_run, made_once):
    """Six of the study's recordings, a broken one and one of another class, with the model moved away."""

    def make(folder):
        model = shutil.copytree(small_run.exp / "model", folder / "SECRET model")
        with (small_run.cohort / "labels.csv").open() as file:
            listed = list(csv.DictReader(file))
        classes = sorted({row["diagnosis"] for row in listed})
        rows = [row for name in classes for row in [row for row in listed if row["diagnosis"] == name][:2]]
        (folder / "audio").mkdir()
        lines = ["file,speaker,sex,age,diagnosis"]
        for number, row in enumerate(rows):
            shutil.copy(small_run.cohort / "audio" / row["file"], folder / "audio" / f"SECRET{number}.wav")
            lines.append(f"SECRET{number}.wav,{PATIENT}{number},{row['sex']},{row['age']},{row['diagnosis']}")
        (folder / "audio" / "SECRET6.wav").write_text("not audio")
        soundfile.write(folder / "audio" / "SECRET7.wav", np.zeros(16000), 16000)
        lines += [f"SECRET6.wav,{PATIENT}6,F,50,{classes[0]}", f"SECRET7.wav,{PATIENT}7,M,50,SECRET cancer"]
        (folder / "SECRET.csv").write_text("\n".join(lines))
        options = ["--nj", 1, "--labels", folder / "SECRET.csv", "--scores", folder / "scores.tsv"]
        outputs = ["--pages", folder / "pages", "--report", folder / "report.html"]
        done = sh("local/predict.sh", *options, *outputs, model, folder / "audio", check=False)
        assert done.stderr.strip().count("SECRET6.wav: unreadable") == 1, done.stderr
        (folder / "rows.tsv").write_text(done.stdout)
        (folder / "originals.json").write_text(json.dumps([row["file"] for row in rows]))

    folder = made_once("predicted", make)
    rows = list(csv.DictReader(io.StringIO((folder / "rows.tsv").read_text()), delimiter="\t"))
    pages = [Page(folder / row["page"]) for row in rows]
    return SimpleNamespace(folder=folder, rows=rows, pages=pages)


@pytest.fixture(scope="module")
def about(small_run):
    return api.load_model(small_run.exp / "model").description


def test_each_row_has_a_private_page_with_its_own_answer(predicted):
    files = list((predicted.folder / "pages").iterdir())
    assert len(files) == len(predicted.rows) == 8
    assert not any(path.stat().st_mode & 0o077 for path in [predicted.folder / "pages", *files])
    for number, (row, page) in enumerate(zip(predicted.rows[:6], predicted.pages, strict=False)):
        assert f"{PATIENT}{number}" in page.text("patient")
        assert "script" not in page.tags and page.addresses == ["data:,"]
        assert f"The model’s answer {row['prediction']} " in page.text("answer")


def test_a_page_gives_the_measures_that_the_study_found_in_that_recording(small_run, predicted):
    original = json.loads((predicted.folder / "originals.json").read_text())[0]
    (utterance,) = [row["utterance"] for row in tsv(small_run.data / "key.tsv") if row["file"] == original]
    (measured,) = [
        row for row in tsv(small_run.exp / "results/measures.tsv") if row["utterance"] == utterance
    ]
    text = predicted.pages[0].text("measures")
    assert float(re.search(r"\(F0\), Hz (\S+)", text)[1]) == pytest.approx(float(measured["f0_hz"]), abs=0.1)
    jitter = 100 * float(measured["jitter_local"])
    assert float(re.search(r"Jitter, % (\S+)", text)[1]) == pytest.approx(jitter, abs=0.01)


def test_an_unreadable_file_gets_a_page_that_says_so_and_shows_no_number(predicted):
    page = predicted.pages[6]
    assert "Unsure Why: unreadable" in page.text("answer")
    assert "%" not in page.text("answer") + page.text("measures")
    assert "counted" not in page.sections


def test_the_report_names_nobody_and_has_the_scores_of_the_table(predicted):
    path = predicted.folder / "report.html"
    words = re.sub(r"base64,[\w+/=]+", "", path.read_text())
    assert "SECRET" not in words and str(predicted.folder) not in words
    page = Page(path)
    assert sum(address.startswith("data:image/png") for address in page.addresses) == 2
    for row, title in zip(
        tsv(predicted.folder / "scores.tsv"), ("counted as wrong", "left out"), strict=True
    ):
        assert f"Unsure {title} {row['patients']} {float(row['uar']):.1%}" in page.text("scores")
    assert "Unusable file: unreadable 1 1 0 0" in page.text("scores")
    assert "a class that the model lacks 1 1 0 0 0 1" in page.text("cohort")
    assert "no class’s means are shown" in page.text("cohort")


def test_praat_runs_only_for_pages(small_run, capsys):
    check_model(small_run.exp / "model")
    assert "praat" not in capsys.readouterr().out
    check_model(small_run.exp / "model", pages=small_run.work)
    assert "praat_speech" in capsys.readouterr().out


def test_the_report_has_a_title_for_every_reason_to_abstain():
    codes = list(catalogue())
    reasons = codes[codes.index("bad_file") + 1 : codes.index("other_classes")]
    assert "close_call" in reasons and set(reasons) == catalogue("glossary")["unsure"].keys()


def test_without_praat_the_ranges_are_of_the_profiles_measures(small_run):
    blocks = api.load_run("small", small_run.work).observations.blocks
    del blocks["praat_speech"]
    assert "harmonicity" in [found.name for found in main_measures(readable_measures(blocks, []), ["speech"])]


@pytest.fixture
def page_of(small_run, tmp_path):
    """The page of a made-up answer for the study's first recording."""
    observations = api.load_run("small", small_run.work).observations
    model = small_run.exp / "model"

    def make(about, **changes):
        weights = Weights(*about.classes[:2], {"ian3": 2.0, "sh": 1.0}, {0: 1.0, 1: -0.5})
        answer = Answer(
            ["a.wav"], "a", "", probabilities=np.array([0.7, 0.2, 0.1]), row=0, weights=weights,
            takes=[{"task": "speech", "is_reading": "yes"}],
        )  # fmt: skip
        script = load_script(model / "script.json")
        html = render_page(
            about, origin_of(model, about), script, replace(answer, **changes), observations, None
        )
        (tmp_path / "page.html").write_text(html)
        return Page(tmp_path / "page.html"), html

    return make


def test_only_phonemes_that_the_study_named_are_listed(about, page_of):
    named = {"ian3": {"name": "ian3", "example": ["眼", "yan3"], "off_script": False}}
    text = page_of(replace(about, named=named, ranges=[]))[0].text("counted")
    assert text.endswith("simulated_breathy: ian3 (眼 yǎn).")
    page, html = page_of(replace(about, named={}, ranges=[]))
    assert "ian3" not in page.text("counted")
    assert re.findall(r'class="(\w+)" style="--level: (.+?)"', html) == [("for", "1.0"), ("against", "0.5")]


def test_a_study_that_did_not_credit_the_voice_is_said_before_the_answer(about, page_of):
    assert about.credited and page_of(about)[0].text("answer").startswith("The model’s answer")
    page, html = page_of(replace(about, credited=False))
    assert page.text("answer").startswith("This model’s study did not show")
    assert 'class="headline uncredited"' in html


def test_a_visit_that_lacks_one_of_the_models_tasks_says_so(about, page_of):
    of_both = replace(about, limits=about.limits | {"tasks": ["speech", "vowel"]})
    assert "one task alone (Speech)" in page_of(of_both)[0].text("answer")
    assert "one task alone" not in page_of(about)[0].text("answer")


def test_a_close_call_keeps_its_probabilities_and_names_no_class(about, page_of):
    reason = doubt("close_call", probabilities=dict(zip(about.classes, [0.45, 0.44, 0.11], strict=True)))
    with in_language("zh-TW"):
        page, _ = page_of(about, reason=reason, probabilities=None, weights=Weights())
    assert page.text("answer").startswith("模型的判定 無法判定")
    assert "simulated_pressed 44.0%" in page.text("answer")


def test_pages_of_files_with_like_or_odd_names_stay_apart_and_in_their_folder():
    files = ["a/x.wav", "b/x.wav", "a/X.wav", "a/x.mp3", "../...wav", '<a:"b">\udcff.wav', "𠮷" * 60 + ".wav"]
    names = [page_name(Answer([file], file, "")) for file in files]
    names.append(page_name(Answer(files[:1], files[0], "", audio="next week's patient")))
    assert len({name.casefold() for name in names}) == len(names)
    assert all(re.fullmatch(r"\w+-\w+\.html", name) and len(name.encode()) < 240 for name in names)


@pytest.mark.parametrize(
    "outputs", [{"report": "sheet.csv"}, {"report": "x", "scores": "./x"}, {"pages": "model/pages"}]
)
def test_no_output_lands_on_an_input_or_on_another(tmp_path, monkeypatch, outputs):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model").mkdir()
    (tmp_path / "sheet.csv").touch()
    with pytest.raises(UserError, match=r"would write over|both name"):
        refuse_overwriting(tmp_path / "model", [], {"labels": "sheet.csv", **outputs})


def roster_of(labels, sex=None, speakers=None):
    ids, count = np.arange(len(labels)).astype(str), len(labels)
    sex = np.full(count, "") if sex is None else np.array(list(sex))
    speakers = ids if speakers is None else np.array(speakers)
    return Roster(
        ids, speakers, np.ones(count, int), sex, np.full(count, np.nan), np.array(labels), ("a", "b")
    )


def test_ranges_are_no_patients_values_and_need_five_patients():
    values = np.array([101.0, 113, 150, 171, 240, 1, 2, 3, 4, 5])
    roster = roster_of([0] * 5 + [1] * 5, "mmmffmmmmm", list("ABCDEFGHII"))
    measure = Measure("speech", "<all>", "f0_hz", "Hz")
    (found,) = learn_ranges(roster, {measure: values}, [measure])
    assert found["quartiles"] == {
        "": {"a": pytest.approx(list(hdquantiles(values[:5])), abs=0.05)},
        "m": {},
        "f": {},
    }
    assert np.abs(np.subtract.outer(found["quartiles"][""]["a"], values)).min() > 0.5


def test_conditions_that_go_with_the_class_cannot_be_held_equal():
    labels, random = np.repeat([0, 1], [130, 170]), np.random.default_rng(0)
    roster, noise = roster_of(labels), random.normal(size=300)
    truth = metrics.make_truth(labels, roster.speakers, widening=1)

    def outcome(level, hits):
        return external_rivals.check_conditions(roster, truth, 1.0 * hits, {"noise_db": level}).outcome

    assert outcome(noise + 20 * labels, np.ones(300)) == Outcome.UNTESTABLE
    overlapping = noise + 1.5 * labels
    assert outcome(overlapping, (overlapping > 0.75) == labels) == Outcome.NOT_SHOWN
    assert outcome(overlapping, random.random(300) < 0.85) == Outcome.BEATEN


def answered(number, diagnosis, said, **changes):
    answer = Answer([f"{number}.wav"], str(number), diagnosis, probabilities=0.1 + 0.7 * np.eye(3)[said])
    return replace(answer, **{"case": "0", "takes": [{"task": "speech"}], **changes})


def test_a_visit_counts_once_and_a_training_patient_not_at_all():
    silent = {"reason": doubt("no_speech"), "probabilities": None}
    answers = [
        answered(0, "a", 0, speaker="1", **silent),
        answered(1, "a", 0, row=0),
        answered(2, "b", 1, row=1, trained_on=True),
        answered(3, "b", 1, row=2, speaker="2", case="1"),
    ]
    cohort = score_cohort(answers, "abc", [1 / 3] * 3)
    assert [answer.file for answer in cohort.strict.answers] == ["1.wav"]
    assert len(cohort.left_out[LeftOut.FAMILIAR]) == 2


def report_of(about, answers, folder):
    cohort = score_cohort(answers, about.classes, [1 / 3] * 3)
    write_external_report(folder / "report.html", folder, about, cohort, None, folder, folder)
    return Page(folder / "report.html")


def test_a_score_that_sex_explains_is_not_shown_and_unsure_is_no_class(about, tmp_path):
    """The model gives men the first class and women the second. The cohort lacks the third."""
    answers = [
        answered(number, about.classes[label], int(sex == "f"), sex=sex)
        for number, (label, sex) in enumerate(
            zip([0] * 50 + [1] * 50, "m" * 40 + "f" * 50 + "m" * 10, strict=True)
        )
    ]
    answers[0] = replace(answers[0], reason=doubt("no_speech"), probabilities=None)
    page = report_of(about, answers, tmp_path)
    assert "Not shown. The method scores 79.0%" in page.text("findings")
    assert "No: sex could explain it." in page.text("findings")
    assert "The scores cannot be compared." in page.text("findings")
    assert "simulated_breathy 50 39 10 0 1 simulated_pressed 50 10 40 0 0" in page.text("errors")


def test_the_report_claims_nothing_of_an_absent_class_or_an_unknown_sex(about, tmp_path):
    answers = [answered(0, about.classes[1], 0, sex="m"), answered(1, about.classes[2], 2)]
    page = report_of(about, answers, tmp_path)
    assert "100.0% of simulated_pressed were taken for simulated_breathy." in page.text("errors")
    assert "of simulated_breathy were" not in page.text("errors")
    assert "Could not be checked: sex, age" in page.text("findings")


def test_a_cohort_of_one_class_that_is_all_unsure_still_gets_a_report(about, tmp_path):
    answers = [answered(0, about.classes[1], 0, reason=doubt("no_speech"), probabilities=None)]
    assert "UAR needs two classes" in report_of(about, answers, tmp_path).text("findings")
    with pytest.raises(UserError, match="no recording has one of the model's classes"):
        report_of(about, [answered(0, "other", 0)], tmp_path)
