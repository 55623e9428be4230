"""What the user is told about a cohort that passed its checks."""

from collections import Counter, defaultdict
from pathlib import Path

from vcd_mandarin.cohort.confounds import CLIPPED_SHARE, recording_confounds
from vcd_mandarin.cohort.records import Entry, Listing, Reason, Task
from vcd_mandarin.cohort.words import counted, fold, quoted
from vcd_mandarin.findings.finding import Finding, note


def cohort_warnings(entries: list[Entry]) -> list[Finding]:
    """Findings that may be shared: they name classes, and no file or patient."""
    # A patient counts once in each class, so that before and after are compared too.
    first_visits = {(entry.speaker, entry.label): entry for entry in reversed(entries)}
    patients = sorted(first_visits.values(), key=lambda entry: entry.decoded.digest)
    warnings = recording_confounds([entry.label for entry in patients], [entry.decoded for entry in patients])
    if clipped := sum(entry.decoded.clipped >= CLIPPED_SHARE for entry in entries):
        warnings.append(note("clipping", recordings=(clipped, len(entries)), share=CLIPPED_SHARE))
    return warnings


def describe(listing: Listing, out: Path) -> list[str]:
    entries = listing.usable()
    by_class = defaultdict(list)
    for entry in entries:
        by_class[entry.label].append(entry)
    lines = [f"{_size(entries)}:"]
    for label, members in sorted(by_class.items()):
        diagnoses = {fold(entry.diagnosis): entry.diagnosis for entry in members}
        merged = f" (from {quoted(sorted(diagnoses.values()))})" if set(diagnoses) != {fold(label)} else ""
        lines.append(f"  {label}: {_size(members)}{merged}")

    lines += _describe_visits(entries)

    reasons = Counter(entry.fault[0] for entry in listing.entries if entry.fault)
    reasons[Reason.NOT_LISTED] = len(listing.unlisted)
    if reasons.total():
        counts = ", ".join(f"{reasons[reason]} {reason}" for reason in Reason if reasons[reason])
        lines.append(f"Recordings left out: {counts}. They are listed in {out / 'excluded.tsv'}.")
    if no_sex := len({entry.speaker for entry in entries if not entry.sex}):
        lines.append(f"Sex is unknown for {counted(no_sex, 'patient')}, left out of the results by sex.")
    if no_age := sum(entry.age is None for entry in entries):
        lines.append(f"Age is unknown for {counted(no_age, 'recording')}.")
    return lines + listing.notes


def _describe_visits(entries: list[Entry]) -> list[str]:
    """A line for a study that is not simply one reading a visit."""
    takes = Counter((entry.speaker, entry.case, entry.task) for entry in entries)
    tasks = Counter(task for *_, task in takes)
    if tasks[Task.SPEECH] == len(entries):
        return []
    repeated = {key[:2] for key, count in takes.items() if count > 1}
    return [
        f"{counted(len({key[:2] for key in takes}), 'visit')}: {tasks[Task.SPEECH]} with speech, "
        f"{tasks[Task.VOWEL]} with a vowel, {len(repeated)} with several takes of one."
    ]


def _size(entries: list[Entry]) -> str:
    patients = {entry.speaker for entry in entries}
    return f"{counted(len(entries), 'recording')} of {counted(len(patients), 'patient')}"
