"""Checks that stage 5 can run in DIR, and prints how many pieces of validation and of shuffling it has."""

import argparse
from pathlib import Path

from vcd_mandarin.validation.folder import ValidationFolder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dir", type=Path)


def run(args: argparse.Namespace) -> None:
    folder = ValidationFolder(args.dir)
    print(len(folder.pieces("validate")), len(folder.pieces("shuffle")))
