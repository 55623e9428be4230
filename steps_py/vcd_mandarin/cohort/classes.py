"""Turns diagnoses into classes by conf/classes.conf."""

import re
from pathlib import Path

from vcd_mandarin.cohort.records import Entry
from vcd_mandarin.cohort.words import fold, tidy, usual_spellings
from vcd_mandarin.errors import raise_problems
from vcd_mandarin.settings import conf_lines

FILE = "classes.conf"


def read_class_map(path: Path) -> dict[str, str]:
    """The class of each diagnosis named in the file, by its `_key`. A class also names itself."""
    class_of: dict[str, str] = {}
    problems = []
    for number, line in conf_lines(path):
        match = re.fullmatch(r"--([^=]*[^=\s])\s*=\s*(\S.*)", tidy(line))
        if not match:
            problems.append(f'line {number}: expected --class=diagnosis,diagnosis, found "{line}"')
            continue
        label = tidy(match[1])
        for diagnosis in filter(_key, map(tidy, [label, *re.split("[,，、]", match[2])])):
            if fold(earlier := class_of.setdefault(_key(diagnosis), label)) != fold(label):
                problems.append(
                    f'line {number}: "{diagnosis}" is in "{label}" here and in "{earlier}" above; keep one'
                )
    raise_problems(path, problems)
    return class_of


def assign_classes(entries: list[Entry], class_of: dict[str, str]) -> None:
    spelling = usual_spellings(entry.diagnosis for entry in entries) | usual_spellings(class_of.values())
    for entry in entries:
        entry.label = spelling[fold(class_of.get(_key(entry.diagnosis), entry.diagnosis))]


def _key(diagnosis: str) -> str:
    """Without the commas and quotation marks, which the file uses for its own ends."""
    return re.sub(r"[\s,、\"'“”‘’]", "", fold(diagnosis))
