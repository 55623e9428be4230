"""Checks dimensions, and completes the imported model in WORK/model. Part of local/import_am.sh."""

import argparse
import json
from pathlib import Path

from vcd_mandarin.ppg.importing import write_form
from vcd_mandarin.ppg.network import parse_network


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("work", type=Path)


def run(args: argparse.Namespace) -> None:
    network = parse_network((args.work / "network.txt").read_text(errors="replace"))
    write_form(args.work, network, **json.loads((args.work / "layout.json").read_text(encoding="utf-8")))
