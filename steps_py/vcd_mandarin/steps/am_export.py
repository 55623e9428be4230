"""Write a trained network as nnet3 text (FOLDER/final.raw, FOLDER/topo), and its settings to MODEL_DIR."""

import argparse
from pathlib import Path

import torch

from vcd_mandarin.errors import UserError
from vcd_mandarin.tables import write_text
from vcd_mandarin.training.export import nnet3_text, topology_text
from vcd_mandarin.training.features import CMVN_OPTS, FBANK_CONF, PITCH_CONF, SUBSAMPLING
from vcd_mandarin.training.trainer import averaged_network
from vcd_mandarin.training.units import phones_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the training folder")
    parser.add_argument("model_dir", type=Path, metavar="MODEL_DIR")


def run(args: argparse.Namespace) -> None:
    state = torch.load(args.folder / "checkpoint.pt", map_location="cpu")
    if state["done"] < state["updates"]:
        raise UserError(
            f"training stopped at update {state['done']} of {state['updates']}; continue it with --stage 2"
        )
    write_text(args.folder / "final.raw", nnet3_text(averaged_network(state)))
    write_text(args.folder / "topo", topology_text())
    write_text(args.model_dir / "phones.txt", phones_text())
    write_text(args.model_dir / "frame_subsampling_factor", f"{SUBSAMPLING}\n")
    write_text(args.model_dir / "cmvn_opts", CMVN_OPTS)
    write_text(args.model_dir / "conf" / "fbank.conf", FBANK_CONF)
    write_text(args.model_dir / "conf" / "pitch.conf", PITCH_CONF)
