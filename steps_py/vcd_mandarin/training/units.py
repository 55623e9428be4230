"""AISHELL-1's 217 units, in the order of the phones.txt that Kaldi's recipe makes."""

import numpy as np

from vcd_mandarin.arrays import Bools

_INITIALS = "aa b c ch d ee f g h ii j k l m n oo p q r s sh t uu vv x z zh"
_FINALS_IN_EVERY_TONE = (
    "a ai an ang ao e ei en eng i ia ian iang iao ie in ing iong iu ix iy o ong ou "
    "u ua uai uan uang ui un uo v van ve vn"
)
_OTHER_FINALS = "er2 er3 er4 er5 iz4 ueng1 ueng3 ueng4 ueng5"

_FINALS = [f"{final}{tone}" for final in _FINALS_IN_EVERY_TONE.split() for tone in range(1, 6)]
UNITS = ("sil", *sorted(_INITIALS.split() + _FINALS + _OTHER_FINALS.split()))
SILENCE = 0
COLUMN = {unit: column for column, unit in enumerate(UNITS)}

IS_FINAL: Bools = np.array([unit[-1].isdigit() for unit in UNITS])
IS_INITIAL: Bools = ~IS_FINAL & (np.arange(len(UNITS)) != SILENCE)
BASES, BASE_OF_UNIT = np.unique([unit.rstrip("12345") for unit in UNITS], return_inverse=True)
TONE_OF_UNIT = np.array([int(unit[-1]) if unit[-1].isdigit() else 0 for unit in UNITS])  # 0: has none

# The weight of a change of phone, on a path through a loop of syllables.
SWITCH = float(np.exp(-1.0))


def phones_text() -> str:
    """The contents of phones.txt."""
    return "".join(f"{name} {index}\n" for index, name in enumerate(("<eps>", *UNITS)))
