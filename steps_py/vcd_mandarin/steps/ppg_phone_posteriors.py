"""Turns the network's output for the entries of ppg-batch-features into one posteriorgram per recording."""

import argparse
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import kaldiio
import numpy as np

from vcd_mandarin.errors import UserError
from vcd_mandarin.ppg.form import load_info
from vcd_mandarin.ppg.graph import Graph
from vcd_mandarin.ppg.posteriors import from_log_posteriors, to_phones
from vcd_mandarin.progress import report_progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--progress", type=Path, help="a file that gets a line per recording")
    parser.add_argument("model", type=Path, help="an imported model")
    parser.add_argument("outputs", help="rspecifier")
    parser.add_argument("ppgs", help="wspecifier")


def _load_graph(path: Path, num_pdfs: int) -> Graph:
    with np.load(path) as arrays:
        graph = Graph(**arrays)
    # The compiled loops over the graph check no bounds.
    if not graph.fits(num_pdfs):
        raise UserError(f"{path} does not fit the network; import the model again")
    return graph


def run(args: argparse.Namespace) -> None:
    shares = np.load(args.model / "pdf_to_phone.npy")
    to_pdfs = from_log_posteriors
    if load_info(args.model).output == "denominator":
        # Loading numba takes longer than a whole recording does with other models.
        from vcd_mandarin.ppg.denominator import Denominator

        to_pdfs = Denominator(_load_graph(args.model / "den.npz", len(shares))).occupancy

    with kaldiio.WriteHelper(args.ppgs) as write:
        for entry, parts in groupby(kaldiio.ReadHelper(args.outputs), itemgetter(0)):
            frames, key = entry.split(":", 1)
            output = np.concatenate([part for _, part in parts])[: int(frames)]
            if output.shape != (int(frames), len(shares)):
                raise UserError(
                    f"the network gave {output.shape} values for {key}, not {int(frames), len(shares)}"
                )
            ppg = to_phones(to_pdfs(output), shares)
            if not np.isfinite(ppg).all():
                raise UserError(f"the network's output for {key} is not finite")
            write(key, ppg)
            report_progress(args.progress)
