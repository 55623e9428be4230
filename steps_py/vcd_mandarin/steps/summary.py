"""Prints what a run has found so far, and where its files are."""

import argparse
from pathlib import Path

from vcd_mandarin.verdict.results import Results
from vcd_mandarin.verdict.terminal import summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("exp_dir", type=Path)


def run(args: argparse.Namespace) -> None:
    print(summary(Results(args.data_dir, args.exp_dir)))
