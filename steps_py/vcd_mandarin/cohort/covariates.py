"""Tidies covariates and clinical inputs, whose values reach the report, and keeps out what identifies."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from vcd_mandarin.cohort.classes import spelling_key
from vcd_mandarin.cohort.placeholders import is_nothing, is_placeholder
from vcd_mandarin.cohort.records import Entry, Listing
from vcd_mandarin.cohort.values import is_date, is_number
from vcd_mandarin.cohort.words import fold, quoted, usual_spellings

# Fewer patients than this could be recognised by a value that only they have.
MIN_SHARING = 5
# Measurements and scores are shorter than chart numbers and telephone numbers.
_LONG_NUMBER = re.compile(r"\d{4,}|0\d{2,}")
# Among this many patients, a whole-number score is all but sure to repeat, or to leave gaps.
_MIN_SERIAL_LENGTH, _MIN_RUN_LENGTH = 50, 10
# With more numbers than this, a column is a quantity and not a list of codes.
MAX_CODES = 12


@dataclass(frozen=True)
class _Column:
    option: str
    name: str
    cells: dict[Entry, dict[str, str]]  # the entry's covariates or clinical inputs

    def values(self) -> dict[Entry, str]:
        """Those that are not blank."""
        return {entry: row[self.name] for entry, row in self.cells.items() if row[self.name]}

    def patients(self) -> dict[str, set[str]]:
        """Who has each value."""
        found = defaultdict(set)
        for entry, value in self.values().items():
            found[value].add(entry.speaker)
        return found

    def replace(self, values: dict[str, str]) -> None:
        for row in self.cells.values():
            row[self.name] = values.get(row[self.name], row[self.name])


def _columns(entries: list[Entry]) -> Iterator[_Column]:
    for option, cells in (
        ("--covariates", {entry: entry.covariates for entry in entries if entry.covariates}),
        ("--clinical-inputs", {entry: entry.clinical for entry in entries if entry.clinical}),
    ):
        yield from (_Column(option, name, cells) for name in next(iter(cells.values()), {}))


def tidy_covariates(listing: Listing) -> None:
    """Give each value one spelling, and numbers a decimal point. Placeholders become blank."""
    for column in _columns(listing.entries):
        written = list(column.values().values())
        numbers = {value for value in written if is_number(value)}
        words = {value for value in written if value not in numbers and not is_nothing(value)}
        if numbers and not words and not any(map(_is_none, written)):
            column.replace(
                {value: fold(value).replace(",", ".") if value in numbers else "" for value in written}
            )
            continue
        if len(numbers) > max(MAX_CODES, 4 * len(words)):
            odd = quoted(sorted(value for value in set(written) - numbers if not is_placeholder(value)), 5)
            listing.complain(
                f'{column.option}: "{column.name}" holds numbers but for {odd}; write a number or nothing'
            )
        spelling, has_signs = usual_spellings(written, spelling_key), "+" in map(fold, written)
        blank = {
            value for value in written if is_placeholder(value) and not (has_signs and fold(value) == "-")
        }
        column.replace({value: "" if value in blank else spelling[spelling_key(value)] for value in written})


def _is_none(value: str) -> bool:
    """Among numbers, "none" could be 0 or a blank."""
    return is_nothing(value) and not is_placeholder(value)


def refuse_identifiers(listing: Listing) -> None:
    """A column that tells the patients apart explains nothing, and would only name them."""
    for column in _columns(listing.entries):
        if why := _why_identifying(column):
            listing.complain(
                f'{column.option}: "{column.name}" {why}, and its values would appear in the report; '
                "use groups instead, such as the site or year"
            )


def _why_identifying(column: _Column) -> str | None:
    values, patients = column.values(), column.patients()
    copies = sum(
        fold(value) in (fold(entry.speaker), fold(entry.file), fold(PurePosixPath(entry.file).stem))
        for entry, value in values.items()
    )
    if copies > len(values) / 2:
        return "repeats the patient ids or file names"
    if sum(map(is_date, values.values())) > len(values) / 2:
        return "holds dates"
    everyone = {entry.speaker for entry in values}
    singled_out = set().union(*(speakers for speakers in patients.values() if len(speakers) == 1))
    if len(singled_out) <= len(everyone) / 2:
        return None
    if not all(map(is_number, patients)):
        return "has a value of its own for most patients"
    if not all(map(str.isdecimal, patients)):
        return None
    span = max(map(int, patients)) - min(map(int, patients)) + 1
    is_serial = singled_out == everyone and (
        len(everyone) >= _MIN_SERIAL_LENGTH or _MIN_RUN_LENGTH <= span <= 1.2 * len(patients)
    )
    is_long = (
        all(map(_LONG_NUMBER.fullmatch, patients)) and not 1900 <= min(map(int, patients)) <= 2100 - span
    )
    return "numbers the patients" if is_serial or is_long else None


def hide_rare_values(listing: Listing) -> None:
    """Number the texts that too few of the study's patients share. They stay apart, as a rival needs."""
    for column in _columns(listing.usable()):
        patients = column.patients()
        rare = sorted(value for value, speakers in patients.items() if len(speakers) < MIN_SHARING)
        if rare and not all(map(is_number, patients)):
            column.replace({value: f"(rare {number})" for number, value in enumerate(rare, 1)})
            listing.notes.append(
                f'Values of "{column.name}" that under {MIN_SHARING} patients share are shown as "(rare)".'
            )
