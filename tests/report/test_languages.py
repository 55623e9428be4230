"""The Chinese catalogues, and text in Chinese."""

import ast
import string

import pytest
from opencc import OpenCC

from tests.helpers import ROOT
from tests.report.written_up import written_up
from tools.translations import english_messages, read_translations
from vcd_mandarin.findings.finding import Finding, doubt, note
from vcd_mandarin.findings.language import in_language
from vcd_mandarin.findings.layout import text_width, wrapped
from vcd_mandarin.findings.terminal import summary
from vcd_mandarin.findings.wording import catalogue, pronunciation

CHINESE = ("zh-TW", "zh-CN")


@pytest.fixture(scope="module")
def english():
    return set(english_messages())


def placeholders(text):
    """Their names and formats. A language may join a list in its own way."""
    found = ((name, spec.split()) for _, name, spec, _ in string.Formatter().parse(text) if name)
    return {(name, *("list" if word == "and" else word for word in spec)) for name, spec in found}


@pytest.mark.parametrize("language", CHINESE)
def test_every_message_is_translated_with_the_same_placeholders(english, language):
    """If this fails, run `python -m tools.translations`, and fill in what it adds."""
    messages = [message for message in read_translations(language) if message.id]
    assert {message.id for message in messages} == english
    for message in messages:
        source, text = (
            (message.id[1], message.string[0]) if message.pluralizable else (message.id, message.string)
        )
        assert text and not message.fuzzy, source
        assert placeholders(text) == placeholders(source), source


@pytest.mark.parametrize(
    ("language", "to_own_script", "own", "other"),
    [("zh-TW", "s2tw", "信賴區間", "置信"), ("zh-CN", "t2s", "置信区间", "信赖")],
)
def test_each_region_has_its_own_characters_and_terms(language, to_own_script, own, other):
    text = "".join("".join(message.string) for message in read_translations(language) if message.id)
    assert own in text and other not in text
    converted = OpenCC(to_own_script).convert(text)
    assert sum(one != two for one, two in zip(text, converted, strict=True)) < len(text) / 1000


def test_every_finding_that_the_code_names_has_words():
    named = {
        call.args[0].value
        for path in (ROOT / "steps_py").rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") in ("good", "note", "caveat", "doubt")
        if isinstance(call.args[0], ast.Constant)
    }
    assert "not_credited" in named
    assert named <= catalogue().keys()


def test_a_stored_finding_is_worded_in_the_language_of_its_reader():
    stored = doubt(
        "rival_could_explain", rival="covariate:{site}", uar=0.7, matched=(0.5, float("nan"), 1)
    ).to_json()
    assert "the column “{site}” gives 70.0%. With that held equal, the voice scores 50.0%," in str(
        Finding.from_json(stored)
    )
    with in_language("zh-CN"):
        assert str(Finding.from_json(stored)).startswith("只凭“{site}”列即可得 70.0%。")


@pytest.mark.parametrize(
    ("language", "phoneme"), [("zh-TW", "ang3（嗓 ㄙㄤˇ）"), ("zh-CN", "ang3（嗓 sǎng）")]
)
def test_the_summary_is_in_chinese_and_says_that_a_model_translated_it(tmp_path, language, phoneme):
    with in_language(language):
        text = summary(written_up(tmp_path, named=["ang3"]))
        assert str(note("machine_translation"))[:10] in text
    assert phoneme in " ".join(text.split())
    assert not {"the", "patients", "voice"} & set(text.split())


def test_zhuyin_has_no_mark_for_the_first_tone_and_the_neutral_one_in_front():
    with in_language("zh-TW"):
        assert list(map(pronunciation, ["ting1", "de5", "lv4", "shi2"])) == [
            "ㄊㄧㄥ",
            "˙ㄉㄜ",
            "ㄌㄩˋ",
            "ㄕˊ",
        ]


def test_chinese_lines_fit_their_width_and_never_start_with_punctuation():
    text = "嗓音得分 80.0%（95% 信賴區間），可能只是隨機的結果。" * 3
    for width in range(12, 40):
        lines = wrapped(text, width).split("\n")
        assert max(map(text_width, lines)) <= width
        assert not any(line[0] in "，。）" for line in lines)
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_a_long_class_name_is_cut_at_an_underscore():
    assert wrapped("muscle_tension_dysphonia", 22) == "muscle_tension_\ndysphonia"
