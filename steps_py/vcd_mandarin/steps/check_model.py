"""Checks a saved model and the prevalences meant for it, and prints its audio channel if it has one."""

import argparse
from pathlib import Path

from vcd_mandarin.model.description import read_description


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prevalences", default="", metavar="CLASS=SHARE,...")
    parser.add_argument("model", type=Path)


def run(args: argparse.Namespace) -> None:
    description = read_description(args.model)
    description.parse_prevalences(args.prevalences)
    print(description.channel or "")
