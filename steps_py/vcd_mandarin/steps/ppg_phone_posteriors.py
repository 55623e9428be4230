"""Turns the network's output for the entries of ppg-batch-features into one posteriorgram per recording."""

import argparse
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import kaldiio
import numpy as np

from vcd_mandarin.errors import UserError
from vcd_mandarin.ppg.form import load_denominator_graph, load_info, load_pdf_to_phone
from vcd_mandarin.ppg.posteriors import from_log_posteriors, to_phones
from vcd_mandarin.progress import report_progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--progress", type=Path, help="a file that gets a line per recording")
    parser.add_argument("model", type=Path, help="an imported model")
    parser.add_argument("outputs", help="rspecifier")
    parser.add_argument("ppgs", help="wspecifier")


def run(args: argparse.Namespace) -> None:
    shares = load_pdf_to_phone(args.model)
    to_pdfs = from_log_posteriors
    if load_info(args.model).output == "denominator":
        # Loading numba takes longer than a whole recording does with other models.
        from vcd_mandarin.ppg.denominator import Denominator

        to_pdfs = Denominator(load_denominator_graph(args.model, len(shares))).occupancy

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
