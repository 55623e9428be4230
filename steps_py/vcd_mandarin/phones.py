"""Phone inventories."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vcd_mandarin.tables import read_keyed

# Stands where a phoneme would, for the mean of the whole recording.
WHOLE = "<all>"

_SILENCE = {"sil", "sp", "spn", "nsn", "lau", "noise", "gbg", "oov", "unk", "brh", "cgh", "smk"}
_ZERO_INITIALS = {"aa", "ee", "ii", "oo", "uu", "vv"}
_CONSONANTS = {
    "stop": {"b", "d", "g"},
    "aspirate": {"p", "t", "k", "h", "hh"},
    "sonorant": {"m", "n", "ng", "l", "r"},
}
FAMILIES = ("open", "mid", "front", "back", "glide", *_CONSONANTS, "fricative", "pause")
# Beside a phones.txt whose names do not show their families: lines of "phone family".
FAMILIES_FILE = "families.txt"
NO_FAMILY = "none"


def toneless(phone: str) -> str:
    return re.sub(r"(?<=\D)\d$", "", phone)


def read_phones(path: Path) -> list[str]:
    """The phones of a Kaldi phones.txt in PPG column order (column = phone id - 1)."""
    ids = {name: int(index) for name, index in read_keyed(path).items()}
    return sorted((name for name in ids if ids[name] > 0 and not name.startswith("#")), key=ids.__getitem__)


@dataclass(frozen=True)
class Ties:
    """The groups of phones that an acoustic model cannot tell apart."""

    groups: tuple[tuple[str, ...], ...] = ()

    def group_of(self, phone: str) -> tuple[str, ...]:
        return next((group for group in self.groups if phone in group), (phone,))

    def name_of(self, phone: str) -> str:
        """The phone with its twins, such as "a3/a2"."""
        return "/".join(self.group_of(phone))


def read_ties(folder: Path) -> Ties:
    """From the tied_phones.txt of stage 2 or 3, which has a line for each group."""
    lines = (folder / "tied_phones.txt").read_text(encoding="utf-8").splitlines()
    return Ties(tuple(tuple(line.split()) for line in lines))


def without_position(name: str) -> str:
    """A phone without Kaldi's mark for its position in a word."""
    return re.sub("_[BEIS]$", "", name)


def is_silence(name: str) -> bool:
    """Whether a phone stands for silence or noise, under the names that Kaldi's recipes use."""
    return name.lower().strip("<>[]!") in _SILENCE


def family_of(name: str) -> str:
    """One of FAMILIES, from the spelling: exact for AISHELL-1's units, and near for other inventories."""
    base = name.lower().rstrip("0123456789")
    if is_silence(name):
        return "pause"
    if name in _ZERO_INITIALS or base in ("w", "y"):
        return "glide"
    if base[:1] in "aeiou" or (base[:1] == "v" and name[-1].isdigit()):
        return (
            "open" if "a" in base else "front" if base[:1] in "iv" else "back" if base[:1] in "uo" else "mid"
        )
    return next((family for family, members in _CONSONANTS.items() if base in members), "fricative")


def read_families(folder: Path, phones: Sequence[str]) -> dict[str, str]:
    """The family of each of `phones`, which are those of `folder`: an imported model, or stage 2's or 3's."""
    listed = read_keyed(folder / FAMILIES_FILE) if (folder / FAMILIES_FILE).exists() else {}
    return {phone: listed.get(phone) or family_of(phone) for phone in phones}
