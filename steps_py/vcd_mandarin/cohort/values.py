"""Reads sex, age and times as clinics write them. ValueError says what is wrong and what to write."""

import re

from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.words import fold, is_unknown

MAX_AGE = 120
_SEXES = (
    dict.fromkeys(["m", "male", "man", "boy", "男", "男性", "男生", "♂"], "m")
    | dict.fromkeys(["f", "female", "woman", "girl", "女", "女性", "女生", "♀"], "f")
    | dict.fromkeys(["u", "x", "other", "其他"], "")
)
_NUMBER = r"((?:\d+(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d{1,2})?)"


def parse_sex(text: str, settings: CohortSettings) -> str:
    """ "m", "f", or "" if unknown."""
    word = fold(text).removesuffix(".0").removesuffix(".")
    codes = {fold(settings.male_code): "m", fold(settings.female_code): "f"}
    if word and word in codes:
        return codes[word]
    if is_unknown(text):
        return ""
    if word in _SEXES:
        return _SEXES[word]
    if word.isdecimal():
        raise ValueError(
            f'sex "{text}" is a code, and clinics differ on its meaning; give --male-code and --female-code'
        )
    raise ValueError(f'sex "{text}" is not understood; write M or F, or give --male-code and --female-code')


def parse_age(text: str) -> float | None:
    if is_unknown(text):
        return None
    match = re.fullmatch(_NUMBER + r" ?(?:y|yo|y/o|y\.o\.|yrs?|years?(?: old)?|歲|岁|周岁|足歲)?", fold(text))
    if not match or not 0 < (age := _number(match[1])) <= MAX_AGE:
        raise ValueError(
            f'age "{text}" is not a number of years up to {MAX_AGE}; correct it, or leave it empty'
        )
    return age


def parse_seconds(text: str, name: str) -> float | None:
    """Seconds from 75.5, 1:15.5 or 0:01:15.5."""
    if is_unknown(text):
        return None
    match = re.fullmatch(rf"(?:(?:(\d+):)?(\d+):)?{_NUMBER} ?(?:s|secs?|seconds?|秒)?", fold(text))
    if not match or (match[2] and _number(match[3]) >= 60):
        raise ValueError(f'{name} "{text}" is not a time; write seconds (75.5) or minutes:seconds (1:15.5)')
    return 3600 * int(match[1] or 0) + 60 * int(match[2] or 0) + _number(match[3])


def _number(digits: str) -> float:
    return float(digits.replace(",", "."))
