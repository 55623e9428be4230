"""What stages 0 and 3 noted about each recording."""

from pathlib import Path

from vcd_mandarin.tables import read_tsv


def read_facts(data_dir: Path, aligned_dir: Path) -> dict[str, dict[str, str]]:
    """By utterance: its rows of cohort.tsv and recordings.tsv, joined."""
    checks = {row["utterance"]: row for row in read_tsv(aligned_dir / "recordings.tsv")}
    return {row["utterance"]: row | checks[row["utterance"]] for row in read_tsv(data_dir / "cohort.tsv")}
