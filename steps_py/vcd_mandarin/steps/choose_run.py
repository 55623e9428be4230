"""Prints the name of the run that a run.sh command means, after checking that it is safe to write."""

import argparse
from pathlib import Path

from vcd_mandarin.runs.inputs import choose_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", default="")
    parser.add_argument("--stage", default="")
    parser.add_argument("work_dir", type=Path)


def run(args: argparse.Namespace) -> None:
    print(choose_run(args.work_dir, args.name, resuming=bool(args.stage)).name)
