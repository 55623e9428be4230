"""Writes DIR/FILE with the values in force: the recipe's conf/FILE, overridden by CONF_DIR/FILE."""

import argparse
from pathlib import Path

from vcd_mandarin.settings import values_in_force, write_conf


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("conf_dir", type=Path)
    parser.add_argument("file")
    parser.add_argument("dir", type=Path)


def run(args: argparse.Namespace) -> None:
    write_conf(args.dir / args.file, values_in_force(args.file, args.conf_dir))
