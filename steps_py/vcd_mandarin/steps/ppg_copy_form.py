"""Checks and copies an imported model, and prints the paths of its files. Part of local/import_am.sh."""

import argparse
import shutil
from pathlib import Path

from vcd_mandarin.ppg.form import check_form


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path)
    parser.add_argument("out", type=Path)


def run(args: argparse.Namespace) -> None:
    for name in check_form(args.model):
        (args.out / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(args.model / name, args.out / name)
        print((args.model / name).absolute())
