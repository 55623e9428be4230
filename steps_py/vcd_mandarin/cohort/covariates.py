"""Tidies covariates, and keeps identifiers out of them, since their values reach the report."""

import re
from collections import defaultdict
from pathlib import PurePosixPath

from vcd_mandarin.cohort.columns import header_key, role_of
from vcd_mandarin.cohort.records import Entry, Listing
from vcd_mandarin.cohort.words import fold, is_unknown, usual_spellings

_IDENTIFYING_HEADER = re.compile(
    r"^(first|last|full|given|family|sur)name$|birth|^dob$|^(tel|telephone|phone|mobile)(no|number)?$|email|address"
    r"|^ssn$|nationalid|passport|^utterance$|姓名|生日|出生|電話|电话|地址|住址|身分證|身份證|身份证"
)
_DATE = re.compile(r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?")
# Measurements and scores are shorter than chart numbers, telephone numbers and dates without separators.
_LONG_NUMBER = re.compile(r"\d{5,}|0\d{2,}")
# Among this many patients, a whole-number score is all but sure to repeat.
_MIN_SERIAL_LENGTH = 50


def check_covariates(listing: Listing) -> None:
    entries = [entry for entry in listing.entries if entry.covariates]
    for name in entries[0].covariates if entries else ():
        _tidy_values(name, entries)
        if why := _why_identifying(name, [entry for entry in entries if entry.covariates[name]]):
            problem = f'--covariates: "{name}" {why}, and covariates appear in the report; use groups instead'
            listing.problems.append(("", problem))


def _tidy_values(name: str, entries: list[Entry]) -> None:
    spelling = usual_spellings(entry.covariates[name] for entry in entries)
    known = [key for key in spelling if not is_unknown(key)]
    if all(map(_NUMBER.fullmatch, known)):
        spelling = {key: key.replace(",", ".") for key in known}
    for entry in entries:
        key = fold(entry.covariates[name])
        entry.covariates[name] = "" if is_unknown(key) else spelling[key]


def _why_identifying(name: str, entries: list[Entry]) -> str | None:
    if role_of(name) in ("file", "speaker") or _IDENTIFYING_HEADER.search(header_key(name)):
        return "names an identifier"
    patients = defaultdict(set)
    for entry in entries:
        patients[entry.covariates[name]].add(entry.speaker)
    copies = sum(
        fold(entry.covariates[name])
        in (fold(entry.speaker), fold(entry.file), fold(PurePosixPath(entry.file).stem))
        for entry in entries
    )
    if copies > len(entries) / 2:
        return "repeats the patient ids or file names"
    if any(map(_DATE.match, patients)):
        return "holds dates"
    everyone = {entry.speaker for entry in entries}
    singled_out = set().union(*(speakers for speakers in patients.values() if len(speakers) == 1))
    if all(_NUMBER.fullmatch(value) and not _LONG_NUMBER.fullmatch(value) for value in patients):
        is_serial = all(map(str.isdecimal, patients)) and singled_out == everyone
        return "numbers the patients" if is_serial and len(everyone) >= _MIN_SERIAL_LENGTH else None
    return "has a value of its own for most patients" if len(singled_out) > len(everyone) / 2 else None
