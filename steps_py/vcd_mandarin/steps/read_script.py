"""Turns the text that everyone read into units, and checks that the acoustic model has them."""

import argparse
from pathlib import Path

from vcd_mandarin.phones import read_phones
from vcd_mandarin.script.align import ScriptAligner
from vcd_mandarin.script.parsing import read_script
from vcd_mandarin.tables import write_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sources", type=Path, metavar="FILE", help="gets the path of the input file")
    parser.add_argument("script", help='a text file, or "none", for which OUT is empty')
    parser.add_argument("phones", type=Path)
    parser.add_argument("out", type=Path)


def run(args: argparse.Namespace) -> None:
    if args.script == "none":
        write_text(args.out, "")
        return
    script = read_script(Path(args.script))
    ScriptAligner(script, read_phones(args.phones))
    write_text(args.out, script.to_json())
    if args.sources:
        write_text(args.sources, args.script + "\n")
