"""Store one job's spectra and pitch as a shard of the training folder."""

import argparse
from pathlib import Path

import kaldiio

from vcd_mandarin.training.store import write_shard


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rspecifier")
    parser.add_argument("folder", type=Path)
    parser.add_argument("shard", type=int)


def run(args: argparse.Namespace) -> None:
    with kaldiio.ReadHelper(args.rspecifier) as matrices:
        write_shard(args.folder, args.shard, matrices)
