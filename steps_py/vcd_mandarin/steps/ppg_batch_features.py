"""Writes the network's input to standard output, as an archive for nnet3-compute-from-egs.

A recording can take several entries. Their key is FRAMES:ID, where FRAMES is its number of output frames.
"""

import argparse
import sys
from pathlib import Path

from vcd_mandarin.archives import read_in_step
from vcd_mandarin.ppg.batches import make_batches
from vcd_mandarin.ppg.examples import encode_example
from vcd_mandarin.ppg.form import load_info


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="an imported model")
    parser.add_argument("features", help="rspecifier")
    parser.add_argument("ivectors", nargs="?", help="rspecifier")


def run(args: argparse.Namespace) -> None:
    info = load_info(args.model)
    period = int(info.settings.get("ivector", {}).get("ivector-period", 0))
    for key, (features, *ivectors) in read_in_step(*filter(None, [args.features, args.ivectors])):
        frames = info.chunking.output_frames(len(features))
        for batch in make_batches(features, ivectors[0] if ivectors else None, period, info.chunking):
            sys.stdout.buffer.write(encode_example(f"{frames}:{key}", batch))
