"""Turns diagnoses into classes by conf/classes.conf."""

import functools
import re
from collections.abc import Iterable
from pathlib import Path

from vcd_mandarin.cohort.placeholders import is_placeholder
from vcd_mandarin.cohort.records import Entry
from vcd_mandarin.cohort.words import plain, tidy, usual_spellings
from vcd_mandarin.errors import raise_problems
from vcd_mandarin.settings import conf_lines

FILE = "classes.conf"


def read_class_map(path: Path) -> dict[str, str]:
    """The class of each diagnosis named in the file, by its `spelling_key`. A class also names itself."""
    class_of: dict[str, str] = {}
    problems = []
    for number, line in conf_lines(path):
        match = re.fullmatch(r"--([^=]*[^=\s])\s*=\s*(\S.*)", tidy(line))
        if not match:
            problems.append(f'line {number}: expected --class=diagnosis,diagnosis, found "{line}"')
            continue
        label = tidy(match[1])
        for diagnosis in filter(spelling_key, map(tidy, [label, *re.split("[,，、]", match[2])])):
            if spelling_key(earlier := class_of.setdefault(spelling_key(diagnosis), label)) != spelling_key(
                label
            ):
                problems.append(
                    f'line {number}: "{diagnosis}" is in "{label}" here and in "{earlier}" above; keep one'
                )
    raise_problems(path, problems)
    return class_of


def assign_classes(entries: list[Entry], class_of: dict[str, str], kept: Iterable[str]) -> None:
    """Set each entry's `label`. A placeholder has none, unless `class_of` or `kept` names it."""
    named = {*class_of, *map(spelling_key, kept)}
    spelling = usual_spellings((entry.diagnosis for entry in entries), spelling_key)
    spelling |= usual_spellings(class_of.values(), spelling_key)
    for entry in entries:
        key = spelling_key(entry.diagnosis)
        if key and (key in named or not is_placeholder(entry.diagnosis)):
            entry.label = spelling[spelling_key(class_of[key]) if key in class_of else key]


@functools.lru_cache(4096)
def spelling_key(diagnosis: str) -> str:
    """A key without what never changes a diagnosis: case, script, spacing, hyphens and a full stop.

    It also lacks commas and quotation marks, which the file uses for its own ends.
    """
    text = re.sub(r"^(\d+)\.0+$", r"\1", plain(diagnosis)).rstrip(".。")
    text = re.sub(r"(?<=\d)[\s,、]+(?=\d)", ";", text)  # "1, 2" is not "12"
    return re.sub(r"[\s,、\"'“”‘’]|(?<=[^\W\d])[-_](?=[^\W\d])", "", text)
