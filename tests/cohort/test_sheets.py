"""Sheets as clinics keep them."""

import csv
import datetime
import zipfile

import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cohort.clinic import HEADER, ROWS, contents
from tests.cohort.sheets import delimited, write_xlsx
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.sheet import read_sheet
from vcd_mandarin.errors import UserError
from vcd_mandarin.settings import load_settings
from vcd_mandarin.text_files import read_text

SETTINGS = load_settings(CohortSettings, None, {"similar_ids": "different"})
TRADITIONAL = ["檔名", "病歷號", "性別", "年齡", "診斷"]
SIMPLIFIED = ["文件名", "病历号", "性别", "年龄", "诊断"]


def facts(path):
    listing = read_sheet(path, SETTINGS)
    assert not listing.problems
    return [(entry.file, entry.speaker, entry.sex, entry.age, entry.diagnosis) for entry in listing.entries]


EXPECTED = [
    (file, speaker, sex.lower(), float(age), diagnosis) for file, speaker, sex, age, diagnosis in ROWS
]
CELLS = st.text("ab01 ,;\"'$|=-#聲帶", min_size=1, max_size=8).map(lambda text: " ".join(f"x{text}".split()))


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(
    rows=st.lists(
        st.tuples(CELLS, CELLS, st.sampled_from("mf"), st.integers(1, 99), CELLS), min_size=1, max_size=5
    ),
    header=st.sampled_from(
        [HEADER, TRADITIONAL, SIMPLIFIED, ["File Name", "Patient ID", "Gender", "Age (years)", "DX"]]
    ),
    order=st.permutations(range(5)),
    sexes=st.sampled_from([("M", "F"), ("male", "FEMALE"), ("男", "女"), ("Ｍ", "f")]),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from([[], [["Voice clinic, 2024; all files"], []], [[""] * 5]]),
    pad=st.sampled_from(["", " ", "\u3000", "\xa0"]),
)
def test_any_way_of_saving_a_sheet_gives_its_rows(
    tmp_path_factory, rows, header, order, sexes, delimiter, encoding, newline, quoting, above, pad
):
    written = [
        (file, speaker, sexes[sex == "f"], age, diagnosis) for file, speaker, sex, age, diagnosis in rows
    ]
    cells = [[f"{pad}{row[column]}{pad}" for column in order] for row in [header, *written]]
    text = delimited([*above, *cells, [], [""] * 5], delimiter, lineterminator=newline, quoting=quoting)
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(text.encode(encoding))
    assert facts(path) == rows


@pytest.mark.parametrize(
    ("encoding", "name", "header", "words"),
    [
        ("cp950", "Big5", TRADITIONAL, ["萎縮", "麻痺"]),
        ("cp950", "Big5", HEADER, ["息肉", "正常"]),
        ("big5hkscs", "Big5", TRADITIONAL, ["息肉", "某堃"]),
        ("gbk", "GBK", SIMPLIFIED, ["萎缩", "麻痹"]),
        ("gbk", "GBK", HEADER, ["囊肿", "喉炎"]),
        ("gbk", "GBK", TRADITIONAL, ["萎縮", "麻痺"]),
    ],
)
def test_a_guessed_encoding_is_shown_with_the_words_it_gave(tmp_path, capsys, encoding, name, header, words):
    rows = [[*row[:4], words[row[4] == "palsy"]] for row in ROWS]
    (tmp_path / "a.csv").write_bytes(delimited([header, *rows]).encode(encoding))
    assert [row[4] for row in facts(tmp_path / "a.csv")] == [row[4] for row in rows]
    shown = capsys.readouterr().err
    assert f"read as {name}" in shown and all(word in shown for word in words)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", ["萎縮", "麻痺"]),
        ("cp1252", ["Lähmung", "Ödem"]),
        ("cp1252", ["Reinke’s", "nódulo"]),
        ("cp1251", ["узелки", "парези"]),
        ("cp932", ["正常", "ポリープ"]),
        ("cp932", ["結節", "嚢胞"]),
        ("cp949", ["정상", "결절"]),
    ],
)
def test_text_that_cannot_be_settled_is_refused_and_not_garbled(tmp_path, encoding, words):
    rows = [[*row[:4], words[row[4] == "palsy"]] for row in ROWS]
    (tmp_path / "a.csv").write_bytes(delimited([HEADER, *rows]).encode(encoding))
    with pytest.raises(UserError, match="save it as UTF-8, or a sheet as XLSX"):
        read_text(tmp_path / "a.csv")


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.text("a,1\n é男女萎縮麻痹息肉", max_size=40))
def test_utf8_is_never_taken_for_another_encoding(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(text.encode())
    assert read_text(path) == text


def test_xlsx_and_xls_give_the_data_directory_that_csv_gives(clinic):
    clinic.prepare()
    expected = contents(clinic.out, skip=["sheet.tsv"])
    rows = [TRADITIONAL, *([*row[:3], int(row[3]), row[4]] for row in ROWS)]
    old = xlwt.Workbook()
    sheet = old.add_sheet("病人")
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    old.save(str(clinic.root / "a.XLS"))
    write_xlsx(clinic.root / "a.xlsx", notes=[["Recorded in room 3"]], patients=rows)
    for name in "a.XLS", "a.xlsx":
        clinic.prepare(sheet=clinic.root / name)
        assert contents(clinic.out, skip=["sheet.tsv"]) == expected


def test_a_libreoffice_sheet_is_read(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in [HEADER, *ROWS]
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="patients">{rows}</table:table>')
    assert facts(tmp_path / "a.ods") == EXPECTED


def test_a_workbooks_number_finds_the_file_with_leading_zeros(clinic):
    rows = [[int(row[0][:2]), int(row[1]), *row[2:]] for row in ROWS]
    clinic.prepare(sheet=write_xlsx(clinic.root / "a.xlsx", patients=[HEADER, *rows]))
    assert clinic.cohort()["03.wav"]["original_speaker"] == "13"


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:D2", "Voice clinic")
        sheet.write_row("B3", ["speaker", "file", "diagnosis"])
        sheet.merge_range("B4:B5", "007")
        sheet.write_row("C4", ["a", "palsy"])
        sheet.write_row("C5", ["b", "healthy"])
    assert [row[:2] for row in facts(tmp_path / "a.xlsx")] == [("a", "007"), ("b", "007")]


def test_two_tabs_of_recordings_need_a_choice(clinic):
    sheet = write_xlsx(clinic.root / "a.xlsx", old=[HEADER, *ROWS[:4]], new=[HEADER, *ROWS])
    assert "--worksheet" in clinic.refusal(sheet=sheet)
    assert '"old", "new"' in clinic.refusal(sheet=sheet, worksheet="newer")
    assert clinic.prepare(sheet=sheet, worksheet="NEW").startswith("6 recordings of 5 patients")


@pytest.mark.parametrize(
    "rows",
    [
        [["檔名 File", "Speaker (病歷號)", "性別/Sex", "年齡（歲）", "診斷："], *ROWS],
        [TRADITIONAL, HEADER, *ROWS[:3], HEADER, *ROWS[3:]],
        [HEADER, *ROWS, ["合計：", "5", "", "54.7"]],
        [HEADER, *([*row[:3], f"{int(row[3]):.1E}", row[4]] for row in ROWS)],
        [["姓名", *TRADITIONAL], *(["王", *row] for row in ROWS)],
        [[*HEADER, "note"], *([*row, "hoarse, since May\nsee chart"] for row in ROWS)],
        [[*HEADER, "Diagnosis (referral)"], *([*row, "other"] for row in ROWS)],
    ],
)
def test_headers_are_found_among_translations_and_other_columns(tmp_path, rows):
    (tmp_path / "a.csv").write_text(delimited(rows))
    assert facts(tmp_path / "a.csv") == EXPECTED


def test_other_headers_are_named_by_options(clinic):
    clinic.header = ["take", "who", "sex", "age", "finding"]
    refusal = clinic.refusal()
    assert "--file-column" in refusal and "--diagnosis-column" in refusal
    assert '(nearest: "finding")' in clinic.refusal(file_column="take", diagnosis_column="findings")
    clinic.prepare(file_column="take", diagnosis_column="Finding", speaker_column="who", age_column="none")
    assert len({row["speaker"] for row in clinic.cohort().values()}) == 5
    assert {row["age"] for row in clinic.cohort().values()} == {""}


def test_two_columns_that_could_be_the_patient_need_a_choice(clinic):
    clinic.header[1] = "姓名"
    clinic.add_column("編號", "123456")
    assert "--speaker-column" in clinic.refusal()


def test_sex_coded_1_and_2_is_refused_until_explained(clinic):
    for row in clinic.rows:
        row[2] = {"M": "2", "F": "1"}[row[2]]
    assert 'row 2, row 4, row 6: sex "2" is a code' in clinic.refusal()
    clinic.prepare(male_code=2, female_code=1)
    assert {file: row["sex"] for file, row in clinic.cohort().items()} == {row[0]: row[2] for row in EXPECTED}


def test_spk2gender_exists_only_while_every_sex_is_known(clinic):
    clinic.rows[4][2] = ""  # the first visit gives it
    clinic.prepare()
    assert sorted((clinic.out / "spk2gender").read_text().split()[1::2]) == list("fffmm")
    clinic.rows[1][2:4] = "N/A", "?"
    summary = clinic.prepare()
    assert not (clinic.out / "spk2gender").exists()
    assert "Sex is unknown for 1 patient" in summary and "Age is unknown for 1 recording" in summary


def test_letter_case_joins_patients_and_classes(clinic):
    for row, speaker in zip(clinic.rows, ["a1", "7", "8", "b", "A1", "c"], strict=True):
        row[1] = speaker
    clinic.rows[0][4] = " Atrophy"
    summary = clinic.prepare()
    assert summary.startswith("6 recordings of 5 patients")
    assert {row["class"] for row in clinic.cohort().values()} == {"atrophy", "palsy"}
    assert [clinic.cohort()[file]["visit"] for file in ("01.wav", "05.wav")] == ["1", "2"]


@pytest.mark.parametrize(
    ("cell", "seconds"),
    [
        (75.5, 75.5),
        ("75,5", 75.5),
        ("1:15.5", 75.5),
        ("0:01:15", 75),
        ("75 秒", 75),
        (datetime.time(0, 1, 15, 500000), 75.5),
    ],
)
def test_times_are_read_as_people_write_them(tmp_path, cell, seconds):
    sheet = write_xlsx(
        tmp_path / "a.xlsx", a=[["file", "diagnosis", "Start (s)", "age"], ["a", "b", cell, "45歲"]]
    )
    (entry,) = read_sheet(sheet, SETTINGS, for_study=False).entries
    assert (entry.passage.start, entry.passage.end, entry.age) == (seconds, None, 45)


@pytest.mark.parametrize("header", ["Age (months)", "年齡（月）", "Start (ms)", "end [min]"])
def test_a_column_in_another_unit_is_refused(clinic, header):
    clinic.header[3] = header
    assert f'"{header}"' in clinic.refusal()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("file,diagnosis\n", "0 rows"),
        ("a.wav,palsy\nb.wav,palsy\n", "--file-column"),
        ('file,diagnosis,note\na,b,"open\nc,d,\n', "row 2: a quotation mark"),
        ('file,diagnosis,note\na,b,"open\nc,d,shut"\n', "row 2: a quotation mark"),
        ("PK\x03\x04 damaged", "cannot be read as a workbook"),
        ("f\0i\0l\0e\0", "is not text"),
        pytest.param("file,diagnosis\n" + "a,b\n" * 50_001, "1 to 50000", id="too many rows"),
    ],
)
def test_a_sheet_that_cannot_be_read_says_why(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        read_sheet(tmp_path / "a.csv", SETTINGS)


def test_diagnoses_are_merged_by_the_map_in_conf(clinic):
    for row, diagnosis in zip(clinic.rows[2:5], ["Polyp", "囊腫", "nodule, left"], strict=True):
        row[4] = diagnosis
    conf = clinic.root / "classes.conf"
    conf.write_text('--benign lesion = "polyp、囊腫, nodule left"  # the paper\'s class\n')
    clinic.prepare("--conf-dir", clinic.root)
    assert clinic.cohort()["04.wav"]["diagnosis"] == "囊腫"
    classes = [line.split(" ", 1)[1] for line in (clinic.out / "utt2class").read_text().splitlines()]
    assert sorted(classes) == ["atrophy"] * 3 + ["benign lesion"] * 3
    conf.write_text("--lesion=polyp\n--other=Polyp\ncyst lesion\n")
    refusal = clinic.refusal("--conf-dir", clinic.root)
    assert "line 2" in refusal and "line 3" in refusal
