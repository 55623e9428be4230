"""The tones that a syllable takes from its neighbours."""

from typing import NamedTuple

from vcd_mandarin.script.text import NO_SYLLABLE, Reading

# After these, 一 is a digit or an ordinal, and keeps its first tone.
_BEFORE_PLAIN_YI = set("第初十零〇二三四五六七八九")
_YI = ("ii", "i1")
_BU = ("b", "u4")


class Written(NamedTuple):
    """A syllable as it stands in the text, and its readings with the standard one first."""

    text: str
    readings: tuple[Reading, ...]


def add_sandhi(phrase: list[Written]) -> list[Written]:
    """`phrase` with the changed tones of 一, 不 and a third tone before another."""
    # Erhua needs a syllable to colour.
    first = phrase[0]
    phrase = [Written(first.text, tuple(item for item in first.readings if item != NO_SYLLABLE)), *phrase[1:]]
    changed = []
    for index, syllable in enumerate(phrase[:-1]):
        previous = phrase[index - 1].text if index else ""
        readings = _readings_in_context(syllable, previous, following=phrase[index + 1])
        changed.append(Written(syllable.text, tuple(dict.fromkeys(readings))))
    return changed + phrase[-1:]


def _readings_in_context(syllable: Written, previous: str, following: Written) -> list[Reading]:
    readings = list(syllable.readings)
    # 個 is a fourth tone even where it is spoken lightly.
    before_fourth = _tone(following.readings[0]) == "4" or following.readings[0] == ("g", "e5")
    if syllable.text == "一" and previous not in _BEFORE_PLAIN_YI:
        return [_with_tone(_YI, "2" if before_fourth else "4"), _YI, *readings]
    if syllable.text == "不" and before_fourth:
        return [_with_tone(_BU, "2"), _BU, *readings]
    # Pinyin does not say whether yi1 is 一 or 衣, so there the change is only allowed.
    if syllable.text[0].isascii() and (_YI in readings or (_BU in readings and before_fourth)):
        readings.append(_with_tone(readings[0], "2" if before_fourth else "4"))
    # Dictionaries and AISHELL-1's transcripts keep the third tone, so it stays the standard reading.
    if any(_tone(reading) == "3" for reading in following.readings):
        readings += [_with_tone(reading, "2") for reading in syllable.readings if _tone(reading) == "3"]
    return readings


def _tone(reading: Reading) -> str:
    return reading[1][-1] if reading else ""


def _with_tone(reading: Reading, tone: str) -> Reading:
    return reading[0], reading[1][:-1] + tone
