"""Splits a table into DIR/STEM.1.scp, DIR/STEM.2.scp, ... and prints how many parts there are.

The parts are consecutive and never empty, so there can be fewer than NJ.
"""

import argparse
from pathlib import Path

from vcd_mandarin.errors import UserError
from vcd_mandarin.tables import read_keyed, write_keyed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scp", type=Path)
    parser.add_argument("nj", type=int)
    parser.add_argument("dir", type=Path)
    parser.add_argument("stem")


def run(args: argparse.Namespace) -> None:
    entries = list(read_keyed(args.scp).items())
    if not entries:
        raise UserError(f"{args.scp} lists no recording")
    parts = min(args.nj, len(entries))
    for part in range(parts):
        share = entries[part * len(entries) // parts : (part + 1) * len(entries) // parts]
        write_keyed(args.dir / f"{args.stem}.{part + 1}.scp", dict(share))
    print(parts)
