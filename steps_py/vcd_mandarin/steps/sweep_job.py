"""Cross-validates the SVM and the network for one job's rows of SWEEP_DIR/plan.tsv."""

import argparse
from pathlib import Path

from vcd_mandarin.progress import report_progress
from vcd_mandarin.protocol.folder import SweepFolder
from vcd_mandarin.protocol.plan import outer_folds
from vcd_mandarin.protocol.scores import save_scores
from vcd_mandarin.protocol.sweep import sweep_phoneme
from vcd_mandarin.tables import read_tsv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--progress", type=Path, help="a file that gets a line for each row done")
    parser.add_argument("sweep_dir", type=Path)
    parser.add_argument("job", type=int)


def run(args: argparse.Namespace) -> None:
    folder = SweepFolder(args.sweep_dir)
    study, settings = folder.inputs()
    for row, item in enumerate(read_tsv(folder.plan)):
        if int(item["job"]) == args.job:
            print(item["group"], item["phoneme"], flush=True)
            group = study.group(item["group"])
            scores = sweep_phoneme(group, item["phoneme"], settings, outer_folds(group, settings))
            save_scores(folder.part(row), scores)
            report_progress(args.progress)
