"""Merges the jobs' scp files into one with absolute paths, and checks that no recording was lost."""

import argparse
from pathlib import Path

from vcd_mandarin.scp_parts import merge_scp
from vcd_mandarin.tables import read_keyed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keys", type=Path, required=True, help="a table with the expected keys, in order")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("parts", type=Path, nargs="+", help="scp files, with paths relative to their folder")


def run(args: argparse.Namespace) -> None:
    merge_scp(args.parts, list(read_keyed(args.keys)), args.out)
