"""No finished result and no file of the user's is lost, and nothing outdated passes for current."""

import csv
import shlex
import shutil
import zipfile

import pytest

from tests.helpers import FEW_COPIES, ROOT, sh
from tests.runs.clinic_run import TinyStudy, stages_done
from vcd_mandarin import api, cli
from vcd_mandarin.errors import UserError
from vcd_mandarin.runs import outputs
from vcd_mandarin.runs.inputs import Run
from vcd_mandarin.tables import read_tsv, write_tsv


def results_of(study):
    places = [study.exp / name for name in ("model", "figures", "tables", "results")]
    files = [study.exp / "report.html", *(file for place in places for file in place.rglob("*"))]
    return {file.relative_to(study.exp): file.read_bytes() for file in files if file.is_file()}


@pytest.fixture(scope="module")
def made(small_run, tmp_path_factory):
    """A finished study, one of whose classes looks like a formula, and a copy of its folder."""
    folder = tmp_path_factory.mktemp("finished") / "study"
    folder.mkdir()
    study = TinyStudy(folder, small_run.cohort)
    study.sheet.write_text(study.sheet.read_text().replace("polyp", "=1+1"))
    study.run(*study.inputs, "--nj", 1)
    return study, shutil.copytree(folder, folder.with_name("copy"), symlinks=True)


@pytest.fixture
def study(made):
    study, copy = made
    shutil.rmtree(study.work.parent)
    shutil.copytree(copy, study.work.parent, symlinks=True)
    return study


def test_a_change_that_alters_no_result_outdates_nothing(study):
    before = results_of(study)
    shutil.copy(study.audio / "chart0.wav", study.audio / "unlisted.wav")
    (study.exp / "figures" / "mine.txt").write_text("my own")
    checked = study.run("--stop-stage", 0)
    assert stages_done(checked) == [0]
    assert "report.html" in checked.stdout
    assert "unlisted.wav" in (study.data / "excluded.tsv").read_text()
    assert stages_done(study.run("--num-seeds", 1, "--language", "en")) == []
    assert results_of(study).items() >= before.items()
    assert not (study.exp / "OUTDATED.txt").exists()


def test_outdated_results_stay_but_do_not_pass_for_current(study):
    before, sheet = results_of(study), study.sheet.read_text()
    study.sheet.write_text(sheet.replace("Name0,palsy", "Name0,=1+1"))
    summary = study.run("--stop-stage", 0).stdout
    assert results_of(study) == before
    assert "UAR" not in summary and "report.html" not in summary
    assert "OUTDATED.txt" in summary
    assert {"exp/model", "exp/report.html"} < set((study.exp / "OUTDATED.txt").read_text().split())
    assert not {"validated", "phoneme_accuracy"} & api.load_run("tiny", study.work).tables.keys()
    assert "outdated" in sh("local/predict.sh", study.exp / "model", study.audio / "chart0.wav").stderr

    study.sheet.write_text(sheet)
    assert stages_done(study.run()) == [0]
    assert "validated" in api.load_run("tiny", study.work).tables
    assert not (study.exp / "OUTDATED.txt").exists()


def test_a_failed_rerun_leaves_the_results(study):
    before = results_of(study)
    assert study.run("--stage", 3, "--cmd", "false", check=False).returncode == 1
    assert results_of(study) == before
    with pytest.raises(UserError, match="outdated"):
        api.load_run("tiny", study.work)


@pytest.mark.parametrize("change", ["moved", "older version"])
def test_neither_a_move_nor_a_new_version_deletes_results(study, change):
    before = results_of(study)
    if change == "moved":
        study.work = study.work.rename(study.work.with_name("moved"))
        study.exp = study.work / "exp" / "tiny"
    else:
        for stamp in study.exp.glob("state/*.json"):
            stamp.write_text(stamp.read_text().replace('version": "', 'version": "before '))
    try:
        assert "report.html" not in study.run("--stop-stage", 1).stdout
        assert results_of(study) == before
    finally:
        study.work = study.work.with_name("work")
        study.exp = study.work / "exp" / "tiny"


def test_a_new_language_redoes_two_stages_and_keeps_what_the_user_added(study, tmp_path):
    linked = shutil.move(study.data / "textgrids", tmp_path / "praat")
    (study.data / "textgrids").symlink_to(linked)
    added = [study.exp / "figures/.notes", study.exp / "tables/log/q.txt", linked / "mine.TextGrid"]
    for path in added:
        path.parent.mkdir(exist_ok=True)
        path.write_text("my own")
    (study.data / "review.xlsx").write_text("checked against the charts")

    assert stages_done(study.run("--language", "zh-TW")) == [6, 7]
    assert [path.read_text() for path in added] == ["my own"] * 3
    assert (study.data / "textgrids").is_symlink() and len(list(linked.iterdir())) == 13
    assert [path.read_text() for path in study.data.glob("kept/**/*.*")] == ["checked against the charts"]
    assert 'lang="zh' in (study.exp / "report.html").read_text()
    assert stages_done(study.run()) == []


def test_a_report_is_replaced_only_when_whole_and_leaves_nothing_behind_in_a_moved_folder(tmp_path):
    def write(run, *names):
        run.data.mkdir(parents=True, exist_ok=True)
        run.state.mkdir(parents=True, exist_ok=True)
        outputs.begin(run, "7")
        (run.exp / outputs.DRAFT / "figures").mkdir()
        for name in names:
            (run.exp / outputs.DRAFT / "figures" / name).write_text(run.work_dir.name)

    def figures(run):
        return {path.name: path.read_text() for path in (run.exp / "figures").iterdir()}

    old, new = Run(tmp_path / "old", "x"), Run(tmp_path / "new", "x")
    write(old, "a.png", "b.png")
    outputs.finish(old, "7")
    old.work_dir.rename(new.work_dir)
    write(new, "interrupted.png")
    write(new, "a.png")
    assert figures(new) == {"a.png": "old", "b.png": "old"}
    outputs.finish(new, "7")
    assert figures(new) == {"a.png": "new"}
    assert not (new.data / "kept").exists()


def test_advice_gives_the_whole_command(study):
    (study.conf / "pool.conf").write_text(FEW_COPIES + "--pooling=posterior\n")
    refused = sh(ROOT / "run.sh", "--stage", 4, "--stop-stage", 4, cwd=study.work, check=False)
    advice = shlex.split(refused.stderr.splitlines()[-1])
    assert advice == [str(ROOT / "run.sh"), "--stop-stage", "4", "--name", "tiny"]
    summary = study.run("--stop-stage", 0).stdout
    assert shlex.split(summary.splitlines()[-1]) == study.command()


def test_a_work_folders_conf_counts_whichever_files_it_has(tiny):
    shutil.rmtree(tiny.conf)
    tiny.conf.mkdir()
    (tiny.conf / "classes.conf").write_text("--paralysis=palsy\n")
    tiny.run(*tiny.inputs, "--stop-stage", 0)
    assert {row["class"] for row in read_tsv(tiny.data / "cohort.tsv")} == {"paralysis", "polyp"}


@pytest.mark.parametrize(
    ("output", "refused"),
    [
        ("scores=x.csv", True),
        ("scores=audio/../x.csv", True),
        ("scores=link.csv", True),
        ("scores=audio/a.wav", True),
        ("scores=model/model.json", True),
        ("scores=classes.conf", True),
        ("scores=mine.csv", True),
        ("scores=audio", True),
        ("pages=x.csv", True),
        ("pages=model/pages", True),
        ("pages=private", True),
        ("pages=linked", True),
        ("scores=audio/scores.tsv", False),
        ("pages=.", False),
        ("pages=new/pages", False),
    ],
)
def test_no_output_lands_on_an_input(tmp_path, monkeypatch, output, refused):
    monkeypatch.chdir(tmp_path)
    for name in [
        "x.csv",
        "mine.csv",
        "classes.conf",
        "audio/a.wav",
        "audio/scores.tsv",
        "model/model.json",
        "private/a",
        "linked/a",
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    for link in ("link.csv", "linked/a.html"):
        (tmp_path / link).symlink_to(tmp_path / "x.csv")
    options = ["labels=x.csv", "conf_dir=.", "training_data=private", "features=mine=mine.csv", output]
    words = [*(f"--option={option}" for option in options), "model", "audio"]
    if refused:
        with pytest.raises(UserError, match="name another"):
            cli.call("open-prediction", words)
    else:
        cli.call("open-prediction", words)


def test_predict_sh_leaves_a_sheet_that_is_also_named_for_the_scores(study):
    sheet = study.sheet.read_text()
    options = ["--labels", study.sheet, "--scores", study.sheet]
    assert sh("local/predict.sh", *options, study.exp / "model", study.audio, check=False).returncode == 1
    assert study.sheet.read_text() == sheet


def test_a_class_that_looks_like_a_formula_stays_text(study):
    printed = study.work / "predictions.tsv"
    printed.write_text(sh("local/predict.sh", study.exp / "model", study.audio).stdout)
    for path in study.work.rglob("*.tsv"):
        cells = {cell for row in csv.reader(path.read_text().splitlines(), delimiter="\t") for cell in row}
        assert not any(cell.startswith("=") for cell in cells), path
    for path in study.work.rglob("*.xlsx"):
        with zipfile.ZipFile(path) as book:
            assert not any(b"<f>" in book.read(name) for name in book.namelist()), path
    assert "p_=1+1" in read_tsv(printed)[0]
    assert {row["class"] for row in api.load_run("tiny", study.work).tables["predictions"]} == {
        "=1+1",
        "palsy",
    }


def test_our_readers_undo_what_keeps_text_from_being_a_formula(tmp_path):
    guarded = ["=1+1", "+a", "-1+1", "@SUM(1)", "\t=1", "＝1", "'=1", "''=1", '=A1&"\n"']
    plain = ["-0.5", "-1e-06", "-", "'tis", "a=b", ""]
    rows = [{"=name": text, "number": "1"} for text in guarded + plain]
    write_tsv(tmp_path / "t.tsv", rows)
    assert read_tsv(tmp_path / "t.tsv") == rows
    with (tmp_path / "t.tsv").open(newline="") as file:
        written = [row[0] for row in csv.reader(file, delimiter="\t")]
    assert written == [f"'{text}" for text in ["=name", *guarded]] + plain
