"""Merges the jobs' scp files into one with absolute paths, and checks that no recording was lost.

Kaldi's binaries exit 0 if any recording succeeds, and write an empty matrix for a very short one.
"""

import argparse
import struct
from pathlib import Path

from vcd_mandarin.errors import UserError
from vcd_mandarin.tables import read_keyed, write_keyed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keys", type=Path, required=True, help="a table with the expected keys, in order")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("parts", type=Path, nargs="+", help="scp files, with paths relative to their folder")


def _is_empty(ark: Path, offset: int) -> bool:
    """Whether the binary matrix at `offset` has no rows. Only its header is read."""
    with ark.open("rb") as file:
        file.seek(offset)
        kind, rows = struct.unpack("<5sxi", file.read(10).ljust(10, b"\0"))
    return kind in (b"\0BFM ", b"\0BDM ") and rows == 0


def run(args: argparse.Namespace) -> None:
    found = {}
    for part in args.parts:
        folder = part.parent.resolve()
        for key, place in read_keyed(part).items():
            ark, _, offset = place.rpartition(":")
            if not _is_empty(folder / ark, int(offset)):
                found[key] = f"{folder / ark}:{offset}"
    keys = list(read_keyed(args.keys))
    if lost := [key for key in keys if key not in found]:
        raise UserError(
            f"{args.out.name} would lack {len(lost)} of {len(keys)} recordings, which are unreadable or too "
            f"short: {' '.join(lost[:10])}\nLogs: {args.parts[0].parent.resolve() / 'log'}"
        )
    write_keyed(args.out, {key: found[key] for key in keys})
