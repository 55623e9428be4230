"""Rows that are no recordings, cells in other forms, and what a workbook shows besides its values."""

import datetime
import zipfile

import pytest
import xlsxwriter
import xlwt
from python_calamine import CalamineWorkbook

from tests.cohort.clinic import contents, run_step, voice
from tests.cohort.sheets import cycle, numbered, write_xlsx
from vcd_mandarin.cohort.file_index import FileIndex
from vcd_mandarin.errors import UserError


@pytest.fixture
def full(sheet):
    sheet["sex"], sheet["age"] = cycle("M", "F", "F"), numbered("4{}", 3)
    return sheet


def facts(sheet, rows=None):
    return [(e.file, e.speaker, e.label, e.sex, e.age) for e in sheet.listing(rows).usable()]


@pytest.mark.parametrize(
    "header",
    [
        ["Recording,Patient,Diagnosis,,", "File,ID,,Sex,Age"],
        ["File,Patient,Clinical,Demographics,", "Name,Number,Diagnosis,Sex,Age"],
        ["錄音,病人,診斷,基本資料,", "檔名,編號,,性別,年齡"],
        ["文件名,病历号,诊断,基本信息,", ",,,性别,年龄"],
        ["Voice clinic,,,,", "Identity,,Findings,,", "file,speaker,diagnosis,sex,age"],
        ["file,speaker,diagnosis,sex,age", ",,,M/F,years"],
        ["file,speaker,diagnosis,sex,age", "(wav),-,(text),1=M 2=F,(yrs)"],
        ["檔名,病歷號,診斷,性別,年齡", "file,speaker,diagnosis,sex,age", ",,,男/女,歲"],
    ],
)
def test_a_header_may_take_several_rows(full, header):
    assert facts(full, [line.split(",") for line in header] + full.rows[1:]) == facts(full)


def test_a_title_is_no_part_of_the_header(sheet):
    sheet["smoker"] = cycle("yes", "no", "no")
    assert sheet.read("label", [["Diagnosis list", "", "", ""], *sheet.rows]) == cycle("healthy", "polyp")


def test_another_unit_below_the_header_is_refused(full):
    header, *rows = full.rows
    assert "not in years" in full.refusal([header, ["", "", "", "", "months"], *rows])


def test_a_diagnosis_with_two_parts_below_it_needs_a_choice(sheet):
    sheet[""] = cycle("polyp", "healthy", "healthy")
    header, *rows = sheet.rows
    rows = [header, ["", "", "轉診", "最終"], *rows]
    assert "--diagnosis-column" in sheet.refusal(rows)
    assert sheet.read("label", rows, diagnosis_column="最終") == sheet.columns[""]


@pytest.mark.parametrize(
    "line",
    [
        "Note: recorded in room 3",
        "* dates are approximate",
        "註：於第三診間錄音",
        "以上资料由耳鼻喉科提供",
        "Checked by Dr Lin,3 March",
        "Total,20 patients",
        "Total,20,20,20,20",
        "Total,20,2 classes,7 M / 13 F,mean 44",
        "合計,20人",
        "共20例",
        "总人数,20",
        "N=20",
        ",Mean age,,,44.2",
        ",see the notes tab",
        "20 recordings",
        "---,---,---",
    ],
)
def test_a_total_or_remark_is_no_recording_and_is_mentioned(full, line):
    rows = [*full.rows, line.split(",")]
    assert facts(full, rows) == facts(full)
    assert "totals or remarks" in full.listing(rows).notes[-1]


@pytest.mark.parametrize(
    "line",
    ["rec21", "王 小明.wav", "total.wav", ",P21,polyp,M,40", ",,polyp", "Mean 1,P21,,M,40", "rec 21,P21"],
)
def test_an_unfinished_row_is_never_dropped_as_a_remark(full, line):
    full["file"] = numbered("rec {:02}")
    header, *rows = full.rows
    assert "row 22" in full.refusal([header, *rows, line.split(",")])
    assert "row 2" in full.refusal([header, line.split(","), *rows])


def test_sex_and_age_are_read_as_clinics_write_them(sheet):
    sexes = {
        "Ｍ": "m",
        "男 M": "m",
        "M/男": "m",
        "女(F)": "f",
        "1=男": "m",
        "先生": "m",
        "Ms.": "f",
        "未填": "",
    }
    ages = {
        "90+": 90,
        ">89": 90,
        "64歲3個月": 64.25,
        "64Y6M": 64.5,
        "约60": 60,
        "六十四": 64,
        "十八岁": 18,
        "不詳": None,
    }
    sheet["sex"], sheet["age"] = cycle(*sexes), cycle(*ages)
    assert sheet.read("sex") == cycle(*sexes.values()) and sheet.read("age") == cycle(*ages.values())


@pytest.mark.parametrize(
    ("column", "cell", "why"),
    [
        *(("age", cell, "ambiguous") for cell in ("60多", "六十幾歲", "60-69", "60s", ">60", "<18")),
        *(("age", cell, "is a date") for cell in ("民國50/3/2", "1961/3/2", "2 Mar 1961")),
        *(("age", cell, "not a number of years") for cell in ("1961", "0", "一百零二", "18 months")),
        *(("start", cell, "not a time") for cell in ("#REF!", "?", "TBD")),
        *(("sex", cell, "not understood") for cell in ("M/F", "男→女", "not male")),
    ],
)
def test_an_ambiguous_cell_says_so(full, column, cell, why):
    full["start"] = cycle("", "-", "n/a")
    full.columns[column][0] = cell
    assert f'row 2: {column} "{cell}"' in full.refusal() and why in full.refusal()


@pytest.mark.parametrize(
    ("cell", "found"),
    [
        ('"D:\\Voice\\a 1.wav"', "a 1.wav"),
        ("file:///D:/Voice/a%201.wav", "a 1.wav"),
        ("file://server/share/polyp/b.wav", "polyp/b.wav"),
        ("Voice\\2024\\a 1.wav", "a 1.wav"),
        ("..\\Voice\\polyp\\b", "polyp/b.wav"),
        ("\\\\nas\\voice\\a 1.wav", "a 1.wav"),
        ("polyp/a 1.wav", None),
        ("Voice\\palsy\\b.wav", None),
    ],
)
def test_a_path_from_another_computer_finds_its_own_file_and_no_other(cell, found):
    assert FileIndex(["a 1.wav", "polyp/b.wav"]).find(cell) == found


@pytest.mark.parametrize(
    ("start", "end", "seconds"),
    [
        (datetime.time(0, 2), datetime.time(0, 5), (2, 5)),
        (datetime.time(0, 0, 1, 500000), datetime.time(1, 15), (1.5, 75)),
        ("00:02:00", "25:30:00", (2, 1530)),
    ],
)
def test_times_that_a_spreadsheet_took_for_hours_need_an_answer(sheet, start, end, seconds):
    sheet["start"], sheet["end"] = cycle(start), cycle(end)
    path = write_xlsx(sheet.folder / "a.xlsx", "h:mm", a=sheet.rows)
    assert "--time-format m:ss" in sheet.refusal(path=path)
    passage = sheet.read("passage", path=path, time_format="m:ss")[0]
    assert (passage.start, passage.end) == seconds
    assert sheet.read("passage", path=path, time_format="h:mm:ss")[0].end == 60 * seconds[1]


def test_a_formula_that_failed_is_no_empty_time(sheet):
    sheet["start"] = cycle("")
    with xlsxwriter.Workbook(path := sheet.folder / "a.xlsx") as book:
        tab = book.add_worksheet()
        for number, row in enumerate(sheet.rows):
            tab.write_row(number, 0, row)
        tab.write_formula("D2", "=1/0", value="#DIV/0!")
    assert 'row 2: start "#DIV/0!" is not a time' in sheet.refusal(path=path)


def test_times_typed_with_their_hours_ask_nothing(sheet):
    sheet["start"], sheet["end"] = cycle("0:02:00"), cycle("0:02:45")
    assert sheet.read("passage")[0].end == 165


def marked_xlsx(path, rows):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("notes").write("A1", "room 3")
        sheet, struck = book.add_worksheet(), book.add_format({"font_strikeout": True})
        for number, row in enumerate(rows):
            sheet.write_row(number, 1, row, struck if number == 3 else None)
        sheet.write_rich_string(4, 3, struck, "pol", "yp")
        sheet.write(5, 4, "a remark", struck)
        for number in 1, 2:
            sheet.set_row(number, options={"hidden": True})


def marked_xls(path, rows):
    book = xlwt.Workbook()
    sheet, struck = book.add_sheet("a"), xlwt.easyxf("font: struck_out on")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            if (number, column) == (4, 2):
                sheet.write_rich_text(number, column, [("pol", struck.font), "yp"])
            else:
                sheet.write(number, column, cell, struck if number == 3 else xlwt.Style.default_style)
    sheet.row(1).hidden = sheet.row(2).hidden = True
    book.save(str(path))


def ods_cell(text, attributes=""):
    opening = f'<table:table-cell office:value-type="string" {attributes}>'
    return f"{opening}<text:p>{text}</text:p></table:table-cell>"


def write_ods(path, rows):
    """Each row is its attributes and its cells' XML."""
    struck = '<style:text-properties style:text-line-through-style="solid"/>'
    style = f'<style:style style:name="x">{struck}</style:style>'
    body = "".join(f"<table:table-row {how}>{''.join(cells)}</table:table-row>" for how, cells in rows)
    table = f'<table:table table:name="patients">{body}</table:table>'
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f"<office:document-content>{style}{table}</office:document-content>")
    return path


def marked_ods(path, rows):
    cells = [
        [ods_cell(cell, 'table:style-name="x"' * (n == 3)) for cell in row] for n, row in enumerate(rows)
    ]
    cells[4][2] = ods_cell('<text:span text:style-name="x">pol</text:span>yp')
    hiding = {1: 'table:visibility="collapse"', 2: 'table:visibility="filter"'}
    empty = 'table:number-rows-repeated="3"', ["<table:table-cell/>"]
    write_ods(path, [("", cells[0]), empty, *((hiding.get(n, ""), row) for n, row in enumerate(cells) if n)])


@pytest.mark.parametrize("write", [marked_xlsx, marked_xls, marked_ods])
def test_hidden_and_struck_rows_count_only_on_the_users_word(sheet, write):
    write(path := sheet.folder / "book", sheet.rows)
    refusal = sheet.refusal(path=path)
    assert "2 rows are hidden" in refusal and "2 rows are struck through" in refusal
    files = sheet.columns["file"]
    assert sheet.read("file", path=path, hidden_rows="skip", struck_rows="use") == files[2:]
    assert sheet.read("file", path=path, hidden_rows="use", struck_rows="skip") == files[:2] + files[4:]


def test_a_merged_cell_fills_down_in_ods(sheet):
    rows = [list(map(ods_cell, row)) for row in sheet.rows]
    rows[1][1] = ods_cell("P1", 'table:number-rows-spanned="3"')
    rows[2][1] = rows[3][1] = "<table:covered-table-cell/>"
    path = write_ods(sheet.folder / "a.ods", [("", row) for row in rows])
    assert sheet.read("speaker", path=path)[:4] == ["P1", "P1", "P1", "P4"]


def test_a_folder_alone_gives_a_draft_that_is_never_written_over(clinic):
    folder, draft = clinic.root / "sorted", clinic.root / "data" / "study-labels.xlsx"
    files = [f"all/{name}/{n}.wav" for name in ("=1+1", "息肉") for n in (1, 2)]
    for seed, file in enumerate(files):
        clinic.record(f"../sorted/{file}", voice(seed))
    before = contents(folder)
    with pytest.raises(UserError, match="--labels"):
        run_step("prepare-data", "--audio-dir", folder, clinic.out)
    header, *rows = CalamineWorkbook.from_path(draft).get_sheet_by_index(0).to_python()
    assert [(row[0], row[header.index("diagnosis")]) for row in rows] == [(f, f.split("/")[1]) for f in files]
    assert contents(folder) == before and not clinic.out.exists()

    clinic.audio = folder
    assert "no patient id" in clinic.refusal(sheet=draft)
    assert clinic.prepare(sheet=draft, speaker_column="none").startswith("4 recordings of 4 patients")
    draft.write_text("the user's work")
    with pytest.raises(UserError, match="exists already"):
        run_step("prepare-data", "--audio-dir", folder, clinic.out)
    assert draft.read_text() == "the user's work"
