"""Which of a model's phones sound like a unit of the script."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from vcd_mandarin.arrays import Bools
from vcd_mandarin.tables import read_keyed

# In an imported model with other phones: lines of "unit phone...".
SPELLINGS_FILE = "spellings.txt"

# Initials by manner and by place. A syllable with no consonant has a placeholder initial, such as "ii".
_INITIAL_CLASSES = (
    ("b d g", "p t k", "z zh j", "c ch q", "s sh x", "f h", "m n l r", "aa ee oo ii uu vv"),
    ("b p f", "d t", "g k h", "z c s zh ch sh", "j q x", "m n", "l r", "aa ee oo", "ii vv", "uu"),
)
# Finals by the sound that they start on, and by the one that they end on.
_FINAL_CLASSES = (
    (
        "a ai an ang ao", "e ei en eng er ix iy iz", "i in ing v vn", "ia ian iang iao ie iong iu van ve",
        "o ong ou u ueng ui un uo", "ua uai uan uang",
    ),
    (
        "a ia ua an uan ang iang uang", "ai uai ei ui ie ve ian van", "ao iao o uo ou iu u",
        "e er ix iy iz", "en eng un ueng ong iong", "i v in ing vn",
    ),
)  # fmt: skip
_CLASS_OF = [
    {base: members for members in initials + finals for base in members.split()}
    for initials, finals in zip(_INITIAL_CLASSES, _FINAL_CLASSES, strict=True)
]
_INITIALS = frozenset(" ".join(_INITIAL_CLASSES[0]).split())
PLACEHOLDERS = frozenset(_INITIAL_CLASSES[0][-1].split())
UNITS = [
    *sorted(_INITIALS),
    *(base + tone for base in " ".join(_FINAL_CLASSES[0]).split() for tone in "12345"),
]


def base_and_tone(name: str) -> tuple[str, str]:
    """The tone is empty for an initial, and in a model without tones, whose "a" stands for "a2" too."""
    base = name.rstrip("12345")
    return base, name[len(base) :]


def has_every_unit(phones: Sequence[str]) -> bool:
    """Whether the phones are AISHELL-1's, in some tones or none."""
    return {base_and_tone(phone)[0] for phone in phones} >= _CLASS_OF[0].keys()


def read_spellings(model: Path) -> dict[str, list[str]]:
    """The phones of each unit in an imported model; empty if its lexicon was not needed or not found."""
    table = read_keyed(model / SPELLINGS_FILE) if (model / SPELLINGS_FILE).exists() else {}
    return {unit: phones.split() for unit, phones in table.items()}


def likeness(phones: Sequence[str], units: Sequence[str], spellings: Mapping[str, list[str]]) -> Bools:
    """(5, phones, units): whether a phone is the unit, is it in some tone, shares either of its two broad
    classes, or is at least an initial for an initial and a final for a final.

    Given the `spellings` of units in other phones, a phone is as like a unit as any that it helps to spell.
    """
    if spellings:
        spells = np.array([[phone in spelling for spelling in spellings.values()] for phone in phones])
        return np.asarray(spells @ likeness(list(spellings), units, {}))
    heard = [base_and_tone(phone) for phone in phones]
    wanted = [base_and_tone(unit) for unit in units]

    def same(label: dict[str, str]) -> Bools:
        left = np.array([label.get(base, "phone") for base, _ in heard])
        return np.asarray(left[:, None] == np.array([label.get(base, "unit") for base, _ in wanted]))

    same_base = same({base: base for base in _CLASS_OF[0]})
    same_tone = np.array([[own in ("", tone) for _, tone in wanted] for _, own in heard])
    same_kind = same({base: str(base in _INITIALS) for base in _CLASS_OF[0]})
    return np.stack([same_base & same_tone, same_base, *map(same, _CLASS_OF), same_kind])
