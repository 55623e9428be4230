"""The manifest: what stage 0 knows of each recording. It needs only the standard library."""

from collections import defaultdict
from pathlib import Path

from vcd_mandarin.tables import read_tsv

SPEECH, VOWEL = TASKS = "speech", "vowel"

# The rows of one patient's visit, speech first. The first row's id is the case's.
Case = list[dict[str, str]]


def read_manifest(data_dir: Path) -> list[dict[str, str]]:
    """The rows of cohort.tsv in the order of their ids. Release 0.1.0 knew no task but speech."""
    rows = ({"task": SPEECH} | row for row in read_tsv(data_dir / "cohort.tsv"))
    return sorted(rows, key=lambda row: row["utterance"])


def read_cases(data_dir: Path) -> list[Case]:
    """In the order of their ids."""
    visits = defaultdict(list)
    for row in sorted(read_manifest(data_dir), key=lambda row: TASKS.index(row["task"])):
        visits[row["speaker"], row["visit"]].append(row)
    return sorted(visits.values(), key=lambda case: case[0]["utterance"])


def first_filled(case: Case, column: str) -> str:
    """A sheet may give a visit's age or site on only one of its rows."""
    return next((row[column] for row in case if row[column]), "")
