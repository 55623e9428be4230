"""The readings of words in pinyin, and of syllables written as the model's units."""

import re
import unicodedata
from functools import cache

from pypinyin.constants import PINYIN_DICT

from vcd_mandarin.script.pinyin import syllable_units
from vcd_mandarin.script.sandhi import Written
from vcd_mandarin.script.text import NO_SYLLABLE, Reading

# Combining macron, acute, caron, the breve that is often typed for a caron, and grave.
_TONE_MARKS = {"\u0304": "1", "\u0301": "2", "\u030c": "3", "\u0306": "3", "\u0300": "4"}
_TEXTBOOK_LETTERS = str.maketrans("ɑɡ", "ag")
# "nar3" is na3 and the suffix r, but "er2" is a syllable.
_TONE_AFTER_SUFFIX = re.compile(r"(?<=[a-zü])(?<!\be)(?<!\de)r([1-5])", re.IGNORECASE)
_LONGEST_SYLLABLE = len("zhuang1")
_LONGEST_WORD = 200

# The only words that may stand without a tone. Any other is more likely English, or a tone left out.
_PARTICLES = frozenset(
    ["a", "ba", "de", "di", "ge", "guo", "la", "le", "ma", "me", "men", "ne", "ya", "zhe", "zi"]
)


def read_pinyin(word: str) -> list[Written]:
    """The syllables of a word such as "shuōle", "nv3er2" or "Xī'ān"; one with no tone is neutral."""
    syllables: list[str] = []
    for part in re.split("['’-]", _TONE_AFTER_SUFFIX.sub(r"\1r", word.replace("u:", "ü"))):
        split = _split(part) if len(part) <= _LONGEST_WORD else None
        if split is None:
            raise ValueError(
                f'"{word[:30]}" is not pinyin; write what is spoken, in characters or as in zhong1'
            )
        syllables += split
    if not any(_spelling(syllable)[1] for syllable in syllables) and word.lower() not in _PARTICLES:
        raise ValueError(f'"{word}" has no tone; write zhong1 or zhōng (5 if neutral), or use characters')
    return [Written(syllable, _readings(syllable)) for syllable in syllables]


def read_units(text: str) -> Written:
    """A syllable written as an initial and a final, such as "zh ix4"."""
    initial, final = text.split()
    if (initial, final) not in _known_readings():
        raise ValueError(
            f'"{initial} {final}" is not a Mandarin syllable in AISHELL-1\'s units, such as "zh ix4"'
        )
    return Written(f"{initial} {final}", ((initial, final),))


def _spelling(syllable: str) -> tuple[str, str]:
    """The plain letters of `syllable`, with v for ü, and its tones as digits (none, if it shows none)."""
    letters = unicodedata.normalize("NFD", syllable.lower().translate(_TEXTBOOK_LETTERS))
    letters = re.sub("[0-5]$", "", letters).replace("u\u0308", "v")
    tones = "".join(_TONE_MARKS.get(letter, "") for letter in letters)
    if syllable[-1] in "012345":
        tones += syllable[-1].replace("0", "5")
    return "".join(letter for letter in letters if letter not in _TONE_MARKS), tones


def _reading(syllable: str) -> Reading:
    letters, tone = _spelling(syllable)
    # The suffix of "huār" is a light 兒.
    return syllable_units("er5" if letters == "r" else letters + (tone or "5"))


def _readings(syllable: str) -> tuple[Reading, ...]:
    is_suffix = _spelling(syllable)[0] == "r"
    return (_reading(syllable), NO_SYLLABLE) if is_suffix else (_reading(syllable),)


def _is_syllable(text: str, may_be_suffix: bool) -> bool:
    letters, tones = _spelling(text)
    if letters == "r":
        return may_be_suffix and tones in ("", "5")
    try:
        return len(tones) <= 1 and letters not in ("n", "ng") and _reading(text) in _known_readings()
    except ValueError:
        return False


@cache
def _split(word: str, inside: bool = False) -> tuple[str, ...] | None:
    """`word` as syllables, or None.

    By pinyin's rule, a syllable inside a word starts with a, e or o only after an apostrophe, so "fāngàn" is
    fān gàn. Writers often drop the apostrophe, so that split is only preferred.
    """
    if not word:
        return ()
    ends = range(min(len(word), _LONGEST_SYLLABLE), 0, -1)
    for end in sorted(ends, key=lambda end: _needs_apostrophe(word, end)):
        if _is_syllable(word[:end], inside) and (rest := _split(word[end:], True)) is not None:
            return (word[:end], *rest)
    return None


def _needs_apostrophe(word: str, end: int) -> bool:
    return end < len(word) and not word[end - 1].isdigit() and _spelling(word[end])[0] in ("a", "e", "o")


@cache
def _known_readings() -> frozenset[Reading]:
    """Every syllable that some character has, in every tone."""
    spellings = {_spelling(syllable)[0] for syllable in set(",".join(PINYIN_DICT.values()).split(","))}
    readings = set()
    for letters in spellings:
        try:
            readings |= {syllable_units(letters + tone) for tone in "12345"}
        except ValueError:  # Interjections such as hm have no units.
            continue
    return frozenset(readings)
