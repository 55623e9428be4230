"""Train the network on an aligned training folder, or continue from its checkpoint.pt."""

import argparse
import sys
from pathlib import Path
from statistics import fmean

import torch
from tqdm import tqdm

from vcd_mandarin.errors import UserError
from vcd_mandarin.training.batches import Batches
from vcd_mandarin.training.store import open_store
from vcd_mandarin.training.trainer import Trainer

CHECKPOINT_EVERY = 250  # updates


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--updates", type=int, required=True)
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], required=True)
    parser.add_argument("--nj", type=int, default=1, help="processes that prepare batches for a GPU")
    parser.add_argument("folder", type=Path, help="the training folder")


def run(args: argparse.Namespace) -> None:
    on_gpu = args.device != "cpu" and torch.cuda.is_available()
    if args.device == "cuda" and not on_gpu:
        raise UserError("torch finds no GPU; set VCD_PYTHON to a Python with torch for CUDA, or use the CPU")
    trainer = Trainer(args.updates, torch.device("cuda" if on_gpu else "cpu"))
    checkpoint = args.folder / "checkpoint.pt"
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu")
        if state["updates"] != args.updates:
            raise UserError(
                f"{checkpoint} belongs to a run with --updates {state['updates']}, not {args.updates}; "
                "give that number to continue it, or delete the file to start again"
            )
        trainer.restore(state)
    losses = []
    updates = trainer.train(Batches(open_store(args.folder)), workers=args.nj if on_gpu else 0)
    for loss in tqdm(updates, f"on {trainer.device}", args.updates, initial=trainer.done, disable=None):
        losses.append(loss)
        if trainer.done % CHECKPOINT_EVERY == 0 or trainer.done == args.updates:
            partial = checkpoint.with_suffix(".partial")
            torch.save(trainer.state(), partial)
            partial.replace(checkpoint)
            tqdm.write(
                f"update {trainer.done} of {args.updates}: cross-entropy {fmean(losses):.3f}", sys.stderr
            )
            losses.clear()
