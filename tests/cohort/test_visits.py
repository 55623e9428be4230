"""Tasks, and the visits that join them into cases."""

import pytest

from tests.cohort.clinic import prepare_files, table
from tests.cohort.sheets import cycle, numbered
from vcd_mandarin.cohort.visits import visit_numbers
from vcd_mandarin.tables import read_keyed


@pytest.fixture
def paired(sheet):
    """Ten patients, each with a reading and then a vowel."""
    sheet["speaker"], sheet["task"] = numbered("P{}", 2), cycle("speech", "vowel")
    sheet["diagnosis"] = cycle("healthy", "healthy", "polyp", "polyp")
    return sheet


def visits(sheet, **options):
    entries = sheet.listing(**options).usable()
    numbers = visit_numbers(entries)
    return [numbers[entry.speaker, entry.case] for entry in entries]


@pytest.mark.parametrize(
    "words",
    [
        ("speech", "vowel"),
        ("Reading", "sustained /a/"),
        ("朗讀", "母音"),
        ("短文", "长元音"),
        ("passage", "/a/"),
    ],
)
def test_a_patients_one_vowel_pairs_with_their_one_reading(paired, words):
    paired["task"] = cycle(*words)
    assert paired.read("task") == cycle("speech", "vowel")
    assert visits(paired) == [1] * 20


def test_more_recordings_need_a_visit_to_be_paired(paired):
    paired["speaker"] = numbered("P{}", 4)
    assert "2 readings and 2 vowels" in paired.refusal() and "--visit-column" in paired.refusal()
    paired["seen"] = cycle("2024-11-02", "2024/11/2", "2024-03-15", "2024-03-15")
    assert visits(paired, visit_column="seen") == cycle(2, 2, 1, 1)
    paired["visit"] = cycle("9", "9.0", "10", "10")
    assert visits(paired) == cycle(1, 1, 2, 2)
    paired.columns["visit"][0] = ""
    assert "row 2: patient P1" in paired.refusal()


def test_a_visit_may_lack_a_task_or_have_several_takes(paired):
    paired["speaker"], paired["visit"] = numbered("P{}", 4), cycle("pre", "pre", "pre", "post")
    paired["diagnosis"] = cycle("polyp", "polyp", "polyp", "healthy")
    assert "--visit-column" in paired.refusal()
    assert visits(paired, visit_column="visit") == cycle(1, 1, 1, 2)
    paired["visit"] = cycle("V1", "V1", "V1", "V2")
    assert visits(paired) == cycle(1, 1, 1, 2)


def test_any_row_of_a_visit_gives_its_values_and_none_may_contradict_them(paired):
    paired["age"], paired["VHI"] = cycle("50", ""), cycle("", "12")
    paired.columns["diagnosis"][1] = ""
    second = paired.listing(clinical_inputs="VHI").entries[1]
    assert (second.label, second.age) == ("healthy", 50)
    assert paired.read("clinical", clinical_inputs="VHI") == [{"VHI": "12"}] * 20
    paired.columns["diagnosis"][1], paired.columns["age"][3], paired.columns["VHI"][4] = "polyp", "51", "30"
    refusal = paired.refusal(clinical_inputs="VHI")
    assert all(part in refusal for part in ("row 3: diagnosis is", "row 5: age is", "row 7: VHI is"))


def test_an_older_task_column_keeps_its_meaning_or_stops(sheet):
    sheet["speaker"], sheet["task"] = numbered("P{}", 2), cycle("A", "B")
    assert visits(sheet) == cycle(1, 2) and set(sheet.read("task")) == {"speech"}
    sheet["task"] = cycle("reading", "counting")
    assert "--task-column none" in sheet.refusal()
    assert visits(sheet, task_column="none") == cycle(1, 2)


def test_an_older_visit_column_neither_joins_nor_reorders_readings(sheet):
    sheet["speaker"], sheet["visit"] = numbered("P{}", 2), cycle("7", "3")
    assert visits(sheet) == cycle(1, 2)
    sheet["visit"], sheet["diagnosis"] = cycle("outpatient"), cycle("healthy", "healthy", "polyp", "polyp")
    assert "--visit-column none" in sheet.refusal()
    assert visits(sheet, visit_column="none") == cycle(1, 2)
    assert visits(sheet, visit_column="visit") == [1] * 20


def test_the_task_option_holds_for_every_row_and_never_overrules_the_sheet(paired):
    assert "--task says vowel" in paired.refusal(task="vowel")
    assert paired.read("task", task="vowel", task_column="none") == ["vowel"] * 20
    assert visits(paired, task="vowel", task_column="none") == cycle(1, 2)


def test_the_data_directory_holds_tasks_visits_clinical_inputs_and_the_sheet(clinic):
    clinic.add_column("visit", "211111")
    clinic.add_column("VHI", ["12,5", "30", "7", "n/a", "41", "18"])
    clinic.add_column("utterance", "abcdef")
    clinic.prepare(task="vowel", visit_column="visit", clinical_inputs="VHI")
    first, fifth = (clinic.cohort()[file]["utterance"] for file in ("01.wav", "05.wav"))
    assert [read_keyed(clinic.out / "utt2visit")[key] for key in (first, fifth)] == ["2", "1"]
    assert (
        set(read_keyed(clinic.out / "utt2task").values()) == {clinic.cohort()["01.wav"]["task"]} == {"vowel"}
    )
    assert {"utterance": first, "VHI": "12.5"} in table(clinic.out / "clinical.tsv")
    assert list(table(clinic.out / "covariates.tsv")[0]) == ["utterance"]
    assert [first, *clinic.rows[0]] in [list(row.values()) for row in table(clinic.out / "sheet.tsv")]


def test_prediction_takes_tasks_and_visits_from_the_same_sheet(clinic):
    clinic.rows[4][3:] = "61", "atrophy"
    clinic.add_column("task", ["speech"] * 4 + ["vowel", "speech"])
    summary = clinic.prepare("--set=check_tasks=false")
    assert "5 visits: 5 with speech, 1 with a vowel, 0 with several takes" in summary
    prepare_files(clinic.out, clinic.audio, "--labels", clinic.write_sheet())
    rows = {file[-6:]: row for file, row in clinic.cohort().items()}
    assert [(rows[file]["task"], rows[file]["visit"]) for file in ("01.wav", "05.wav")] == [
        ("speech", "1"),
        ("vowel", "1"),
    ]
    prepare_files(clinic.out, clinic.audio, "--set", "task=vowel")
    assert {row["task"] for row in clinic.cohort().values()} == {"vowel"}
