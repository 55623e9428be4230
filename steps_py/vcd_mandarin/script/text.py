"""The text that everyone read, as syllables in the acoustic model's units."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

Reading = tuple[str, str]


@dataclass(frozen=True)
class Syllable:
    """`readings` are (initial, final) pairs, the standard one first; `phrase` counts from 0."""

    text: str
    readings: tuple[Reading, ...]
    phrase: int


@dataclass(frozen=True)
class Script:
    syllables: tuple[Syllable, ...]

    @property
    def units(self) -> set[str]:
        """Every unit of every accepted reading."""
        return {unit for syllable in self.syllables for reading in syllable.readings for unit in reading}

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Script":
        return cls(
            tuple(
                Syllable(item["text"], tuple(map(tuple, item["readings"])), item["phrase"])
                for item in json.loads(text)["syllables"]
            )
        )


def load_script(path: Path | None) -> Script | None:
    """The script that the read-script step stored, which is an empty file if there is none."""
    text = path.read_text(encoding="utf-8") if path and path.exists() else ""
    return Script.from_json(text) if text else None
