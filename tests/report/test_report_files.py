"""The page, figures and tables, which are meant to be passed on."""

import json
import re
import statistics

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import balanced_accuracy_score, confusion_matrix, roc_auc_score

from tests.helpers import ROOT, sh, tsv, vcd_step, write_quick_conf
from tests.report.reading import Page, contents, shareable, sheet
from vcd_mandarin.findings.results import Results
from vcd_mandarin.report.outcomes import load_outcomes
from vcd_mandarin.tables import write_tsv


def rows_of(run, table, **wanted):
    return [row for row in tsv(run.exp / "results" / f"{table}.tsv") if wanted.items() <= row.items()]


def test_the_first_screen_and_the_terminal_give_the_primary_result(small_run):
    (primary,) = rows_of(small_run, "validated", role="primary")
    first_screen, terminal = Page(small_run.exp / "report.html").text("findings"), small_run.output
    for text in (first_screen, " ".join(terminal.split())):
        assert f"95% CI {100 * float(primary['uar_low']):.1f} to {float(primary['uar_high']):.1%}" in text
        assert all(
            phone in text for phone in json.loads((small_run.data / "SIMULATED").read_text())["planted"]
        )
    assert "report.html" in terminal


def test_table_1_matches_the_sheet(small_run):
    listed = (small_run.cohort / "labels.csv").read_text().split()[1:]
    patients = [
        dict(zip(["file", "speaker", "sex", "age", "class"], r.split(","), strict=True)) for r in listed
    ]
    *classes, total = sheet(small_run.exp / "tables/table1_cohort.xlsx")
    assert total["Patients"] == 36
    assert len(classes) == 3
    for row in classes:
        own = [patient for patient in patients if patient["class"] == row["Class"]]
        ages = [float(patient["age"]) for patient in own]
        assert row["Women"] == sum(patient["sex"].lower().startswith("f") for patient in own)
        assert row["Age (years), mean"] == pytest.approx(statistics.mean(ages))
        assert row["Age (years), SD"] == pytest.approx(statistics.stdev(ages))


def test_tables_4_and_5_match_the_sweep(small_run):
    table_4 = {row["Classifier"]: row for row in sheet(small_run.exp / "tables/table4_whole_recording.xlsx")}
    (whole,) = rows_of(small_run, "phoneme_accuracy", group="female", classifier="nn", phoneme="<all>")
    assert table_4["Neural network"]["Women, mean"] == float(whole["accuracy_mean"])

    table_5 = [
        row for row in sheet(small_run.exp / "tables/table5_top_phonemes.xlsx") if row["Group"] == "Men"
    ]
    scores = {
        row["phoneme"]: float(row["accuracy_mean"])
        for row in rows_of(small_run, "phoneme_accuracy", group="male", classifier="svm")
        if row["phoneme"] != "<all>"
    }
    assert [row["SVM accuracy, mean"] for row in table_5] == sorted(scores.values(), reverse=True)[:10]
    assert all(scores[row["SVM phoneme"].split()[0]] == row["SVM accuracy, mean"] for row in table_5)


def test_phonemes_are_marked_if_the_script_lacks_them(small_run):
    lacking = {row["phoneme"] for row in rows_of(small_run, "phoneme_accuracy", in_script="no")}
    shown = {row["Phoneme"] for row in sheet(small_run.exp / "tables/all_phonemes.xlsx")}
    assert lacking
    assert {name.split()[0] for name in shown if "†" in name} == lacking


@pytest.fixture(scope="module")
def weak_run(copy_run, tmp_path_factory):
    """The small run with a primary method that makes plenty of errors."""
    run = copy_run(tmp_path_factory.mktemp("weak"))
    rows = [
        row | {"role": "primary" if (row["group"], row["method"]) == ("all", "mean_mfcc") else "exploratory"}
        for row in tsv(run.exp / "results/validated.tsv")
    ]
    write_tsv(run.exp / "results/validated.tsv", rows)
    run.predictions = rows_of(run, "predictions", group="all", method="mean_mfcc")
    vcd_step("report", "--nj", 2, run.data, run.exp)
    return run


def test_confusion_and_roc_agree_with_scikit_learn(weak_run):
    true, predicted = ([row[column] for row in weak_run.predictions] for column in ("class", "prediction"))
    outcomes = load_outcomes(Results(weak_run.data, weak_run.exp))
    assert true != predicted
    assert outcomes.confusion() == pytest.approx(confusion_matrix(true, predicted, normalize="true"))
    for label, row in enumerate(sheet(weak_run.exp / "tables/by_class.xlsx")):
        scores = [float(found[f"p_{row['Class']}"]) for found in weak_run.predictions]
        area = roc_auc_score([name == row["Class"] for name in true], scores)
        false_rate, true_rate, _ = outcomes.roc(label)
        assert row["AUC"] == pytest.approx(area)
        assert np.trapezoid(true_rate, false_rate) == pytest.approx(area, abs=0.003)


def test_scores_by_sex_agree_with_scikit_learn(weak_run):
    women = {row["utterance"] for row in tsv(weak_run.data / "cohort.tsv") if row["sex"] == "f"}
    pairs = [(row["class"], row["prediction"]) for row in weak_run.predictions if row["utterance"] in women]
    (row,) = (row for row in sheet(weak_run.exp / "tables/by_sex_and_age.xlsx") if row["Patients"] == "Women")
    assert row["UAR"] == pytest.approx(balanced_accuracy_score(*zip(*pairs, strict=True)))


def test_the_review_sheet_joins_each_file_to_its_prediction_with_errors_first(weak_run):
    files = {row["utterance"]: row["file"] for row in tsv(weak_run.data / "key.tsv")}
    expected = {files[row["utterance"]]: (row["class"], row["prediction"]) for row in weak_run.predictions}
    review = sheet(weak_run.data / "review.xlsx")
    assert {row["File"]: (row["Class"], row["Prediction"]) for row in review} == expected
    wrong = [row["Class"] != row["Prediction"] for row in review]
    assert wrong == sorted(wrong, reverse=True) == ["misclassified" in row["Flags"] for row in review]
    assert all((weak_run.data / row["TextGrid"]).is_file() for row in review)


def test_exclusions_are_by_class_and_count_a_patient_as_lost_with_their_last_recording(awkward_run):
    steps = [list(row.values()) for row in sheet(awkward_run.exp / "tables/exclusions.xlsx")]
    assert steps == [
        ["Listed", 39, 37, 12, 12, 13, 2],
        ["Left out: no diagnosis", 1, 0, 0, 0, 0, 1],
        ["Left out: silent", 2, 1, 0, 0, 1, 1],
        ["Analysed", 36, 36, 12, 12, 12, 0],
    ]


def test_nothing_shareable_has_a_name_an_id_or_a_path(awkward_run, small_run):
    speakers = [row["speaker"] for row in tsv(awkward_run.data / "key.tsv")]
    for path in shareable(awkward_run.exp):
        found = contents(path)
        for private in ("SECRET", str(small_run.work), str(ROOT), *speakers):
            assert private.encode() not in found, f"{path.name} has {private}"
    assert b"SECRET" in contents(awkward_run.data / "review.xlsx")


def test_labels_stay_text_in_the_page_and_the_workbooks(awkward_run):
    page = Page(awkward_run.exp / "report.html")
    assert "script" not in page.tags
    assert all(name in page.text("cohort") for name in awkward_run.classes)
    assert {row["Class"] for row in sheet(awkward_run.data / "review.xlsx")} == set(awkward_run.classes)
    left_out = sheet(awkward_run.data / "review.xlsx", 1)[0]
    assert (left_out["File"], left_out["Detail"].strip()) == ("SECRET-\ufffd\ufffd.wav", "<r>&</r>")
    for path in [awkward_run.data / "review.xlsx", *(awkward_run.exp / "tables").iterdir()]:
        assert b"<f>" not in contents(path)


def test_figures_have_every_glyph_and_room_for_long_names(awkward_run):
    # matplotlib warns of a missing glyph, and of a layout that it could not fit.
    assert awkward_run.done.stderr == ""
    assert b"NotoSansCJK" in contents(awkward_run.exp / "figures/confusion.pdf")


def test_no_pdf_has_a_type_3_font(awkward_run):
    for path in (awkward_run.exp / "figures").glob("*.pdf"):
        assert b"/Type3" not in contents(path) and b"/CIDFontType2" in contents(path), path.name


def test_the_page_needs_no_other_file_and_links_to_those_beside_it(awkward_run):
    page = Page(awkward_run.exp / "report.html")
    linked = {address for address in page.addresses if not address.startswith(("data:", "#"))}
    assert {"methods.txt", "figures/roc.pdf", "tables/table1_cohort.xlsx"} <= linked
    assert all((awkward_run.exp / address).is_file() for address in linked)
    assert "font/woff" in (awkward_run.exp / "report.html").read_text()


def test_the_acoustic_model_and_its_tied_phones_are_shown(awkward_run):
    page = Page(awkward_run.exp / "report.html")
    assert "It is deaf to tone. Our model" in page.text("model")
    assert "eng2/eng3" in page.text("paper")


def test_each_syllable_is_shown_with_its_own_score(small_run):
    script = json.loads((small_run.exp / "script.json").read_text())["syllables"]
    text = Page(small_run.exp / "report.html").text("sounds")
    for row in rows_of(small_run, "position_evidence", group="all"):
        assert f"{script[int(row['position'])]['text']} {int(100 * float(row['uar']) + 0.5)} " in text


def test_the_methods_give_the_settings_of_the_run_not_the_defaults(small_run):
    text = Page(small_run.exp / "report.html").text("methods")
    for words in (
        "more than 17 patients",
        "10 epochs",
        "repeats with new folds: 1",
        "(MFCCs) in 25 ms windows every 10 ms",
    ):
        assert words in text


def test_the_page_has_no_jargon_of_the_code(small_run):
    page = Page(small_run.exp / "report.html")
    text = " ".join(page.text(section) for section in page.sections - {"", "settings", "model"})
    assert not re.findall(r"voice-free|rival|stand-in|expert|seed|\bnan\b", text, re.IGNORECASE)
    assert "MFCC" not in page.text("findings")


@pytest.fixture(scope="module")
def chinese_run(copy_run, tmp_path_factory):
    run = copy_run(tmp_path_factory.mktemp("chinese"))
    (run.exp / "figures" / "mine").mkdir(parents=True)
    run.done = vcd_step("report", "--nj", 2, run.data, run.exp, env={"VCD_LANGUAGE": "zh-TW"})
    return run


def test_a_chinese_report_keeps_the_methods_in_english_too(chinese_run, small_run):
    page = Page(chinese_run.exp / "report.html")
    assert chinese_run.done.stderr == ""
    assert "由語言模型自英文譯出" in page.text("findings")
    assert "交叉驗證" in page.text("methods") and "ㄨㄛˇ" in page.text("sounds")
    assert "敏感度" in sheet(chinese_run.exp / "tables/by_class.xlsx")[0]
    assert (chinese_run.exp / "methods.txt").read_text() == (small_run.exp / "methods.txt").read_text()
    for section in page.sections - {"", "settings", "model", "paper"}:
        assert not {"the", "of", "and"} & set(page.text(section).split()), section


def test_a_report_leaves_a_users_own_files_alone(chinese_run):
    assert (chinese_run.exp / "figures" / "mine").is_dir()


def test_every_figure_is_a_pdf_and_a_300_dpi_png(small_run):
    images = list((small_run.exp / "figures").glob("*.png"))
    assert {"figure1_posteriorgram", "figure2_accuracy_all", "roc"} <= {path.stem for path in images}
    for path in images:
        assert Image.open(path).info["dpi"] == pytest.approx((300, 300), abs=0.1)
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_every_output_of_a_simulation_says_so_and_no_other_does(small_run, awkward_run):
    for run, simulated in ((small_run, True), (awkward_run, False)):
        for path in [*shareable(run.exp), run.data / "review.xlsx", *(run.data / "textgrids").iterdir()]:
            assert (b"SIMULATED DATA" in contents(path)) == simulated, path.name
            if path.suffix == ".png":
                top = np.asarray(Image.open(path).convert("RGB"))[:60]
                assert (top == (0xD5, 0x5E, 0x00)).all(axis=2).any() == simulated, path.name


def test_the_same_results_give_the_same_bytes_elsewhere_without_audio(small_run, copy_run, tmp_path):
    again = copy_run(tmp_path)
    vcd_step("report", "--nj", 1, again.data, again.exp, env={"TZ": "Asia/Taipei"})
    first, second = ([*shareable(run.exp), run.data / "review.xlsx"] for run in (small_run, again))
    for one, other in zip(first, second, strict=True):
        assert one.read_bytes() == other.read_bytes(), one.name


def test_two_classes_with_no_script_sex_age_or_ranked_phoneme_get_a_report(small_run, tmp_path):
    audio = small_run.cohort / "audio"
    files = sorted(path.name for path in audio.iterdir())[:10]
    (tmp_path / "sheet.csv").write_text(
        "file,diagnosis\n" + "".join(f"{f},{'ab'[n % 2]}\n" for n, f in enumerate(files))
    )
    write_quick_conf(tmp_path / "conf", min_patients=40)
    inputs = (
        "--audio-dir",
        audio,
        "--labels",
        tmp_path / "sheet.csv",
        "--script",
        "none",
        "--speaker-column=none",
    )
    done = sh(ROOT / "run.sh", "--work-dir", tmp_path, "--name", "bare", "--nj", 1, *inputs)
    page = Page(tmp_path / "exp/bare/report.html")
    assert "Warning" not in done.stderr
    assert "Guessing gives 50.0%" in page.text("findings")
    assert "none was ranked" in page.text("paper")
    assert "no results by sex" in page.text("validated")
    assert (
        "nan" not in " ".join(map(page.text, ("cohort", "validated", "errors", "sounds", "methods"))).split()
    )


def test_a_report_before_stage_5_is_refused(tmp_path):
    done = vcd_step("report", tmp_path, tmp_path, check=False)
    assert done.returncode == 1
    assert "stage 5" in done.stderr
