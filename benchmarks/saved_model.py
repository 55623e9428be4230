"""Checks that a saved model does on new patients what stage 5 said it would.

    . ./path.sh && python -m benchmarks.saved_model WORK_DIR

Each split of svd/detect.csv runs run.sh on two thirds of the patients, and local/predict.sh on the rest.
The network of stage 4 plays no part in either figure, so it gets one epoch. The run can resume.
"""

import argparse
import csv
import subprocess
from pathlib import Path

import numpy as np

from benchmarks.measure import print_header, print_row
from benchmarks.svd import SVD, read_sheet, run_recipe
from vcd_mandarin.recipe import RECIPE
from vcd_mandarin.tables import read_tsv, write_text


def write_sheet(path, rows):
    with path.open("w") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def run_split(folder, split, nj):
    """Stage 5's UAR, the UAR on the held-back third with unsure as wrong, and the unsure rate by class."""
    scores, exp = folder / "scores.tsv", folder / "exp" / "train"
    if not scores.exists():
        rows = read_sheet("detect")
        speakers = np.random.default_rng(split).permutation(sorted({row["speaker"] for row in rows}))
        new = set(speakers[: len(speakers) // 3])
        write_text(folder / "conf" / "protocol.conf", "--num-seeds=1\n--nn-epochs=1\n")
        write_text(folder / "conf" / "validate.conf", "--permutation-seeds=1\n")
        write_sheet(folder / "train.csv", [row for row in rows if row["speaker"] not in new])
        write_sheet(folder / "test.csv", tested := [row for row in rows if row["speaker"] in new])
        run_recipe(folder, "train", folder / "train.csv", "--stop-stage", 6, "--nj", nj)
        options = [f"--nj={nj}", f"--labels={folder / 'test.csv'}", f"--scores={scores}"]
        audio = [SVD / "audio" / row["file"] for row in tested]
        subprocess.run(
            [RECIPE / "local/predict.sh", *options, exp / "model", *audio], check=True, capture_output=True
        )
    estimate = next(row for row in read_tsv(exp / "results" / "validated.tsv") if row["role"] == "primary")
    found = read_tsv(scores)[0]
    return [
        float(value)
        for value in (estimate["uar"], found["uar"], found["unsure_healthy"], found["unsure_disordered"])
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--nj", type=int, default=2)
    args = parser.parse_args()

    found = np.array(
        [run_split(args.work_dir / f"split{split}", split, args.nj) for split in range(args.splits)]
    )
    print_header("Splits", "Stage 5's UAR", "Held-back UAR", "Unsure, healthy", "Unsure, disordered")
    print_row(
        args.splits,
        *(f"{mean:.1%} (SD {sd:.1%})" for mean, sd in zip(found.mean(0), found.std(0), strict=True)),
    )


if __name__ == "__main__":
    main()
