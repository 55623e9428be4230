"""Checks across entries, and the decision between stopping and excluding."""

import itertools
import re
from collections import defaultdict

from vcd_mandarin.cohort.records import UNSURE, Entry, Listing, Reason
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.words import counted, fold, nearest, quoted
from vcd_mandarin.errors import UserError, raise_problems

MAX_CLASSES = 50
# The share of a passage that may also lie in its neighbour, as padded segments do.
MAX_OVERLAP = 0.25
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
            both = f'"{entry.sex.upper()}" here and "{earlier.sex.upper()}" in {earlier.place}'
            listing.problems.append(
                (entry.place, f"patient {entry.speaker} is {both}; check the id or the sex")
            )
    for entry in listing.entries:
        entry.sex = first.get(entry.speaker, entry).sex


def screen_diagnoses(listing: Listing, settings: CohortSettings) -> None:
    """An entry that its diagnosis excludes needs no audio, so that reason replaces any other."""
    present = {name for entry in listing.entries for name in (entry.diagnosis, entry.label) if name}
    for name in settings.exclude_diagnoses:
        if fold(name) not in map(fold, present):
            listing.problems.append(("", f'--exclude-diagnoses: no one has "{name}"{nearest(name, present)}'))
    unwanted = set(map(fold, settings.exclude_diagnoses))
    for entry in listing.entries:
        if unwanted & {fold(entry.diagnosis), fold(entry.label)}:
            entry.fault = Reason.DIAGNOSIS_EXCLUDED, "has a diagnosis named in --exclude-diagnoses"
        elif not entry.diagnosis and settings.exclude_undiagnosed:
            entry.fault = Reason.NO_DIAGNOSIS, "has no diagnosis"
        elif not entry.diagnosis:
            listing.problems.append(
                (entry.place, "no diagnosis; fill it in, or give --exclude-undiagnosed true")
            )


def screen_overlaps(listing: Listing) -> None:
    """One file may hold several patients, but no moment of one channel belongs to two."""
    passages = defaultdict(list)
    for entry in listing.usable():
        if entry.sound:
            passages[entry.source, entry.passage.channel].append(entry)
    for found in passages.values():
        found.sort(key=lambda entry: entry.passage.start)
        for first, second in itertools.pairwise(found):
            shared = first.passage.start + first.decoded.duration - second.passage.start
            if first.speaker != second.speaker and shared > second.decoded.duration * MAX_OVERLAP:
                for entry, other in (first, second), (second, first):
                    detail = (
                        f"overlaps the passage of patient {other.speaker} in {other.place}; correct the times"
                    )
                    entry.reject(Reason.DUPLICATE, detail)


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

    problems = []
    for label in sorted(sizes.keys() - set(large)):
        detail = f"has {counted(sizes[label], 'patient')}, and validation needs {min_patients}"
        if settings.exclude_small_classes:
            for entry in members[label]:
                entry.reject(Reason.SMALL_CLASS, f"is in a class that {detail}")
        else:
            places = ", ".join(entry.place for entry in members[label][:min_patients])
            problems.append(
                f'class "{label}"{nearest(label, large[:MAX_CLASSES])} {detail} ({places}); correct its '
                "spelling, merge it in conf/classes.conf, or give --exclude-small-classes true"
            )
    if UNSURE in map(fold, large):
        problems.append(
            f'the class "{UNSURE}" could not be told from a model\'s abstention; rename it in '
            f"conf/classes.conf, or give --exclude-diagnoses {UNSURE}"
        )
    left = large if settings.exclude_small_classes else list(sizes)
    if len(left) < 2:
        found = f"only the class {quoted(left)}" if left else "no class"
        problems.append(f"{found} is left to study; it takes two, each of {min_patients} patients or more")
    elif len(large) > MAX_CLASSES:
        problems.append(f"{len(large)} classes are over {MAX_CLASSES}; merge some in conf/classes.conf")
    listing.problems += [("", problem) for problem in problems]


def stop_on_problems(listing: Listing, settings: CohortSettings) -> None:
    """Raise one error for every problem, and for every fault that the user has not chosen to exclude."""
    problems, way_out = list(listing.problems), ""
    for entry in listing.entries:
        if entry.fault and not _is_excluded(entry, settings):
            reason, detail = entry.fault
            problems.append((entry.place, f'"{entry.file}" {detail}' if entry.file else detail))
            if reason in _BAD_RECORDING:
                way_out = "\nTo go on without the bad recordings, give --exclude-bad-recordings true"
    try:
        raise_problems(listing.subject, problem_lines(problems))
    except UserError as error:
        raise UserError(f"{error}{way_out}") from None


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
    asked_for = reason in (Reason.NO_DIAGNOSIS, Reason.DIAGNOSIS_EXCLUDED, Reason.SMALL_CLASS)
    return asked_for or (reason in _BAD_RECORDING and settings.exclude_bad_recordings)
