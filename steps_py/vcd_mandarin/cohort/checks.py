"""Checks across entries, and the decision between stopping and excluding."""

import re
from collections import defaultdict

from vcd_mandarin.cohort.classes import assign_classes, spelling_key
from vcd_mandarin.cohort.covariates import tidy_covariates
from vcd_mandarin.cohort.diagnoses import doubt_classes, merging_line
from vcd_mandarin.cohort.patients import settle_sex
from vcd_mandarin.cohort.records import UNSURE, Entry, Listing, Reason
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.values import is_number
from vcd_mandarin.cohort.visits import settle_cases
from vcd_mandarin.cohort.words import closest, counted, fold, nearest, quoted
from vcd_mandarin.errors import UserError, raise_problems

MAX_CLASSES = 50
_BAD_RECORDING = {
    *(Reason.MISSING, Reason.UNREADABLE, Reason.TRUNCATED, Reason.SILENT),
    *(Reason.TOO_SHORT, Reason.TOO_LONG, Reason.DUPLICATE),
}


def settle_entries(listing: Listing, class_of: dict[str, str], settings: CohortSettings) -> None:
    """Complete each entry with its class, and with what the other rows of its patient or visit say."""
    assign_classes(listing.entries, class_of, settings.keep_diagnoses)
    tidy_covariates(listing)
    settle_sex(listing)
    settle_cases(listing)


def screen_diagnoses(listing: Listing, settings: CohortSettings) -> None:
    """An entry that its diagnosis excludes needs no audio, so that reason replaces any other."""
    present = {name for entry in listing.entries for name in (entry.diagnosis, entry.label) if name}
    for name in settings.exclude_diagnoses:
        if spelling_key(name) not in map(spelling_key, present):
            listing.complain(f'--exclude-diagnoses: no one has "{name}"{nearest(name, present)}')
    unwanted = set(map(spelling_key, settings.exclude_diagnoses))
    for entry in listing.entries:
        if unwanted & {spelling_key(entry.diagnosis), spelling_key(entry.label)}:
            entry.fault = Reason.DIAGNOSIS_EXCLUDED, "has a diagnosis named in --exclude-diagnoses"
        elif not entry.label and settings.exclude_undiagnosed:
            entry.fault = Reason.NO_DIAGNOSIS, "has no diagnosis"
        elif not entry.label:
            written = f', only "{entry.diagnosis}"' if entry.diagnosis else ""
            listing.complain(
                f"no diagnosis{written}; fill it in, or give --exclude-undiagnosed true", entry.place
            )


def screen_classes(
    listing: Listing, class_of: dict[str, str], settings: CohortSettings, min_patients: int
) -> None:
    """Recordings that stop the run count as if mended, so that one mistake is not listed twice."""
    entries = [entry for entry in listing.entries if entry.label and not _is_excluded(entry, settings)]
    members = defaultdict(list)
    for entry in entries:
        members[entry.label].append(entry)
    sizes = {label: len({entry.speaker for entry in found}) for label, found in members.items()}
    large = [label for label, size in sizes.items() if size >= min_patients]
    small = sorted(sizes.keys() - set(large))
    if len(small) > len(large) + 1 and 2 * sum(map(is_number, sizes)) > len(sizes):
        listing.complain(
            f"the diagnoses are {len(sizes)} different numbers, such as {quoted(small[:3])}, and so a "
            "score or a measurement. Classes are needed: name their column with --diagnosis-column, or "
            "group the numbers in a new column or in conf/classes.conf"
        )
        return

    problems = []
    for label in small:
        detail = f"has {counted(sizes[label], 'patient')}, and validation needs {min_patients}"
        if settings.exclude_small_classes:
            for entry in members[label]:
                entry.reject(Reason.SMALL_CLASS, f"is in a class that {detail}")
        else:
            places = ", ".join(entry.place for entry in members[label][:min_patients])
            near = closest(label, large[:MAX_CLASSES])
            line = f" with the line {merging_line(near, [label])}" if near else ""
            problems.append(
                f'class "{label}" {detail} ({places}); correct its spelling, merge it in conf/classes.conf'
                f"{line}, or give --exclude-small-classes true"
            )
    if len(large) <= MAX_CLASSES:
        studied = [entry for label in large for entry in members[label]]
        problems += doubt_classes(studied, class_of, set(map(spelling_key, settings.keep_diagnoses)))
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
