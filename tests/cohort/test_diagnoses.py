"""Which diagnosis?"""

import re

import pytest

from tests.cohort.sheets import cycle, numbered
from vcd_mandarin.cohort.classes import read_class_map


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Diagnosis (referral)", "Final diagnosis"),
        ("diagnosis", "Diagnosis after surgery"),
        ("diagnosis", "class"),
        ("Dx 1", "Dx 2"),
        ("初步診斷", "最終診斷"),
        ("诊断", "病理"),
        ("入院诊断", "出院诊断 Discharge"),
        ("診斷", "複審"),
        ("diagnosis", "Biopsy result"),
        ("diagnosis", "Revised"),
    ],
)
def test_two_diagnosis_columns_that_differ_need_a_choice(sheet, first, second):
    del sheet["diagnosis"]
    sheet[first], sheet[second] = cycle("healthy", "polyp"), cycle("healthy", "polyp", "polyp")
    refusal = sheet.refusal()
    assert first in refusal and second in refusal and "--diagnosis-column" in refusal
    assert sheet.read("label", diagnosis_column=second) == sheet.columns[second]


def test_a_few_corrections_in_a_second_column_need_a_choice(sheet):
    sheet["Corrected diagnosis"] = ["", "cyst", *[""] * 18]
    assert "differ in row 3" in sheet.refusal()


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Final diagnosis", cycle("Healthy", "")),
        ("Diagnosis code", cycle("Z00", "J38.1")),
        ("Date of diagnosis", numbered("2024-03-{:02}")),
        ("診斷日期", numbered("113/3/{}")),
        ("診斷醫師", cycle("林", "陳", "王")),
        ("Age at diagnosis", numbered("4{}")),
        ("hearing", cycle("healthy", "impaired", "impaired")),
    ],
)
def test_a_column_that_agrees_or_is_about_the_diagnosis_asks_nothing(sheet, header, values):
    sheet[header] = values
    assert sheet.read("label") == cycle("healthy", "polyp")


PLACEHOLDERS = [
    "?",
    "??",
    "？？？",
    "---",
    "…",
    "N/A",
    "n.a.",
    "#N/A",
    "#REF!",
    "TBD",
    "t.b.c.",
    "pending",
    "Pending result",
    "not known",
    "Not yet diagnosed",
    "undiagnosed",
    "undetermined",
    "no data",
    "No diagnosis",
    "(blank)",
    "awaiting report",
    "to be confirmed",
    "unk",
    "xxx",
    "under review",
    "待查",
    "待確認",
    "待确诊",
    "尚未確診",
    "未填寫",
    "未诊断",
    "無資料",
    "暂无数据",
    "查無資料",
    "不詳",
    "缺",
    "缺失",
    "檢查中",
    "診斷不明",
    "無法判定",
    "待定 TBD",
]


@pytest.mark.parametrize("placeholder", PLACEHOLDERS)
def test_a_placeholder_is_no_diagnosis(sheet, placeholder):
    sheet["diagnosis"] = cycle("healthy", "polyp", "palsy", placeholder)
    assert "--exclude-undiagnosed true" in sheet.refusal()
    assert set(sheet.read("label", exclude_undiagnosed="true")) == {"healthy", "polyp", "palsy"}


DOUBTFUL = [
    "none",
    "nil",
    "無",
    "same",
    "同前",
    "as before",
    "see chart",
    "ask Dr Lin",
    "not seen",
    "no show",
    "cyst?",
    "biopsy pending",
    "999",
    "needs review",
    "lost to follow-up",
    "unrated",
    "聲嘶待查",
    "未回診",
    "没写",
    "見病歷",
    "详见报告",
    "等病理",
    "不曉得",
    "追蹤觀察中",
    "not normalised yet",
    "no polyp report yet",
    "to follow",
    "in progress",
    "left blank",
    "diagnosis unavailable today",
    "沒有病歷可查",
    "资料不全",
    "資料遺失",
    "for review",
    "withdrawn",
    "结果未出",
    "存疑",
]


@pytest.mark.parametrize("text", DOUBTFUL)
def test_what_may_be_a_placeholder_is_a_class_only_on_the_users_word(sheet, text):
    sheet["diagnosis"] = cycle("healthy", "polyp", "palsy", text)
    assert re.search("--keep-diagnoses|--exclude-undiagnosed", sheet.refusal())
    assert text in sheet.read("label", keep_diagnoses=text)
    assert text not in sheet.read("label", exclude_diagnoses=text)


@pytest.mark.parametrize(
    "spellings",
    [
        ("polyp", "Polyp.", "ＰＯＬＹＰ"),
        ("聲帶息肉", "声带息肉", "聲帶 息肉。"),
        ("post-op", "post op", "Post_op"),
        ("Reinke's edema", "Reinke’s edema", "reinkes edema"),
    ],
)
def test_spellings_that_cannot_differ_in_meaning_are_one_class(sheet, spellings):
    sheet["diagnosis"] = cycle("healthy", spellings[0], *spellings)
    assert set(sheet.read("label")) == {"healthy", spellings[0]}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("polyp", "polyps"),
        ("palsy", "palsies"),
        ("nodule", "noduel"),
        ("laryngitis", "laringitis"),
        ("Reinke's edema", "Reinke oedema"),
        ("tumor", "tumour"),
        ("polyp, palsy", "palsy, polyp"),
        ("polyp+palsy", "palsy and polyp"),
        ("息肉、麻痺", "麻痹合并息肉"),
        ("polyp", "vocal fold polyp"),
        ("vocal cord palsy", "vocal fold paralysis"),
        ("息肉", "聲帶瘜肉"),
        ("麻痺", "麻痹"),
        ("結節", "小结"),
        ("喉炎", "喉炎 laryngitis"),
        ("cyst", "囊腫"),
        ("cyst", "cyst (left)"),
        ("MTD", "muscle tension dysphonia"),
        ("normal", "control"),
        ("leukoplakia", "leucoplakia"),
        ("granuloma", "granuloma*"),
        ("atrophy", "atrophic"),
        ("polyp", "ployp"),
        ("pólipo", "polipo"),
        ("granuloma", "granulomata"),
        ("functional", "functional dysphonia"),
        ("白斑", "白斑症"),
        ("息肉(左)", "左侧息肉"),
        ("polyp", "1. polyp"),
    ],
)
def test_spellings_that_may_be_one_class_stop_with_a_line_that_joins_them(sheet, first, second):
    sheet["diagnosis"] = cycle("other", first, second)
    refusal = sheet.refusal()
    kept = re.search(r'--keep-diagnoses "(.*)"', refusal)[1]
    assert len(set(sheet.read("label", keep_diagnoses=kept))) == 3
    (sheet.folder / "classes.conf").write_text(re.search("the line (.*) to conf/classes.conf", refusal)[1])
    sheet.class_of = read_class_map(sheet.folder / "classes.conf")
    assert len(set(sheet.read("label"))) == 2


@pytest.mark.parametrize(
    "classes",
    [
        "hyperkinetic dysphonia,hypokinetic dysphonia,dysphonia",
        "abductor SD,adductor SD,MTD",
        "unilateral palsy,bilateral palsy,paresis",
        "normal,abnormal",
        "organic,non-organic,inorganic",
        "polyp,no polyp",
        "no abnormality,lesion,other",
        "type I,type II,type III",
        "T1a,T1b,T2",
        "G0,G1,G2,G3",
        "0,1,2",
        "1 2,12,2",
        "J38.1,J38.2,J38.01",
        "HPV+,HPV-",
        "+,++,+++",
        "yes,no",
        "有,無",
        "before,after",
        "pre-op,post-op",
        "better,same,worse",
        "left palsy,right palsy,palsy of unknown cause",
        "輕度,中度,重度",
        "術前,術後",
        "未見異常,聲帶息肉,聲帶麻痺,聲帶萎縮",
        "无异常,单侧声带麻痹,双侧声带麻痹",
        "喉癌,喉炎,非腫瘤,卒中",
        "無症狀,有症狀",
        "A,B,C",
        "treated,untreated",
        "PD,ALS,HC,NAD",
    ],
)
def test_ordinary_classes_ask_nothing(sheet, classes):
    sheet["diagnosis"] = cycle(*classes.split(","))
    assert sheet.read("label") == sheet.columns["diagnosis"]


def test_a_score_given_as_the_diagnosis_gets_one_message(sheet):
    sheet["VHI"] = [*numbered("{}")[:14], *"777", "12.5", "12.5", "12.5"]
    for excluding in "false", "true":
        refusal = sheet.refusal(diagnosis_column="VHI", exclude_small_classes=excluding)
        assert "has 1 problem" in refusal and "different numbers" in refusal and "spelling" not in refusal
