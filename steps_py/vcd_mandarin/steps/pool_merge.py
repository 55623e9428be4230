"""Joins the outputs of NJ pooling jobs in DIR, and says how many recordings are no reading of the script."""

import argparse
import sys
from pathlib import Path

from vcd_mandarin.pooling.outputs import ARCHIVES
from vcd_mandarin.scp_parts import merge_scp
from vcd_mandarin.script.text import load_script
from vcd_mandarin.tables import read_keyed, read_tsv, write_text, write_tsv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keys", type=Path, required=True, help="a table with the expected keys, in order")
    parser.add_argument("dir", type=Path)
    parser.add_argument("nj", type=int)


def run(args: argparse.Namespace) -> None:
    jobs, keys = range(1, args.nj + 1), list(read_keyed(args.keys))
    for name in ARCHIVES:
        merge_scp([args.dir / f"{name}.{job}.scp" for job in jobs], keys, args.dir / f"{name}.scp")
    checks = [row for job in jobs for row in read_tsv(args.dir / f"recordings.{job}.tsv")]
    write_tsv(args.dir / "recordings.tsv", checks)
    if script := load_script(args.dir / "script.json"):
        write_text(args.dir / "script_units.txt", "".join(f"{unit}\n" for unit in sorted(script.units)))
    if others := sum(row["is_reading"] == "no" for row in checks):
        print(
            f"{others} of {len(checks)} recordings do not seem to be readings of the script.", file=sys.stderr
        )
