"""A script's text, cut into phrases of syllables."""

import re
import unicodedata
from collections.abc import Iterator

from vcd_mandarin.script.characters import is_character, read_characters
from vcd_mandarin.script.romanized import read_pinyin, read_units
from vcd_mandarin.script.sandhi import Written

_LATIN = "A-Za-zÀ-ÖØ-öø-ʯ"
_TOKEN = re.compile(
    rf"""(?P<choice> \{{ [^{{}}]* \}} )
    | (?P<units> (?:[zcs]h|aa|ee|ii|oo|uu|vv|[bpmfdtnlgkhjqxrzcs]) \s+ [aeiouv][a-z]*[1-5] (?![{_LATIN}\d]) )
    | (?P<pinyin> [{_LATIN}] (?:[{_LATIN}\d] | (?<=[nl]u):(?=e?\d) | ['’-](?=[{_LATIN}]))* )
    | (?P<number> \d+ (?:[.,]\d+)* )
    | (?P<other> [^\W\d_{_LATIN}] (?:\s*[^\W\d_{_LATIN}])* | \S )""",
    re.VERBOSE,
)
# Unicode calls these punctuation, but a reader says them, or they are a broken choice.
_NOT_PAUSES = "%‰&@{}"
# These mark a title or a quotation, and need not interrupt a phrase.
_QUOTES = "\"'‘’“”「」『』《》〈〉"


def scan(text: str) -> tuple[list[list[Written]], list[str]]:
    """The phrases of `text`, which end at punctuation and line ends, and what could not be read."""
    phrases: list[list[Written]] = []
    problems = []
    for number, line in enumerate(_normalize(text).splitlines(), start=1):
        if line.lstrip().startswith("#"):
            continue
        phrases.append([])
        for token in _TOKEN.finditer(line):
            if _is_pause(token[0]):
                phrases.append([])
                continue
            try:
                phrases[-1] += _read_token(token)
            except ValueError as error:
                problems.append(f"line {number}: {error}")
    return [phrase for phrase in phrases if phrase], problems


def _normalize(text: str) -> str:
    """Fold full-width forms, and drop invisible marks such as joiners and variation selectors."""
    text = unicodedata.normalize("NFKC", text)
    return "".join(letter for letter in text if unicodedata.category(letter) not in ("Cf", "Mn"))


def _is_pause(token: str) -> bool:
    if len(token) > 1 or token in _NOT_PAUSES + _QUOTES:
        return False
    return unicodedata.category(token).startswith("P") or token in "~─"


def _read_token(token: re.Match[str]) -> list[Written]:
    text = token[0]
    if token["choice"]:
        return [_read_choice(text)]
    if token["units"]:
        return [read_units(text)]
    if token["pinyin"]:
        return read_pinyin(text)
    if token["number"]:
        raise ValueError(
            f'"{text}" can be read in several ways; write the number as it is spoken, in characters'
        )
    if text in _QUOTES:
        return []
    if text in "{|}":
        raise ValueError(f'"{text}" is not part of a choice; write one as {{摯|懇}}, on one line')
    characters = "".join(text.split())
    if unknown := "".join(letter for letter in characters if not is_character(letter)):
        raise ValueError(
            f"{unknown[:20]!r} has no Mandarin reading; write it in characters or pinyin, or remove it"
        )
    return read_characters(characters)


def _read_choice(choice: str) -> Written:
    options = list(_read_options(choice))
    readings = dict.fromkeys(reading for option in options for reading in option.readings)
    return Written(options[0].text, tuple(readings))


def _read_options(choice: str) -> Iterator[Written]:
    for option in choice[1:-1].split("|"):
        syllables = [syllable for token in _TOKEN.finditer(option) for syllable in _read_token(token)]
        if len(syllables) != 1:
            raise ValueError(f'each option of "{choice}" must be one syllable, as in 誠{{摯|懇}}')
        yield syllables[0]
