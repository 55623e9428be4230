"""Stage 6: fits the primary method on all its patients, and saves it as EXP_DIR/model."""

import argparse
from pathlib import Path

from vcd_mandarin.model.build import build_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--conf-dir", type=Path, help="a folder with the study's classes.conf")
    parser.add_argument("--channel", type=int, help="the channel that stage 0 was told to use")
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("exp_dir", type=Path)


def run(args: argparse.Namespace) -> None:
    build_model(args.data_dir, args.exp_dir, args.conf_dir, args.channel)
