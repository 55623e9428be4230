"""--clinical-inputs: alone, with the voice, and in a saved model."""

import json

import numpy as np

from tests.helpers import sh, tsv
from vcd_mandarin.dataset.clinical import choose_coding, encode_input
from vcd_mandarin.tables import parse_tsv


def test_a_telling_score_is_no_rival_and_gives_the_voice_no_credit(own_run):
    rows = {row["method"]: row for row in own_run.table("validated")}
    assert float(rows["clinical"]["uar"]) == 1
    assert float(rows["recommended_with_clinical"]["uar"]) > 0.85
    assert rows["recommended_with_clinical"]["role"] == "primary"
    assert not any("clinical" in row["rival"] for row in own_run.table("rivals"))
    assert json.loads((own_run.exp / "results" / "verdict.json").read_text())["voice_credited"] is False


def test_the_paired_gain_says_that_the_score_adds_and_the_voice_does_not(own_run):
    rows = own_run.table("comparisons")
    gains = {row["against"]: row for row in rows if row["method"] == "recommended_with_clinical"}
    assert float(gains["clinical"]["difference"]) <= 0
    assert float(gains["recommended"]["difference_low"]) > 0


def test_the_saved_model_finds_its_columns_and_is_unsure_without_them(own_run, tmp_path):
    files = sorted(own_run.audio.iterdir())[:5]
    cells = ["20,No", "70,YES", ",no", "70,sometimes"]
    lines = [
        "file,vhi total,Smoker",
        *(f"{file.name},{own}" for file, own in zip(files, cells, strict=False)),
    ]
    (tmp_path / "new.csv").write_text("\n".join(lines))
    done = sh("local/predict.sh", "--nj", 1, "--labels", tmp_path / "new.csv", own_run.exp / "model", *files)
    rows = parse_tsv(done.stdout.splitlines())
    assert [row["prediction"] for row in rows] == ["healthy", "nodules", "unsure", "unsure", "unsure"]
    assert "a number in the column “VHI total”" in rows[2]["reason"] == rows[4]["reason"]
    assert "no or yes in the column “smoker”" in rows[3]["reason"]


def test_the_saved_model_holds_no_rare_value(own_run):
    assert "cigars" in {row["smoker"] for row in tsv(own_run.data / "sheet.tsv")}
    text = "".join((own_run.exp / "model" / name).read_text() for name in ("model.json", "card.md"))
    assert "=yes" in text
    assert "cigars" not in text
    assert "(rare" not in text


def test_values_count_by_patients_and_not_by_visits():
    patients = np.array([*"abcde", *"fffff"])
    inputs = {
        "job": np.array(["singer"] * 5 + ["priest"] * 5),
        "seldom": np.array(["1", "2", "3", "", "", *"44444"]),
        "grade": np.array([*"01230", *"12301"]),
        "same": np.array(["7"] * 10),
    }
    assert choose_coding(inputs, patients) == {"job": ("=singer",), "grade": ("number",)}


def test_a_blank_is_unknown_and_never_zero():
    numbers = encode_input(np.array(["0", "", "high"]), ["number"]).values
    np.testing.assert_array_equal(numbers, [[0], [np.nan], [np.nan]])
    categories = encode_input(np.array(["Yes", "", "other"]), ["=no", "=yes"]).values
    np.testing.assert_array_equal(categories, [[0, 1], [np.nan, np.nan], [0, 0]])
