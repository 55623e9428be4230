"""Checks across entries, and the decision between stopping and excluding."""

import re
from collections import defaultdict

from vcd_mandarin.cohort.records import Entry, Listing, Reason
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.words import counted, fold, nearest, quoted
from vcd_mandarin.errors import UserError, raise_problems

MAX_CLASSES = 50
_BAD_RECORDING = {
    *(Reason.MISSING, Reason.UNREADABLE, Reason.TRUNCATED, Reason.SILENT),
    *(Reason.TOO_SHORT, Reason.TOO_LONG, Reason.DUPLICATE),
}


def settle_sex(listing: Listing) -> None:
    """A patient has one sex, and any of the patient's rows may give it."""
    first: dict[str, Entry] = {}
    for entry in listing.entries:
        if (
            entry.sex
            and entry.speaker
            and (earlier := first.setdefault(entry.speaker, entry)).sex != entry.sex
        ):
            problem = f'patient {entry.speaker} is "{entry.sex.upper()}" here and "{earlier.sex.upper()}" in {earlier.place}'
            listing.problems.append((entry.place, f"{problem}; check the id or the sex"))
    for entry in listing.entries:
        entry.sex = first.get(entry.speaker, entry).sex


def screen_diagnoses(listing: Listing, excluded: tuple[str, ...]) -> None:
    """Reject entries without a diagnosis, and those whose diagnosis or class is in `excluded`."""
    present = {name for entry in listing.entries for name in (entry.diagnosis, entry.label) if name}
    for name in excluded:
        if fold(name) not in map(fold, present):
            listing.problems.append(("", f'--exclude-diagnoses: no one has "{name}"{nearest(name, present)}'))
    unwanted = set(map(fold, excluded))
    for entry in listing.entries:
        if unwanted & {fold(entry.diagnosis), fold(entry.label)}:
            entry.fault = Reason.DIAGNOSIS_EXCLUDED, "has a diagnosis named in --exclude-diagnoses"
        elif not entry.diagnosis:
            entry.reject(Reason.NO_DIAGNOSIS, "has no diagnosis; fill it in")


def screen_duplicates(listing: Listing) -> None:
    """Of rows that agree, the first stays. If they disagree, nothing says which is right, and none stays."""
    copies = defaultdict(list)
    for entry in listing.usable():
        if entry.sound:
            copies[entry.sound.digest].append(entry)
    for first, *others in copies.values():
        agree = all((entry.speaker, entry.label) == (first.speaker, first.label) for entry in others)
        for entry, twin in [(entry, first) for entry in others] + ([] if agree else [(first, others[0])]):
            whose = "" if twin.speaker == entry.speaker else f", which is patient {twin.speaker}'s"
            entry.reject(
                Reason.DUPLICATE, f'is the same audio as "{twin.file}" in {twin.place}{whose}; keep one'
            )


def screen_classes(listing: Listing, settings: CohortSettings, min_patients: int) -> None:
    """Recordings that stop the run count as if mended, so that one mistake is not listed twice."""
    entries = [entry for entry in listing.entries if entry.label and not _is_excluded(entry, settings)]
    members = defaultdict(list)
    for entry in entries:
        members[entry.label].append(entry)
    sizes = {label: len({entry.speaker for entry in found}) for label, found in members.items()}
    large = [label for label, size in sizes.items() if size >= min_patients]

    for label in sorted(sizes.keys() - set(large)):
        detail = f"has {counted(sizes[label], 'patient')}, and validation needs {min_patients}"
        if settings.exclude_small_classes:
            for entry in members[label]:
                entry.reject(Reason.SMALL_CLASS, f"is in a class that {detail}")
        else:
            places = ", ".join(entry.place for entry in members[label][:min_patients])
            listing.problems.append(
                (
                    "",
                    f'class "{label}"{nearest(label, large[:MAX_CLASSES])} {detail} ({places}); correct the spelling, '
                    "merge it in conf/classes.conf, or give --exclude-small-classes true",
                )
            )
    left = large if settings.exclude_small_classes else list(sizes)
    if len(left) < 2:
        found = f"only the class {quoted(left)}" if left else "no class"
        listing.problems.append(
            (
                "",
                f"there is {found} to study, and it takes two, each with {counted(min_patients, 'patient')} or more",
            )
        )
    elif len(large) > MAX_CLASSES:
        listing.problems.append(
            ("", f"there are {len(large)} classes; merge them to {MAX_CLASSES} or fewer in conf/classes.conf")
        )


def stop_on_problems(listing: Listing, settings: CohortSettings) -> None:
    """Raise one error for every problem, and for every fault that the user has not chosen to exclude."""
    faults = [
        (entry, *entry.fault)
        for entry in listing.entries
        if entry.fault and not _is_excluded(entry, settings)
    ]
    problems = [
        (entry.place, f'"{entry.file}" {detail}' if entry.file else detail) for entry, _, detail in faults
    ]
    reasons = {reason for _, reason, _ in faults}
    ways_out = []
    if reasons & _BAD_RECORDING:
        ways_out.append(
            "To go on without missing, broken or duplicate recordings: --exclude-bad-recordings true"
        )
    if Reason.NO_DIAGNOSIS in reasons:
        ways_out.append("To go on without the rows that have no diagnosis: --exclude-undiagnosed true")
    try:
        raise_problems(listing.subject, problem_lines(listing.problems + problems))
    except UserError as error:
        raise UserError("\n".join([str(error), *ways_out])) from None


def problem_lines(problems: list[tuple[str, str]]) -> list[str]:
    """In the order of the rows, with one line for a problem that several rows share."""
    places = defaultdict(list)
    for place, text in sorted(problems, key=lambda problem: _row_order(problem[0])):
        places[text].append(place)
    lines = []
    for text, found in places.items():
        where = ", ".join(found[:8]) + (f" and {len(found) - 8} more" if len(found) > 8 else "")
        lines.append(f"{where}: {text}" if found[0] else text)
    return lines


def _row_order(place: str) -> tuple[bool, int, str]:
    return not place, len(place) if re.fullmatch(r"row \d+", place) else 0, place


def _is_excluded(entry: Entry, settings: CohortSettings) -> bool:
    if not entry.fault:
        return False
    reason = entry.fault[0]
    return (
        reason in (Reason.DIAGNOSIS_EXCLUDED, Reason.SMALL_CLASS)
        or (reason == Reason.NO_DIAGNOSIS and settings.exclude_undiagnosed)
        or (reason in _BAD_RECORDING and settings.exclude_bad_recordings)
    )
