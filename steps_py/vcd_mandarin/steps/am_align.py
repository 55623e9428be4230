"""Label every stored training frame with its unit, in place."""

import argparse
import math
import sys
from pathlib import Path

import numpy as np
from tqdm import tqdm

from vcd_mandarin.errors import UserError
from vcd_mandarin.tables import write_text
from vcd_mandarin.training.aligner import Example, align, make_example, train_gaussians
from vcd_mandarin.training.features import SPECTRUM
from vcd_mandarin.training.store import Stored, open_store

MAX_TRAINING_UTTERANCES = 2000  # all that is ever in memory
ITERATIONS = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the training folder")


def run(args: argparse.Namespace) -> None:
    store = open_store(args.folder, write_labels=True)
    sample = store[:: math.ceil(len(store) / MAX_TRAINING_UTTERANCES)]
    examples = [example for example in map(_example, sample) if example]
    if not examples:
        raise UserError("every recording is too short for its transcript; check that they belong together")
    gaussians = train_gaussians(examples, ITERATIONS)
    aligned = 0
    for utterance in tqdm(store, desc="aligning", disable=None):
        if example := _example(utterance):
            utterance.labels[:] = align(example, gaussians)
            aligned += 1
    summary = f"aligned {aligned} recordings; left out {len(store) - aligned} too short for their transcript"
    write_text(args.folder / "alignment.txt", summary + "\n")
    print(summary, file=sys.stderr)


def _example(utterance: Stored) -> Example | None:
    return make_example(utterance.frames[:, SPECTRUM].astype(np.float32), utterance.units)
