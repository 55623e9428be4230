"""Times stage 4 beside stock scikit-learn and torch, and measures its scaling and memory.

    . ./path.sh && python -m benchmarks.sweep --data data/NAME --aligned exp/NAME/aligned

Stage 4 is local/sweep.sh itself, start-up included, on one group. The stock version runs on a random
sample of the same cells (a cell is one phoneme, seed and fold). Both have one thread.

Cells should have the stated size, so only phonemes that nine in ten patients have are used. Where
those are few, more seeds make up the number of cells. A study like the paper's has 17,850.
"""

import argparse
import math
import tempfile
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.cohorts import resized, with_commonest_phonemes
from benchmarks.measure import measure, print_header, print_row
from benchmarks.stock import stock_network, stock_svm
from benchmarks.stored_study import store_study
from vcd_mandarin.dataset.study import load_study
from vcd_mandarin.protocol.plan import ranked_phonemes
from vcd_mandarin.protocol.scores import GroupScores, load_scores
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.protocol.sweep import cells
from vcd_mandarin.recipe import RECIPE
from vcd_mandarin.settings import load_settings

SETTINGS = load_settings(ProtocolSettings, None)
# Patients: cells for stage 4, and how many of them the stock version gets.
SIZES = {60: (4000, 80), 345: (800, 24), 1000: (200, 8)}
SCALING_PATIENTS, SCALING_CELLS = 345, 2500
MEMORY_PATIENTS = 3450


@dataclass
class Run:
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int
    scores: GroupScores


def with_cells(study, count):
    """`study` with fewer phonemes, and a number of seeds, which make about `count` cells."""
    study = with_commonest_phonemes(study, count // (SETTINGS.num_seeds * SETTINGS.num_folds) - 1)
    return study, round(count / (len(ranked_phonemes(study, SETTINGS)) * SETTINGS.num_folds))


def run_stage(study, num_seeds, nj=1):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stage = [RECIPE / "local/sweep.sh", f"--nj={nj}", f"--num-seeds={num_seeds}"]
        stage += [*store_study(study, folder), folder / "sweep", folder / "results"]
        return Run(*measure(*stage), load_scores(folder / "sweep/all.npz"))


def run_stock(study, scores, count):
    """CPU seconds per cell for the SVM and the network, and whether each prediction equals stage 4's."""
    random = np.random.default_rng(0)
    seconds, same = np.zeros(2), ([], [])
    for phoneme in np.resize(random.permutation(len(scores.phonemes)), count):
        position = random.integers(scores.inner_accuracy[phoneme].size)
        cell = next(islice(cells(study, scores.phonemes[phoneme], SETTINGS, scores.fold), position, None))
        start = time.process_time()
        by_svm = stock_svm(cell.task, SETTINGS)[1]
        middle = time.process_time()
        by_network = stock_network(cell.task, len(study.classes), SETTINGS).argmax(axis=1)
        seconds += middle - start, time.process_time() - middle
        same[0].extend(by_svm == scores.svm[phoneme, cell.seed, cell.tested])
        same[1].extend(by_network == scores.nn[phoneme, cell.seed, cell.tested])
    return seconds / count, same


def speed(source, args):
    print_header(
        "Patients (real)",
        "Rows a cell",
        "Phonemes × seeds × folds",
        "Stock sample, cells",
        "Stock SVM + NN, CPU ms a cell",
        "Stage 4, CPU ms a cell",
        "Ratio",
        "Same SVM predictions",
        "Same NN predictions",
    )
    for size, (wanted, sample) in SIZES.items():
        study, real = resized(source, size)
        study, num_seeds = with_cells(study, wanted)
        run, sample = run_stage(study, num_seeds), max(1, round(sample * args.sample))
        stock, same = run_stock(study, run.scores, sample)
        count = run.scores.inner_accuracy.size
        print_row(
            f"{size} ({real})",
            f"{(run.scores.svm >= 0).mean() * size:.0f}",
            " × ".join(map(str, run.scores.inner_accuracy.shape)),
            sample,
            f"{stock[0] * 1000:.0f} + {stock[1] * 1000:.0f}",
            f"{run.cpu_seconds / count * 1000:.1f}",
            f"{stock.sum() * count / run.cpu_seconds:.0f}",
            *(f"{sum(equal)} of {len(equal)}" for equal in same),
        )


def scaling(source, args):
    # Jobs share out phonemes, so this part needs many: all that the protocol ranks.
    study = resized(source, SCALING_PATIENTS)[0]
    num_seeds = math.ceil(SCALING_CELLS / (len(ranked_phonemes(study, SETTINGS)) * SETTINGS.num_folds))
    one, two = run_stage(study, num_seeds, nj=1), run_stage(study, num_seeds, nj=2)
    fields = ("inner_accuracy", "svm", "nn")
    same = all(getattr(one.scores, f).tobytes() == getattr(two.scores, f).tobytes() for f in fields)
    print_header("Patients", "Cells", "One job, wall s", "Two jobs, wall s", "Ratio", "Identical scores")
    times = f"{one.wall_seconds:.1f}", f"{two.wall_seconds:.1f}", f"{one.wall_seconds / two.wall_seconds:.2f}"
    print_row(SCALING_PATIENTS, one.scores.inner_accuracy.size, *times, "yes" if same else "NO")


def memory(source, args):
    study, real = resized(source, MEMORY_PATIENTS)
    run = run_stage(with_commonest_phonemes(study, 0), num_seeds=args.memory_seeds)
    count = run.scores.inner_accuracy.size
    print_header("Patients (real)", "Cells", "CPU s a cell", "Peak memory of a job, MB")
    print_row(f"{MEMORY_PATIENTS} ({real})", count, f"{run.cpu_seconds / count:.2f}", run.peak_bytes // 10**6)


def main():
    parts = {"speed": speed, "scaling": scaling, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="a finished run's data/NAME")
    parser.add_argument("--aligned", type=Path, required=True, help="its exp/NAME/aligned")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--sample", type=float, default=1, help="multiplies the stock version's sample")
    parser.add_argument("--memory-seeds", type=int, default=2, help="seeds at 3,450 patients")
    args = parser.parse_args()

    source = load_study(args.data, args.aligned)
    print(f"{len(source.classes)} classes. Patients beyond the real ones blend two real ones of a class.")
    # Neither side is charged for what happens once: compiling the solvers, and torch's lazy imports.
    warm_up = with_commonest_phonemes(resized(source, 200)[0], 0)
    with threadpool_limits(1):
        run_stock(warm_up, run_stage(warm_up, num_seeds=1).scores, 1)
        for name in args.parts:
            parts[name](source, args)


if __name__ == "__main__":
    main()
