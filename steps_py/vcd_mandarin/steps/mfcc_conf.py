"""Writes a study's MFCC settings as Kaldi reads them, and prints the frame shift in seconds."""

import argparse
from pathlib import Path

from vcd_mandarin.errors import UserError
from vcd_mandarin.settings import conf_file, read_conf, write_conf

# These would make Kaldi read or write other files than the recipe's, or skip recordings.
_NOT_FEATURE_SETTINGS = {"config", "output-format", "utt2spk", "vtln-map", "write-utt2dur", "min-duration"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("conf_dir", type=Path)
    parser.add_argument("out", type=Path)


def run(args: argparse.Namespace) -> None:
    path = conf_file("mfcc.conf", args.conf_dir)
    if not (written := read_conf(path)):
        raise UserError(f"{path} has no settings; remove it to use the recipe's, or write them out")
    # Kaldi's default dither is random, which would make results depend on the job split.
    values = {"dither": "0"} | written
    if refused := values.keys() & _NOT_FEATURE_SETTINGS:
        raise UserError(f"{path}: --{min(refused)} cannot be used in this recipe; remove the line")
    try:
        rate, shift = float(values.get("sample-frequency", 16000)), float(values.get("frame-shift", 10))
        samples = int(rate * 0.001 * shift)  # Kaldi truncates the shift to whole samples
    except (ValueError, OverflowError):
        samples = 0
    if samples <= 0:
        raise UserError(f"{path}: --frame-shift and --sample-frequency must be positive numbers")
    write_conf(args.out, values)
    print(samples / rate)
