"""Reads a script as users write it. This is slow to import, so later stages use the stored form."""

from pathlib import Path

from vcd_mandarin.errors import UserError, raise_problems
from vcd_mandarin.script.accent import usual_accent
from vcd_mandarin.script.sandhi import add_sandhi
from vcd_mandarin.script.scanner import scan
from vcd_mandarin.script.text import Script, Syllable
from vcd_mandarin.text_files import read_text

MAX_SYLLABLES = 1000
_PROBLEMS_SHOWN = 10


def parse_script(text: str, name: str = "the script") -> Script:
    """Read characters, pinyin or units, in any mixture. `name` is what errors call the text."""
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
    return Script(syllables, accent=usual_accent(Script(syllables).units), one_reading=True)


def read_script(path: Path) -> Script:
    return parse_script(read_text(path), str(path))
