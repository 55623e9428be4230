"""The text that everyone read, as syllables in AISHELL-1's units, and how it is looked for in a recording."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

# An initial and a final, or NO_SYLLABLE.
Reading = tuple[str, ...]
# The 兒 of 哪兒 may only colour the syllable before it.
NO_SYLLABLE: Reading = ()


@dataclass(frozen=True)
class Syllable:
    """`readings` has the standard one first; `phrase` counts from 0."""

    text: str
    readings: tuple[Reading, ...]
    phrase: int


@dataclass(frozen=True)
class Script:
    """The defaults are what a saved model of format 1, which stores only the syllables, was trained with."""

    syllables: tuple[Syllable, ...]
    accent: dict[str, list[str]] = field(default_factory=dict)  # the units that may be heard for a unit
    spellings: dict[str, list[str]] = field(default_factory=dict)  # a unit's phones, in a model with others
    one_reading: bool = False  # whether all speech but one reading of the script is left out

    @property
    def units(self) -> set[str]:
        """Every unit of every accepted reading."""
        return {unit for syllable in self.syllables for reading in syllable.readings for unit in reading}

    @property
    def phones(self) -> set[str]:
        """The same in the acoustic model's phones."""
        return self.phones_of(self.units)

    def phones_of(self, units: Iterable[str]) -> set[str]:
        if not self.spellings:
            return set(units)
        # These initials are silent, and are spelled by any vowel that can begin a syllable.
        spoken = set(units) - {"aa", "ee", "oo"}
        return {phone for unit in spoken for phone in self.spellings.get(unit, [])}

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Script":
        fields = json.loads(text)
        syllables = tuple(
            Syllable(item["text"], tuple(map(tuple, item["readings"])), item["phrase"])
            for item in fields.pop("syllables")
        )
        return cls(syllables, **fields)


def load_script(path: Path | None) -> Script | None:
    """The script that the read-script step stored, which is an empty file if there is none."""
    text = path.read_text(encoding="utf-8") if path and path.exists() else ""
    return Script.from_json(text) if text else None
