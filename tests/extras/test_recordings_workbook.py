"""The private table of recordings, as a workbook and as a DataFrame."""

import csv
import re

import numpy as np
import pandas
import pytest

from tests.helpers import tsv
from vcd_mandarin import api
from vcd_mandarin.report.recordings import write_recordings
from vcd_mandarin.report.variables import Variable, safe_names


def read_tabs(folder):
    return pandas.read_excel(folder / "recordings.xlsx", sheet_name=None, engine="calamine", dtype=object)


def test_each_recording_has_its_file_the_sheets_columns_and_the_measures(own_run):
    table = read_tabs(own_run.data)["recordings"].set_index("file")
    with (own_run.work / "labels.csv").open() as labels, (own_run.work / "planted.csv").open() as planted:
        sheet, own = list(csv.DictReader(labels)), list(csv.DictReader(planted))
    assert len(table) == len(sheet)
    for row in sheet:
        found = table.loc[row["file"]]
        assert (found["patient"], found["VHI_total"]) == (row["speaker"], float(row["VHI total"]))
        assert (found["class"], found["smoker"]) == (row["diagnosis"], row["smoker"])
    assert table.loc[sheet[0]["file"], "備註"] == "=1+1"
    assert table.loc[own[0]["file"], "planted_a"] == pytest.approx(float(own[0]["a"]))
    measured = {row["utterance"]: float(row["hnr_db"]) for row in tsv(own_run.data / "measures.tsv")}
    assert list(table["hnr_db"]) == pytest.approx([measured[key] for key in table["utterance"]], abs=1e-4)
    # The profile's pitch is in semitones above 100 Hz, and is measured apart from Praat's.
    pitches = table[["pitch_mean", "f0_hz"]].astype(float)
    assert np.corrcoef(pitches["pitch_mean"], np.log(pitches["f0_hz"]))[0, 1] > 0.8


def test_every_column_is_defined_and_the_dataframe_is_the_same_table(own_run):
    tabs, run = read_tabs(own_run.data), api.load_run("own", own_run.work)
    definitions = tabs["definitions"].dropna()
    assert list(definitions["name"]) == list(tabs["recordings"]) == list(run.recordings)
    assert dict(definitions.to_numpy()) == run.recordings.attrs["definitions"]
    numbers = run.recordings.select_dtypes("number")
    assert numbers.shape[1] > 150
    np.testing.assert_array_equal(numbers, tabs["recordings"][list(numbers)].astype(float))
    assert len(repr(run)) < 200


def test_names_suit_spss_and_r():
    names = ["VHI (total)", "vhi-total", "2nd visit", "with", "NA", "", "_x.", "嗓音" * 20, "嗓音" * 21, "a²"]
    found = safe_names(names)
    assert found[:5] == ["VHI_total", "vhi_total_2", "v_2nd_visit", "with_2", "NA_2"]
    assert len({name.casefold() for name in found}) == len(names)
    assert all(re.fullmatch(r"[^\W\d_](\w*[^\W_])?", name) and len(name.encode()) <= 64 for name in found)


def test_columns_beyond_excels_limit_are_left_out_with_a_note(tmp_path):
    write_recordings([Variable(f"v{number}", "d", [1.0]) for number in range(16_390)], tmp_path)
    tabs = read_tabs(tmp_path)
    assert tabs["recordings"].shape == (1, 16_384)
    assert "last 6 columns" in tabs["definitions"]["definition"].iloc[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["recordings.xlsx"]
