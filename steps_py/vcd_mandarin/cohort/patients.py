"""Who is the patient? One who is taken for two is both trained and tested on, so a doubt stops the run."""

import re
from collections import Counter, defaultdict

from vcd_mandarin.cohort.columns import NAME, SERIAL, rank_of
from vcd_mandarin.cohort.placeholders import is_nothing
from vcd_mandarin.cohort.records import Entry, Listing
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.table import Table
from vcd_mandarin.cohort.words import counted, fold, letters, plain, quoted, usual_spellings

EACH_ITS_OWN = "give --speaker-column none if each file is a different patient"


def id_key(text: str) -> str:
    """A key that leading zeros, punctuation, a closing ".0" and the Chinese script do not change."""
    parts = re.findall(r"\d+|\D+", re.sub(r"^(\d+)\.0+$", r"\1", plain(text)))
    return " ".join(
        filter(None, (part.lstrip("0") or "0" if part.isdecimal() else letters(part) for part in parts))
    )


def doubt_patient_column(table: Table, candidates: list[int], tasks: list[str], needed: bool) -> str | None:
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
        pairs = {
            (id_key(ours), id_key(theirs))
            for ours, theirs in zip(ids, table.column(other), strict=True)
            if not (is_nothing(ours) or is_nothing(theirs))
        }
        ours, theirs = len({pair[0] for pair in pairs}), len({pair[1] for pair in pairs})
        # A visit's or row's number divides the rows of a chart number, and never joins them.
        only_divides = (
            theirs == len(pairs) and rank_of(name) < NAME and rank_of(table.header[other]) == SERIAL
        )
        is_anonymous = theirs == 1 and rank_of(table.header[other]) == NAME
        if not (only_divides or is_anonymous or ours == theirs == len(pairs)):
            return (
                f'columns "{name}" ({counted(ours, "patient")}) and "{table.header[other]}" ({theirs}) could '
                "each be the patient, and group the rows differently; choose with --speaker-column"
            )
    is_bare_id = letters(name) in ("id", "编号")
    repeats = len(set(zip(ids, tasks, strict=True))) < len(ids)
    if needed and rank_of(name) == SERIAL and not (is_bare_id and repeats):
        return (
            f'column "{name}" may number the rows or visits, and not the patients; if it has one value for '
            f'each patient, give --speaker-column "{name}". If not, name the column that has'
        )
    return None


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
    for entry in entries:
        if re.fullmatch(r"\d(\.\d+)?e\+\d+", fold(entry.speaker)):
            problem = f'id "{entry.speaker}" has lost digits; format the column as text and enter it again'
            listing.complain(problem, entry.place)
        elif entry.speaker in words and rows[entry.speaker] > 2 and 5 * len(words) <= len(rows):
            problem = f'"{entry.speaker}" is unlike the other ids, which have digits; write the patient\'s id'
            listing.complain(problem, entry.place)

    alike = defaultdict(list)
    for speaker in sorted(rows):
        alike[id_key(speaker)].append(speaker)
    if settings.similar_ids == "same":
        for entry in entries:
            entry.speaker = max(alike[id_key(entry.speaker)], key=len)
    elif not settings.similar_ids and (pairs := [" / ".join(ids) for ids in alike.values() if len(ids) > 1]):
        listing.complain(
            f"ids differ only in leading zeros or in how they are written: {quoted(pairs, 5)}; give "
            "--similar-ids same if each pair is one patient, or --similar-ids different"
        )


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
