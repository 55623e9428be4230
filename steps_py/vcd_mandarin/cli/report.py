"""Stage 7, and the summary that ends a run."""

from pathlib import Path

from vcd_mandarin.cli import Count
from vcd_mandarin.findings.results import Results


def report(
    data_dir: Path, exp_dir: Path, *, nj: Count = 1, shared: Path | None = None, private: Path | None = None
) -> None:
    """Writes the report, figures and tables in EXP_DIR, and the review sheet and TextGrids in DATA_DIR.

    --shared and --private name other folders for them.
    """
    from vcd_mandarin.report.build import write_report

    write_report(Results(data_dir, exp_dir), nj, shared or exp_dir, private or data_dir)


def summary(data_dir: Path, exp_dir: Path, *, again: str = "./run.sh") -> None:
    """Prints what a run has found so far, and where its files are."""
    from vcd_mandarin.findings import terminal
    from vcd_mandarin.runs.outdated import read_outdated

    print(terminal.summary(Results(data_dir, exp_dir, outdated=read_outdated(data_dir, exp_dir)), again))
