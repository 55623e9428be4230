"""The manifest: what stage 0 knows of each recording. It needs only the standard library."""

from pathlib import Path

from vcd_mandarin.tables import read_tsv

SPEECH, VOWEL = "speech", "vowel"


def read_manifest(data_dir: Path) -> list[dict[str, str]]:
    """The rows of cohort.tsv in the order of their ids. Release 0.1.0 knew no task but speech."""
    rows = ({"task": SPEECH} | row for row in read_tsv(data_dir / "cohort.tsv"))
    return sorted(rows, key=lambda row: row["utterance"])
