"""Who is the patient?"""

import pytest

from tests.cohort.clinic import prepare_files
from tests.cohort.sheets import cycle, numbered

NAMES = [f"王{given}" for given in "甲甲乙乙丙丙丁丁戊戊己己庚庚辛辛壬壬癸癸"]


@pytest.mark.parametrize(
    ("per_visit", "per_patient"),
    [
        ("門診號", "姓名"),
        ("住院号", "患者姓名"),
        ("Case No.", "Patient's full name"),
        ("ID", "Name"),
        ("speaker", "Chart No"),
        ("Subject ID", "身分證字號"),
        ("受試者編號", "病历号"),
        ("Patient ID", "Pt initials"),
        ("speaker", "Name of patient"),
        ("发音人", "中文姓名"),
    ],
)
def test_two_patient_columns_that_group_rows_differently_need_a_choice(sheet, per_visit, per_patient):
    del sheet["speaker"]
    sheet[per_visit], sheet[per_patient] = numbered("V9{:03}"), NAMES
    refusal = sheet.refusal()
    assert all(part in refusal for part in (per_visit, per_patient, "rows 2 and 3", "--speaker-column"))
    assert sheet.patients(speaker_column=per_patient) == 10


@pytest.mark.parametrize(
    ("header", "values"),
    [("姓名", NAMES), ("編號", numbered("{}")), ("门诊号", numbered("V{}")), ("Name", cycle("***", "anon"))],
)
def test_a_column_that_agrees_or_only_numbers_the_rows_asks_nothing(sheet, header, values):
    sheet["speaker"], sheet[header], sheet["Doctor name"] = numbered("P{}", 2), values, numbered("Dr {}", 3)
    assert sheet.patients() == 10


def test_a_sheet_without_patients_stops_until_the_user_vouches_for_it(sheet):
    del sheet["speaker"]
    assert "--speaker-column none" in sheet.refusal()
    assert [finding.code for finding in sheet.listing(speaker_column="none").warnings] == [
        "no_patient_column"
    ]


@pytest.mark.parametrize(("header", "rows_each"), [("ID", 1), ("编号", 1), ("Study No", 1), ("門診號", 2)])
def test_a_number_that_may_be_the_rows_or_visits_must_be_confirmed(sheet, header, rows_each):
    del sheet["speaker"]
    sheet[header] = numbered("{}", rows_each)
    assert f'--speaker-column "{header}"' in sheet.refusal()
    assert sheet.patients(speaker_column=header) == 20 // rows_each


def test_an_id_that_repeats_is_the_patient(sheet):
    del sheet["speaker"]
    sheet["ID"] = numbered("{}", 2)
    assert sheet.patients() == 10


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("0113", "113"),
        ("Q007", "q7"),
        ("A-113", "A 113"),
        ("113.0", "113"),
        ("張三", "张 三"),
        ("Q7-1", "Q7-2"),
        ("Q7_pre", "Q7_post"),
        ("Q7", "Q7b"),
        ("77術前", "77術後"),
    ],
)
def test_ids_that_may_be_one_patients_need_an_answer(sheet, first, second):
    sheet.columns["speaker"][:2] = first, second
    assert "--similar-ids" in sheet.refusal()
    assert (sheet.patients(similar_ids="same"), sheet.patients(similar_ids="different")) == (19, 20)


def test_ids_with_a_year_or_site_before_the_number_are_different_patients(sheet):
    sheet["speaker"] = numbered("2024-{:03}")
    assert sheet.patients() == 20
    sheet["speaker"], sheet["sex"] = [f"S{n // 4}-{n % 4}" for n in range(20)], cycle("M", "F", "F")
    assert sheet.patients() == 20


@pytest.mark.parametrize(
    "mark", ["同上", "〃", '"', "″", "ditto", "Same as above", "do.", "↑", "如上", "同上一行"]
)
def test_a_ditto_mark_is_the_value_above(sheet, mark):
    sheet.columns["speaker"][1::2] = [mark] * 10
    sheet["diagnosis"] = ["healthy", *[mark] * 9, "polyp", *[mark] * 9]
    assert sheet.read("speaker") == [f"P{n - n % 2 + 1}" for n in range(20)]
    assert sheet.read("label") == ["healthy"] * 10 + ["polyp"] * 10
    sheet.columns["speaker"][0] = mark
    assert "no value above" in sheet.refusal()


def test_a_value_that_only_resembles_a_ditto_mark_is_kept(sheet):
    sheet["speaker"] = [f"{first}O" for first in "ABCDEFGHIJKLMNPQRSTU"]
    sheet["diagnosis"], sheet["pitch"] = cycle("below", "above"), cycle("↓", "↑")
    assert sheet.patients() == 20 and sheet.read("label") == cycle("below", "above")
    assert [row["pitch"] for row in sheet.read("cells")] == cycle("↓", "↑")


@pytest.mark.parametrize("word", ["同一人", "same pt", "同前", "不詳", "none", "??", "TBD", "匿名"])
def test_a_word_among_the_ids_is_never_a_patient(sheet, word):
    sheet.columns["speaker"][1:5:2] = [word] * 2
    assert "row 3, row 5: " in sheet.refusal()


def test_a_sheet_for_prediction_needs_no_patient(clinic):
    for row, speaker in zip(clinic.rows, ["", "", "", "07", "7", "8"], strict=True):
        row[1], row[4] = speaker, ""
    for clinic.header[1] in "speaker", "ID", "other":
        assert len(prepare_files(clinic.out, clinic.audio, "--labels", clinic.write_sheet())) == 6
    assert len({row["speaker"] for row in clinic.cohort().values()}) == 6
