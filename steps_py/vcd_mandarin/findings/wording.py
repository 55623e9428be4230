"""Translates a message and fills it in. Numbers and lists are written here, wherever they appear.

A placeholder takes one of Python's formats, as in {seconds:.1f}, a name from `_FORMATS`, as in
{uar:interval}, or a table of glossary.toml, as in {group:group}. Before any of these may stand `and`, `or`
or `list` for a list, or `by` for a dict of values by name: {classes:and}, {shares:by percent}.
"""

import math
import string
import tomllib
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from vcd_mandarin.findings.language import ENGLISH, language, translations
from vcd_mandarin.findings.layout import text_width

MISSING = "–"


@cache
def catalogue(name: str = "catalogue") -> dict[str, Any]:
    """The English of each code, which is also its gettext message id."""
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def term(kind: str, code: str) -> str:
    """The words for `code` in a table of glossary.toml, or else the code itself."""
    family, colon, name = code.partition(":")
    entry = catalogue("glossary")[kind].get(family + colon)
    return _(entry, name=name) if entry else code


def translated(message: str) -> str:
    return translations(language()).gettext(message)


def _(message: str, /, **values: Any) -> str:
    return _FORMATTER.format(translated(message), **values)


def ngettext(singular: str, plural: str, /, count: int, **values: Any) -> str:
    return _FORMATTER.format(
        translations(language()).ngettext(singular, plural, count), count=count, **values
    )


def N_(message: str) -> str:
    """Marks a message for the translators where it is defined. `_` translates it where it is shown."""
    return message


def sentences(*parts: object) -> str:
    """Chinese has no space between sentences."""
    return (" " if language() == ENGLISH else "").join(str(part) for part in parts if part)


def decimal(value: float | None, places: int = 1, sign: str = "") -> str:
    if value is None or math.isnan(value):
        return MISSING
    # The nudge rounds halves away from zero, as Excel does with the same numbers.
    return f"{value * (1 + 1e-12):{sign}z.{places}f}".replace("-", "−")


def percent(share: float | None) -> str:
    return MISSING if share is None or math.isnan(share) else f"{decimal(100 * share)}%"


def points(difference: float | None) -> str:
    return decimal(difference and 100 * difference, sign="+")


def percent_range(low: float, high: float) -> str:
    return _("{low} to {high}", low=percent(low).removesuffix("%"), high=percent(high))


def with_interval(value: float, low: float, high: float) -> str:
    if percent(low) == MISSING:
        return percent(value)
    return _("{value:percent} (95% CI {ends})", value=value, ends=percent_range(low, high))


def gain_with_interval(value: float, low: float, high: float) -> str:
    return _("{value:points} points, 95% CI {low:points} to {high:points}", value=value, low=low, high=high)


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else decimal(p, 3)


def listed(words: Iterable[str]) -> str:
    return (", " if language() == ENGLISH else "、").join(words)


def joined(words: Iterable[str], last: str = "and") -> str:
    *others, final = list(words) or [MISSING]
    if not others:
        return final
    first = listed(others)
    return _("{a} or {b}", a=first, b=final) if last == "or" else _("{a} and {b}", a=first, b=final)


def method_title(name: str) -> str:
    from vcd_mandarin.methods.registry import method_named  # which imports this module

    method = method_named(name)
    return _(method.title, name=method.member)


def pronunciation(pinyin: str) -> str:
    """Numbered pinyin, such as "yan3", as zhuyin in Taiwan and with its tone mark elsewhere."""
    from pypinyin.contrib.tone_convert import to_tone
    from pypinyin.style.bopomofo import BopomofoConverter

    marked = str(to_tone(pinyin))
    if language() != "zh-TW":
        return marked
    zhuyin = str(BopomofoConverter().to_bopomofo(marked))
    return f"˙{zhuyin[:-1]}" if zhuyin.endswith("˙") else zhuyin


def transcribed(text: str, pinyin: str) -> str:
    """A syllable of the script with its sound. A script may itself be in pinyin, which is not repeated."""
    return (
        f"{text}\N{NO-BREAK SPACE}{pronunciation(pinyin)}"
        if text_width(text) > len(text)
        else pronunciation(pinyin)
    )


def _phoneme(found: Mapping[str, Any]) -> str:
    if found["example"]:
        text = _("{name} ({example})", name=found["name"], example=transcribed(*found["example"]))
        return text.replace(" ", "\N{NO-BREAK SPACE}")
    return _("{name} (not in the script)", name=found["name"]) if found["off_script"] else str(found["name"])


_FORMATS: dict[str, Callable[[Any], str]] = {
    "percent": percent,
    "points": points,
    "interval": lambda ends: with_interval(*ends),  # a share, then the ends of its 95% interval
    "gain": lambda ends: gain_with_interval(*ends),
    "p": lambda p: f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}",
    "of": lambda pair: _("{part:,} of {whole:,}", part=pair[0], whole=pair[1]),
    "method": method_title,
    "phoneme": _phoneme,  # as phonemes.described gives it
    "term": translated,  # one that N_ has marked
}


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        first, _space, rest = format_spec.partition(" ")
        if first == "by":
            return listed(f"{name} {self.format_field(item, rest)}" for name, item in value.items())
        if first in ("and", "or", "list"):
            words = [self.format_field(item, rest) for item in value]
            return listed(words) if first == "list" else joined(words, first)
        if format_spec in _FORMATS:
            return _FORMATS[format_spec](value)
        if format_spec in catalogue("glossary"):
            return term(format_spec, value)
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return MISSING
        return (
            format(value, format_spec).replace("-", "−")
            if isinstance(value, float)
            else format(value, format_spec)
        )


_FORMATTER = _Formatter()
