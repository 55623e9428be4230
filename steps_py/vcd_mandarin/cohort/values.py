"""Reads sex, age, task and times as clinics write them. ValueError says what is wrong and what to write."""

import re
from collections.abc import Iterable

from vcd_mandarin.cohort.placeholders import is_nothing
from vcd_mandarin.cohort.records import Task
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.words import fold, letters, plain

MAX_AGE = 120
# De-identified sheets give the oldest patients as "90+". A lower bound than this is an age group.
_OLDEST = 85
_SEXES = (
    dict.fromkeys(["m", "male", "man", "boy", "mr", "男", "男性", "男生", "男士", "先生", "♂"], "m")
    | dict.fromkeys(["f", "female", "woman", "girl", "mrs", "ms", "miss", "♀"], "f")
    | dict.fromkeys(["女", "女性", "女生", "女士", "小姐", "太太"], "f")
    | dict.fromkeys(["u", "x", "other", "其他"], "")
)
_TASKS = {
    Task.SPEECH: re.compile(
        "speech|read|passage|sentence|paragraph|^text$|conversation|朗读|[阅诵]读|短文|文章|段落|句|[言话]语|^(连续)?语[音流]$"
    ),
    Task.VOWEL: re.compile("vowel|sustained|phonation|^a+h+$|^aa+$|[母元]音|长音|啊"),
}
_NUMBER = r"((?:\d+(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d{1,2})?)"
_YEARS = r"(?:y|yo|y/o|y\.o\.|yrs?\.?|years?(?: old)?|[周足]?岁)"
_MONTHS = r"(?:m|mos?|months?|个?月)"
_AGE = re.compile(
    rf"(?:about|approx\.?|ca?\.|[~≈]|大?约)? ?{_NUMBER} ?(?:{_YEARS}(?:[ ,又零]*(\d+) ?{_MONTHS})?)?(?:左右)?"
)
_AGE_BOUND = re.compile(rf"(>|>=|≥|over)? ?(\d+) ?{_YEARS}? ?(\+|或?以上|or older|and over)?")
_TIME = re.compile(rf"(?:(?:(\d+):)?(\d+)[:分])?{_NUMBER} ?(?:s|secs?|seconds?|秒)?")
_DATE = re.compile(
    r"\d{1,4} ?([-/.]) ?\d{1,2} ?\1 ?\d{1,4}|\d年 ?\d{1,2} ?月|\d月 ?\d{1,2} ?[日号]"
    r"|\d[ -]?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ .,-]*\d"
    r"|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d+, ?\d"
    r"|^((19|20)\d\d|1[01]\d)(0[1-9]|1[0-2])[0-3]\d$"
)
_DIGITS_ZH = "一二三四五六七八九"


def is_number(text: str) -> bool:
    return bool(re.fullmatch(f"[-+]?{_NUMBER}", fold(text)))


def is_date(text: str) -> bool:
    return bool(_DATE.search(plain(text)))


def parse_sex(text: str, settings: CohortSettings) -> str:
    """ "m", "f", or "" if unknown. A cell may say it twice, as "女(F)" and "1=男" do."""
    word = fold(text).removesuffix(".0").removesuffix(".")
    codes = {fold(settings.male_code): "m", fold(settings.female_code): "f"}
    if word and word in codes:
        return codes[word]
    said = {_SEXES.get(part) for part in re.findall(r"[a-z]+|[♂♀]|[^\W\da-z_]+", plain(word))}
    if len(said) == 1 and (sex := next(iter(said))) is not None:
        return sex
    if is_nothing(text):
        return ""
    if word.isdecimal():
        raise ValueError(
            f'sex "{text}" is a code, and clinics differ on its meaning; give --male-code and --female-code'
        )
    raise ValueError(f'sex "{text}" is not understood; write M or F, or give --male-code and --female-code')


def parse_age(text: str) -> float | None:
    """Years from 64, "64歲3個月", "約60", "六十四" or "90+"."""
    if is_nothing(text):
        return None
    written = re.sub(f"([{_DIGITS_ZH}]?)十([{_DIGITS_ZH}]?)", _tens_and_units, plain(text))
    age = 0.0
    if match := _AGE.fullmatch(written):
        age = _number(match[1]) + int(match[2] or 0) / 12
    elif (match := _AGE_BOUND.fullmatch(written)) and int(match[2]) >= _OLDEST:
        age = int(match[2]) + (match[1] in (">", "over"))
    elif is_date(text):
        raise ValueError(f'age "{text}" is a date; write the years at the recording, or leave it empty')
    elif match or re.search(r"\d ?([-~–至到] ?\d|[多几余]|'?s$|岁?以下)|^[<≤]", written):
        raise ValueError(f'age "{text}" is ambiguous, as it spans years; write one number, or leave it empty')
    if not 0 < age <= MAX_AGE:
        raise ValueError(
            f'age "{text}" is not a number of years up to {MAX_AGE}; correct it, or leave it empty'
        )
    return age


def task_named(text: str) -> Task | None:
    if re.fullmatch(r"[/\[]a:?[/\]]", fold(text)):
        return Task.VOWEL
    named = [task for task, pattern in _TASKS.items() if pattern.search(letters(text))]
    return named[0] if len(named) == 1 else None


def parse_seconds(text: str, name: str, settings: CohortSettings) -> float | None:
    """Seconds from 75.5, 1:15.5 or 0:01:15.5. None stands for the file's own start or end."""
    # A time that is unknown, or whose formula failed, is not that.
    if re.fullmatch(r"[-–—/.]*|n[/.]?a\.?|nan|null|none|无", plain(text)):
        return None
    match = _TIME.fullmatch(fold(text))
    if not match or (match[2] and _number(match[3]) >= 60):
        raise ValueError(f'{name} "{text}" is not a time; write seconds (75.5) or minutes:seconds (1:15.5)')
    seconds = 3600 * int(match[1] or 0) + 60 * int(match[2] or 0) + _number(match[3])
    is_shifted = settings.time_format == "m:ss" and match[1] and not _number(match[3])
    return seconds / 60 if is_shifted else seconds


def shifted_times(cells: Iterable[str]) -> list[str]:
    """The times that may be a spreadsheet's doing: it takes 1:15 for hours and minutes, and keeps 1:15:00.

    It leaves 1:15.5 alone, so only a time such as 0:01:15 shows that the user typed the hours.
    """
    clocks = [cell for cell in cells if re.fullmatch(r"\d+:\d+:\d+", fold(cell)) and cell.strip("0:")]
    return clocks if all(fold(cell).endswith(":00") for cell in clocks) else []


def _tens_and_units(match: re.Match[str]) -> str:
    tens, units = (_DIGITS_ZH.index(digit) + 1 if digit else 0 for digit in match.groups())
    return str(10 * (tens or 1) + units)


def _number(digits: str) -> float:
    return float(digits.replace(",", "."))
