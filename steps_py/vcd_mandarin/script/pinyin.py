"""Numbered pinyin spelled in AISHELL-1's units: one initial and one toned final per syllable."""

import re

_SYLLABLE = re.compile(r"(zh|ch|sh|[bpmfdtnlgkhjqxrzcsyw]?)([a-z]+)([1-5])")

_FINAL_NAMES = (
    "a ai an ang ao e ei en eng er i ia ian iang iao ie in ing iong iu o ong ou "
    "u ua uai uan uang ueng ui un uo v van ve vn"
)
_FINALS = frozenset(_FINAL_NAMES.split())

# Pinyin's y and w stand for a glide that AISHELL-1 writes twice: as an initial, and inside the final.
_GLIDE_FINALS = {
    "yi": "i", "ya": "ia", "yan": "ian", "yang": "iang", "yao": "iao", "ye": "ie", "yin": "in",
    "ying": "ing", "yong": "iong", "you": "iu", "yo": "iu",
    "yu": "v", "yuan": "van", "yue": "ve", "yun": "vn",
    "wu": "u", "wa": "ua", "wai": "uai", "wan": "uan", "wang": "uang", "wei": "ui", "wen": "un",
    "weng": "ueng", "wo": "uo",
}  # fmt: skip

# The letter i is another vowel after these initials.
_APICAL_VOWELS = {"zh": "ix", "ch": "ix", "sh": "ix", "z": "iy", "c": "iy", "s": "iy", "r": "iz"}

# Syllables with no vowel (the interjection 嗯) have no unit of their own.
_SYLLABIC_NASALS = {"n": "en", "ng": "en"}

# Tones that the inventory lacks, and the nearest unit that it has.
_NEAREST_UNIT = {"er1": "er2", "ueng2": "ueng1", "iz1": "ix1", "iz2": "ix2", "iz3": "ix3", "iz5": "iz4"}


def syllable_units(syllable: str) -> tuple[str, str]:
    """The initial and final of `syllable`: "zhong1" gives ("zh", "ong1").

    The tone is a digit, 5 for neutral; ü may be written v. A syllable with no consonant gets the
    placeholder initial of its first vowel ("an4" gives ("aa", "an4")). Raises ValueError for anything
    that is not an initial and a final, such as an erhua form ("nar3").
    """
    spelled = syllable.lower().replace("ü", "v")
    match = _SYLLABLE.fullmatch(_SYLLABIC_NASALS.get(spelled[:-1], spelled[:-1]) + spelled[-1:])
    units = _toneless_units(match[1], match[2]) if match else None
    if match is None or units is None:
        raise ValueError(f'"{syllable}" is not a pinyin syllable with a tone from 1 to 5, such as "zhong1"')
    final = units[1] + match[3]
    return units[0], _NEAREST_UNIT.get(final, final)


def _toneless_units(initial: str, rest: str) -> tuple[str, str] | None:
    if initial in ("y", "w"):
        final = _GLIDE_FINALS.get(initial + rest.replace("v", "u"))
        return (final[0] * 2, final) if final else None
    if rest == "i" and initial in _APICAL_VOWELS:
        return initial, _APICAL_VOWELS[initial]
    if rest[0] == "u" and (initial in ("j", "q", "x") or (initial in ("n", "l") and rest == "ue")):
        rest = "v" + rest[1:]
    if rest not in _FINALS:
        return None
    if not initial:
        return (rest[0] * 2, rest) if rest[0] in "aeo" else None
    return None if rest == "er" else (initial, rest)


def pinyin_of(initial: str, final: str) -> str:
    """The numbered pinyin of a syllable's units: ("ii", "ian3") gives "yan3". ü is written v."""
    rest, tone = final[:-1], final[-1]
    if initial in ("ii", "uu", "vv"):
        return next(spelled for spelled, own in _GLIDE_FINALS.items() if own == rest) + tone
    if initial in ("aa", "ee", "oo"):
        return final
    if initial in ("j", "q", "x"):
        rest = rest.replace("v", "u")
    return initial + ("i" if rest in _APICAL_VOWELS.values() else rest) + tone
