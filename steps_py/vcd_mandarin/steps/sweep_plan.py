"""Chooses the groups and phonemes of stage 4 and shares them among jobs, in SWEEP_DIR/plan.tsv.

Prints the number of jobs, which can be less than --nj, and the number of rows in the plan.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from vcd_mandarin.errors import UserError, raise_problems
from vcd_mandarin.protocol.folder import SweepFolder
from vcd_mandarin.protocol.plan import phoneme_features, ranked_phonemes, reason_to_skip, share_out
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.settings import load_settings
from vcd_mandarin.study import GROUPS, Study, load_study
from vcd_mandarin.tables import write_tsv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--nj", type=int, default=1)
    parser.add_argument("--conf-dir", type=Path)
    parser.add_argument("--num-seeds", help="overrides protocol.conf")
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("aligned_dir", type=Path)
    parser.add_argument("sweep_dir", type=Path)


def run(args: argparse.Namespace) -> None:
    overrides = {"num_seeds": args.num_seeds} if args.num_seeds else {}
    settings = load_settings(ProtocolSettings, args.conf_dir, overrides)
    study = load_study(args.data_dir, args.aligned_dir)
    _check_finite(study, args.aligned_dir)
    if reason := reason_to_skip(study, settings):
        raise UserError(
            f"the cohort is too small to cross-validate: {reason}. "
            f"Add patients, merge classes, or lower --num-folds in {settings.FILE}."
        )

    work, sizes = [], []
    for name in GROUPS:
        group = study.group(name)
        if reason := reason_to_skip(group, settings):
            print(f"Group {name} is skipped: {reason}.", file=sys.stderr)
            continue
        phonemes = ranked_phonemes(group, settings)
        if len(phonemes) == 1:
            print(
                f"Group {name} gets only the whole-recording baseline: "
                f"no phoneme is found in more than {settings.min_patients} of its patients.",
                file=sys.stderr,
            )
        work += [{"group": name, "phoneme": phoneme} for phoneme in phonemes]
        sizes += [int(phoneme_features(group, phoneme)[1].sum()) for phoneme in phonemes]

    jobs = share_out(sizes, min(args.nj, len(work))) + 1
    folder = SweepFolder(args.sweep_dir)
    folder.start(args.data_dir, args.aligned_dir, settings)
    write_tsv(folder.plan, [{**item, "job": job} for item, job in zip(work, jobs, strict=True)])
    print(jobs.max(), len(work))


def _check_finite(study: Study, aligned_dir: Path) -> None:
    finite = np.isfinite(study.features.pooled).all(axis=(1, 2)) & np.isfinite(study.features.whole).all(
        axis=1
    )
    problems = [f"{name}: a mean is not a number; redo stage 1" for name in study.utterances[~finite]]
    raise_problems(aligned_dir, problems)
