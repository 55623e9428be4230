"""Shows a bar for the lines that jobs append to FILE, until standard input closes."""

import argparse
import os
import select
import sys
from pathlib import Path

from vcd_mandarin.progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--total", type=int, required=True)
    parser.add_argument("--label", default="")
    parser.add_argument("file", type=Path)


def run(args: argparse.Namespace) -> None:
    with progress_bar(args.label, args.total) as bar:
        running = True
        while running:
            if select.select([0], [], [], 0.5)[0]:
                running = os.write(sys.stderr.fileno(), os.read(0, 4096)) > 0
            bar.update(args.file.read_bytes().count(b"\n") - bar.n)
