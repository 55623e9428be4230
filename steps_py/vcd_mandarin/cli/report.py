"""Stage 7, and the summary that ends a run."""

from pathlib import Path

from vcd_mandarin.cli import Count
from vcd_mandarin.findings.results import Results


def report(data_dir: Path, exp_dir: Path, *, nj: Count = 1) -> None:
    """Writes the report, figures and tables in EXP_DIR, and the review sheet and TextGrids in DATA_DIR."""
    from vcd_mandarin.report.build import write_report

    write_report(Results(data_dir, exp_dir), nj)


def summary(data_dir: Path, exp_dir: Path) -> None:
    """Prints what a run has found so far, and where its files are."""
    from vcd_mandarin.findings import terminal

    print(terminal.summary(Results(data_dir, exp_dir)))
