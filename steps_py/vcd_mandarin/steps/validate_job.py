"""Computes job JOB's share of stage 5 in DIR: the cross-validation, or the test against shuffles."""

import argparse
from pathlib import Path

from vcd_mandarin.progress import report_progress
from vcd_mandarin.validation.folder import ValidationFolder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--progress", type=Path, metavar="FILE", help="gets a line per piece")
    parser.add_argument("work", choices=["validate", "shuffle"])
    parser.add_argument("dir", type=Path)
    parser.add_argument("job", type=int, help="from 1")
    parser.add_argument("nj", type=int)


def run(args: argparse.Namespace) -> None:
    folder = ValidationFolder(args.dir)
    for group, piece in folder.pieces(args.work)[args.job - 1 :: args.nj]:
        folder.compute(args.work, group, piece)
        report_progress(args.progress)
