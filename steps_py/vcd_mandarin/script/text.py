"""The text that everyone read, as syllables in the acoustic model's units."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from vcd_mandarin.errors import UserError, raise_problems

MAX_SYLLABLES = 1000
_PROBLEMS_SHOWN = 10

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


def parse_script(text: str, name: str = "the script") -> Script:
    """Read characters, pinyin or units, in any mixture. `name` is what errors call the text."""
    # The dictionaries are slow to load, and prediction needs only Script.from_json.
    from vcd_mandarin.script.sandhi import add_sandhi
    from vcd_mandarin.script.scanner import scan

    phrases, problems = scan(text)
    if len(problems) > _PROBLEMS_SHOWN:
        name += ", counting only the first ones,"
    raise_problems(name, problems[:_PROBLEMS_SHOWN])
    syllables = tuple(
        Syllable(written, readings, number)
        for number, phrase in enumerate(phrases)
        for written, readings in add_sandhi(phrase)
    )
    if not syllables:
        raise UserError(f"{name} has no text; write what the patients read, or use --script none")
    if len(syllables) > MAX_SYLLABLES:
        raise UserError(
            f"{name} has {len(syllables)} syllables, and the limit is {MAX_SYLLABLES}; "
            "keep only the passage that everyone read, or use --script none"
        )
    return Script(syllables)


def read_script(path: Path) -> Script:
    from vcd_mandarin.text_files import read_text

    return parse_script(read_text(path), str(path))
