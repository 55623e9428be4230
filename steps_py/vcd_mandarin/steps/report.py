"""Writes the report, figures and tables in EXP_DIR, and the review sheet and TextGrids in DATA_DIR."""

import argparse
from pathlib import Path

from vcd_mandarin.report.build import write_report
from vcd_mandarin.verdict.results import Results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--nj", type=int, default=1, help="processes that draw figures and write TextGrids")
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("exp_dir", type=Path)


def run(args: argparse.Namespace) -> None:
    write_report(Results(args.data_dir, args.exp_dir), max(args.nj, 1))
