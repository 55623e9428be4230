"""Gives each entry its task, and joins the entries of one patient and visit into a case."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from vcd_mandarin.cohort.patients import id_key
from vcd_mandarin.cohort.placeholders import is_placeholder
from vcd_mandarin.cohort.records import Entry, Listing, Task
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.values import task_named
from vcd_mandarin.cohort.words import counted, fold

# A number, perhaps after a word, or a date with the year first.
_SORTABLE = re.compile(r"(\D+ )?\d+( \D+)?|\d{3,4}( \d+)+")


def assign_tasks(listing: Listing, written: Sequence[str], settings: CohortSettings) -> bool:
    """`written` has a cell for each entry. Returns whether they give tasks: a `task` may be another thing."""
    named = {text: task_named(text) for text in set(written)}
    gives_tasks = any(named.values()) or fold(settings.task_column) not in ("", "none")
    for entry, text in zip(listing.entries, written, strict=True):
        entry.task = named[text] or Task(settings.task or entry.task)
        if settings.task and entry.task != settings.task:
            problem = f'the task is "{text}", but --task says {settings.task} for every row; give --task ""'
            listing.complain(f"{problem}, or --task-column none", entry.place)
        elif gives_tasks and not named[text] and not (settings.task and is_placeholder(text)):
            problem = f'task "{text}" is neither speech nor vowel; write one of those'
            listing.complain(f"{problem}, or give --task-column none if it means something else", entry.place)
    return gives_tasks


def assign_cases(listing: Listing, settings: CohortSettings, names_tasks: bool) -> None:
    """Set each entry's `case`.

    A column called `visit` may mean something else, such as the kind of visit. It joins two takes, or
    reorders visits, only if the user named it, or it holds numbers or dates and the sheet `names_tasks`.
    """
    are_numbered = all(re.search(r"\d", entry.visit) for entry in listing.entries if entry.visit)
    visits_are_sure = bool(settings.visit_column) or (names_tasks and are_numbered)
    patients = defaultdict(list)
    for entry in listing.entries:
        if entry.speaker and entry.file:
            patients[entry.speaker].append(entry)
    for entries in patients.values():
        for number, case in enumerate(_cases(entries, listing, visits_are_sure)):
            for entry in case:
                entry.case = number


def _cases(entries: list[Entry], listing: Listing, visits_are_sure: bool) -> list[list[Entry]]:
    """One patient's entries, by visit."""
    first, tasks = entries[0], Counter(entry.task for entry in entries)
    visits: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        visits[id_key(entry.visit) or f"?{entry.place}"].append(entry)
    if len(tasks) > 1 and not all(entry.visit for entry in entries):
        if len(entries) == 2:
            return [entries]
        listing.complain(
            f"patient {first.speaker} has {counted(tasks[Task.SPEECH], 'reading')} and "
            f'{counted(tasks[Task.VOWEL], "vowel")}; say which belong together in a column "visit", '
            "filled in each of these rows, or name that column with --visit-column",
            first.place,
        )
    if visits_are_sure:
        is_sortable = (
            all(map(_SORTABLE.fullmatch, visits)) and len({re.sub(r"\d", "", key) for key in visits}) == 1
        )
        return [visits[key] for key in (sorted(visits, key=_numbers) if is_sortable else visits)]
    for case in visits.values():
        if len({entry.task for entry in case}) < len(case):
            listing.complain(
                "shares its patient and visit with a row above. If such rows are takes of one visit, confirm "
                "the column with --visit-column; if each is a case of its own, give --visit-column none",
                case[-1].place,
            )
    return list(visits.values())


def _numbers(key: str) -> list[int]:
    return [int(part) for part in key.split() if part.isdecimal()]


def settle_cases(listing: Listing) -> None:
    """A visit has one diagnosis, age and value of each clinical input, and any of its rows may give it."""
    cases = defaultdict(list)
    for entry in listing.entries:
        if entry.speaker and entry.file:
            cases[entry.speaker, entry.case].append(entry)
    for case in cases.values():
        diagnosed = _source(case, "diagnosis", [entry.label for entry in case], listing)
        aged = _source(case, "age", [f"{entry.age:g}" if entry.age else "" for entry in case], listing)
        for entry in case:
            entry.age = entry.age or aged.age
            if not entry.label and diagnosed.label:
                entry.diagnosis, entry.label = diagnosed.diagnosis, diagnosed.label
        for name in case[0].clinical:
            source = _source(case, name, [entry.clinical[name] for entry in case], listing)
            for entry in case:
                entry.clinical[name] = source.clinical[name]
        # A covariate, such as the microphone, may differ within a visit.
        for name in case[0].covariates:
            given = next(filter(None, (entry.covariates[name] for entry in case)), "")
            for entry in case:
                entry.covariates[name] = entry.covariates[name] or given


def _source(case: list[Entry], name: str, values: list[str], listing: Listing) -> Entry:
    """The first entry that has a value. Any other value is a problem."""
    given = [(entry, value) for entry, value in zip(case, values, strict=True) if value]
    for entry, value in given[1:]:
        if value != given[0][1]:
            listing.complain(
                f'{name} is "{value}" here and "{given[0][1]}" in {given[0][0].place}, of the same visit of '
                f'patient {entry.speaker}; correct one, or give them different values in a column "visit"',
                entry.place,
            )
    return given[0][0] if given else case[0]


def visit_numbers(entries: Iterable[Entry]) -> dict[tuple[str, int], int]:
    """The number, from 1, of each (speaker, case) among the patient's visits that are used."""
    seen, numbers = Counter[str](), {}
    for speaker, case in sorted({(entry.speaker, entry.case) for entry in entries}):
        seen[speaker] += 1
        numbers[speaker, case] = seen[speaker]
    return numbers
