"""Covariates and clinical inputs, whose values reach the report."""

import pytest

from tests.cohort.sheets import cycle, numbered


def values(sheet, name, **options):
    return [row[name] for row in sheet.read("covariates", further=[name], **options)]


@pytest.mark.parametrize(
    ("written", "tidied"),
    [
        (("yes", "No.", "no", "n/a"), ("yes", "no", "no", "")),
        (("戒菸", "戒菸", "無", "无", "無", "未填"), ("戒菸", "戒菸", "無", "無", "無", "")),
        (("12,5", "３０", "not done"), ("12.5", "30", "")),
        (("+", "-", "?"), ("+", "-", "")),
        (("2019", "2020", "2021"), ("2019", "2020", "2021")),
    ],
)
def test_each_value_gets_one_spelling_and_a_placeholder_none(sheet, written, tidied):
    sheet["x"] = cycle(*written)
    assert values(sheet, "x") == cycle(*tidied)


def test_text_that_under_five_patients_share_is_not_passed_on(sheet):
    sheet["speaker"] = [*numbered("P{}")[:14], *["Q1"] * 6]
    sheet["remark"] = [*["無"] * 9, *["north"] * 4, "wife of Lin, 0900-000-111", *["sings with Chen"] * 6]
    assert values(sheet, "remark") == [*["無"] * 9, *["(rare 1)"] * 4, "(rare 3)", *["(rare 2)"] * 6]


def test_patients_who_are_left_out_do_not_make_a_value_common(sheet):
    sheet["site"] = [*["north"] * 5, *["south"] * 15]
    sheet.columns["diagnosis"][0] = ""
    assert set(values(sheet, "site", exclude_undiagnosed="true")) == {"(rare 1)", "south"}


@pytest.mark.parametrize(
    "column",
    [
        numbered("Person {}"),
        numbered("P{}"),
        numbered("rec{:02}"),
        numbered("71{:02}"),
        [str(4000 + 37 * n) for n in range(20)],
        numbered("{}"),
        numbered("09120000{:02}"),
        numbered("民國113年3月{}日", 5),
        numbered("2024-03-0{}", 5),
        numbered("{} Mar 2024", 5),
        numbered("March {}, 2024", 5),
        numbered("3月{}日", 5),
        numbered("2024030{}", 5),
        numbered("113030{}", 5),
    ],
    ids=lambda column: column[0],
)
def test_a_column_that_identifies_is_refused(sheet, column):
    sheet["x"] = column
    assert '--covariates: "x"' in sheet.refusal(further=["x"])
    assert '--clinical-inputs: "x"' in sheet.refusal(clinical_inputs="x")


def test_the_patient_and_the_diagnosis_are_no_covariates(sheet):
    sheet["姓名"] = numbered("王{}")
    for name in "speaker", "diagnosis", "姓名":
        assert f'--covariates: "{name}"' in sheet.refusal(further=[name])


def test_a_word_among_measurements_is_named(sheet):
    sheet["VHI"] = [">100", *(str(5 * n) for n in range(19))]
    assert 'holds numbers but for ">100"' in sheet.refusal(clinical_inputs="VHI")
