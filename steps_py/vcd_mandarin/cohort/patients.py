"""Who is the patient? One who is taken for two is both trained and tested on, so a doubt stops the run."""

import re
from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from vcd_mandarin.cohort.columns import NAME, SERIAL, rank_of
from vcd_mandarin.cohort.placeholders import is_nothing
from vcd_mandarin.cohort.records import Entry, Listing
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.words import counted, fold, letters, plain, quoted, usual_spellings

if TYPE_CHECKING:  # a prediction without a sheet does not load the readers of spreadsheets
    from vcd_mandarin.cohort.table import Table

EACH_ITS_OWN = "give --speaker-column none if each file is a different patient"
_FEWEST_PATIENTS = 5
_WITH_ENDING = re.compile(r"(.*\d)(?:[-_ .(/]+(\w{1,8})\)?|([^\W\d]+\d?))")
# An ending that takes more forms than this numbers the patients, as in 2024-001, and not their visits.
_MAX_ENDINGS = 6


def id_key(text: str) -> str:
    """A key that leading zeros, punctuation, a closing ".0" and the Chinese script do not change."""
    parts = re.findall(r"\d+|\D+", re.sub(r"^(\d+)\.0+$", r"\1", plain(text)))
    return " ".join(
        filter(None, (part.lstrip("0") or "0" if part.isdecimal() else letters(part) for part in parts))
    )


def doubt_patient_column(table: "Table", candidates: list[int], tasks: list[str], needed: bool) -> str | None:
    """Why the first of `candidates` cannot be taken for the patient. `tasks` has a cell for each row."""
    if not candidates:
        present = quoted(filter(None, table.header))
        missing = (
            f"no column among {present} gives the patient; name it with --speaker-column, or {EACH_ITS_OWN}"
        )
        return missing if needed else None
    chosen, *others = candidates
    name, ids = table.header[chosen], table.column(chosen)
    for other in others:
        if doubt := _compare_columns(table, chosen, other):
            return doubt
    is_bare_id = letters(name) in ("id", "编号")
    repeats = len(set(zip(ids, tasks, strict=True))) < len(ids)
    if needed and rank_of(name) == SERIAL and not (is_bare_id and repeats):
        return (
            f'column "{name}" may number the rows or visits, and not the patients; if it has one value for '
            f'each patient, give --speaker-column "{name}". If not, name the column that has'
        )
    return None


def _compare_columns(table: "Table", chosen: int, other: int) -> str | None:
    """Why `other` puts the `chosen` column in doubt, judged by the rows that fill both."""
    rows = {
        (id_key(row.cells[chosen]), id_key(row.cells[other])): row
        for row in reversed(table.rows)
        if not (is_nothing(row.cells[chosen]) or is_nothing(row.cells[other]))
    }
    ours, theirs = Counter(pair[0] for pair in rows), Counter(pair[1] for pair in rows)
    if len(ours) == len(theirs) == len(rows):
        return None
    if rank_of(table.header[chosen]) < NAME:
        # A visit's or row's number divides the rows of a chart number, and never joins them.
        if rank_of(table.header[other]) == SERIAL and len(theirs) == len(rows):
            return None
        # Names that were masked, or a study's own number, are too few to be the patients.
        if len(theirs) < _FEWEST_PATIENTS and len(ours) > 4 * len(theirs):
            return None
    side = 1 if len(theirs) < len(rows) else 0
    shared = next(pair[side] for pair in reversed(rows) if (ours, theirs)[side][pair[side]] > 1)
    first, second, *_ = sorted(row.number for pair, row in rows.items() if pair[side] == shared)
    return (
        f'columns "{table.header[chosen]}" ({counted(len(ours), "patient")}) and "{table.header[other]}" '
        f"({len(theirs)}) could each be the patient, and only one joins rows {first} and {second}; "
        "choose with --speaker-column"
    )


def require_ids(listing: Listing) -> None:
    way_out = "" if any(entry.speaker for entry in listing.entries) else f", or {EACH_ITS_OWN}"
    for entry in listing.entries:
        if entry.file and not entry.speaker:
            listing.complain(f"no patient id; fill it in, so that visits stay together{way_out}", entry.place)


def unify_case(entries: list[Entry]) -> None:
    """Ids that differ only in letter case or width are one patient's."""
    spelling = usual_spellings(entry.speaker for entry in entries)
    for entry in entries:
        entry.speaker = spelling[fold(entry.speaker)]


def settle_ids(listing: Listing, settings: CohortSettings) -> None:
    """Join or refuse ids that may be one patient's, and refuse those that are no ids."""
    entries = [entry for entry in listing.entries if entry.speaker]
    rows = Counter(entry.speaker for entry in entries)
    words = {speaker for speaker in rows if not re.search(r"\d", speaker)}
    # A word among ids with digits, such as "same patient", would make one patient of strangers.
    strays = {word for word in words if rows[word] > 1 or re.match("same|同", plain(word))}
    if 5 * len(words) > len(rows):
        strays = set()
    for entry in entries:
        if re.fullmatch(r"\d(\.\d+)?e\+\d+", fold(entry.speaker)):
            problem = f'id "{entry.speaker}" has lost digits; format the column as text and enter it again'
            listing.complain(problem, entry.place)
        elif entry.speaker in strays:
            problem = f'"{entry.speaker}" is unlike the other ids, which have digits; write the patient\'s id'
            listing.complain(problem, entry.place)

    stem = _without_visit_endings(entries)
    key = {speaker: id_key(stem.get(speaker, speaker)) for speaker in sorted(rows)}
    alike = defaultdict(list)
    for speaker in key:
        alike[key[speaker]].append(speaker)
    if settings.similar_ids == "same":
        for entry in entries:
            entry.speaker = max(alike[key[entry.speaker]], key=len)
    elif not settings.similar_ids and (pairs := [" / ".join(ids) for ids in alike.values() if len(ids) > 1]):
        listing.complain(
            f"ids differ only in leading zeros, punctuation or an ending: {quoted(pairs, 5)}; give "
            "--similar-ids same if each set is one patient, or --similar-ids different"
        )


def _without_visit_endings(entries: list[Entry]) -> dict[str, str]:
    """The patient's part of each id such as "P07-2" or "P07post", if the endings could name visits."""
    matches = {entry.speaker: _WITH_ENDING.fullmatch(plain(entry.speaker)) for entry in entries}
    stem = {speaker: match[1] for speaker, match in matches.items() if match}
    endings = {match[2] or match[3] for match in matches.values() if match}
    sexes = {(stem.get(entry.speaker, plain(entry.speaker)), entry.sex) for entry in entries if entry.sex}
    is_consistent = len(sexes) == len({patient for patient, _ in sexes})
    return stem if len(endings) <= _MAX_ENDINGS and is_consistent else {}


def settle_sex(listing: Listing) -> None:
    """A patient has one sex, and any of the patient's rows may give it."""
    first: dict[str, Entry] = {}
    for entry in listing.entries:
        if (
            entry.sex
            and entry.speaker
            and (earlier := first.setdefault(entry.speaker, entry)).sex != entry.sex
        ):
            both = f'"{entry.sex.upper()}" here and "{earlier.sex.upper()}" in {earlier.place}'
            listing.complain(f"patient {entry.speaker} is {both}; check the id or the sex", entry.place)
    for entry in listing.entries:
        entry.sex = first.get(entry.speaker, entry).sex
