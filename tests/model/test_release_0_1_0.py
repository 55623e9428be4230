"""What release 0.1.0 saved still opens, and gives the answers that it gave then."""

import csv
import io
import re
import tarfile

import numpy as np
import pytest

from tests.helpers import ROOT, sh, tsv
from tests.report.reading import Page
from vcd_mandarin.api import load_model, load_run

FROZEN = ROOT / "tests" / "fixtures" / "release_0.1.0"
TRAINING_RECORDING = "data/demo/simulated/audio/simulated_001.wav"
# predict.sh rounds to six places, so two answers within 1e-6 can be printed a whole step apart.
PRINTED = 1.01e-6


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = tmp_path_factory.mktemp("release").resolve()
    with tarfile.open(FROZEN / "work.tar.xz") as archive:
        for member in archive:
            path = work / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read().replace(b"@WORK@", bytes(work)))
    return work


@pytest.fixture(scope="module")
def answers():
    return dict(np.load(FROZEN / "answers.npz"))


def assert_same_row(found, frozen):
    """Later releases may add columns, and word a reason differently."""
    for column, cell in frozen.items():
        if column == "reason":
            assert bool(found[column]) == bool(cell)
        elif column.startswith("p_") and cell:
            assert float(found[column]) == pytest.approx(float(cell), abs=PRINTED), column
        else:
            assert found[column] == cell, column


def test_the_frozen_model_has_a_script_a_main_profile_and_an_expert(work):
    with np.load(work / "exp/demo/model/classifier.npz") as arrays:
        assert arrays["0.coefficients"].any() and arrays["1.coefficients"].any()
    assert "誠" in (work / "exp/demo/model/script.json").read_text(encoding="utf-8")


def test_predict_sh_gives_the_frozen_rows(work):
    done = sh(ROOT / "local/predict.sh", "--nj", 1, "exp/demo/model", "new", TRAINING_RECORDING, cwd=work)
    found = list(csv.DictReader(io.StringIO(done.stdout), delimiter="\t"))
    for row, frozen in zip(found, tsv(FROZEN / "predictions.tsv"), strict=True):
        assert_same_row(row, frozen)
    assert "another text" in found[0]["reason"].lower()
    assert "For research, not for diagnosis" in done.stderr
    assert "list of phonemes detected" in done.stderr, "the doubt that its study raised is lost"


def test_the_frozen_model_gives_a_page_with_what_it_has(work, tmp_path):
    sh(
        ROOT / "local/predict.sh",
        "--nj",
        1,
        "--pages",
        tmp_path,
        "exp/demo/model",
        TRAINING_RECORDING,
        cwd=work,
    )
    (page,) = map(Page, tmp_path.iterdir())
    assert "does not record whether" in page.text("answer") and "trained on this recording" in page.text(
        "answer"
    )
    assert "Jitter" in page.text("measures") and "holds no ranges" in page.text("measures")
    assert "誠" in page.text("counted") and "ian3" not in page.text("counted")
    assert "82.2%" in page.text("study") and "list of phonemes detected" in page.text("study")


def test_the_model_gives_its_probabilities_on_the_frozen_run(work, answers):
    model = load_model(work / "exp/demo/model")
    assert list(model.classes) == answers["classes"].tolist()
    found = model.probabilities(load_run("demo", work).observations)
    np.testing.assert_allclose(found, answers["probabilities"], rtol=0, atol=1e-6)


def test_load_run_gives_the_frozen_study(work, answers):
    study = load_run("demo", work).study
    for name in ("utterances", "speakers", "visit", "sex", "age", "labels", "classes"):
        np.testing.assert_array_equal(getattr(study, name), answers[name], err_msg=name)
    for name in ("phones", "counts", "whole"):
        np.testing.assert_array_equal(getattr(study.features, name), answers[name], err_msg=name)
    women = answers["sex"] == "f"
    np.testing.assert_array_equal(study.group("female").features.whole, answers["whole"][women])


def test_load_run_gives_every_frozen_table(work):
    tables = load_run("demo", work).tables
    files = sorted(work.glob("exp/demo/results/*.tsv"))
    assert len(files) == 10
    for file in files:
        for row, written in zip(tables[file.stem], tsv(file), strict=True):
            for column, cell in written.items():
                is_number = re.fullmatch(r"-?\d[\d.e-]*", cell)
                if cell:
                    assert row[column] == (float(cell) if is_number else cell), (file.name, column)


def examples():
    today = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)
    return list(dict.fromkeys([(FROZEN / "example.txt").read_text("utf-8"), "\n".join(today)]))


@pytest.mark.parametrize("example", examples(), ids=lambda _: "example")
def test_the_python_examples_of_then_and_of_today_run_unchanged(example, work, answers, monkeypatch):
    monkeypatch.chdir(work)
    names = {}
    exec(example, names)
    has_it = answers["counts"][:, answers["phones"].tolist().index("eng2")] > 0
    np.testing.assert_array_equal(names["x"], answers["pooled_eng2"][has_it])
    np.testing.assert_array_equal(names["y"], answers["labels"][has_it])
    assert [row["method"] for row in names["primary"]] == ["recommended"]
    np.testing.assert_allclose(names["probabilities"], answers["probabilities"], rtol=0, atol=1e-6)
    (row,) = names["rows"]
    assert_same_row(row, tsv(FROZEN / "predictions.tsv")[-1])
