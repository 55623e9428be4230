"""Links LINK to the nnet3 model in MODEL_DIR, if it is safe for Kaldi to read. Part of local/import_am.sh."""

import argparse
from pathlib import Path

from vcd_mandarin.ppg.model_dir import ModelDir
from vcd_mandarin.ppg.network import check_network_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model_dir", type=Path)
    parser.add_argument("link", type=Path)


def run(args: argparse.Namespace) -> None:
    network = ModelDir.open(args.model_dir).network
    check_network_file(network)
    args.link.symlink_to(network)
