"""Checks that a saved model does on new patients what stage 5 said it would, however they are recorded.

    . ./path.sh && python -m benchmarks.saved_model WORK_DIR

run.sh trains on the two thirds of svd/detect.csv that are not set aside, and local/predict.sh answers for
the last third, as recorded and under each condition. With --development, a third of the first part is held
back instead. Stage 4 plays no part in these figures, so it is kept short. The run can resume.
"""

import argparse
import subprocess
from pathlib import Path

import numpy as np

from benchmarks import conditions
from benchmarks.measure import print_header, print_row
from benchmarks.svd import SVD, is_set_aside, read_sheet, run_recipe, write_sheet
from vcd_mandarin.recipe import RECIPE
from vcd_mandarin.tables import read_tsv, write_text

CONDITIONS = ["clean", "smartphone", "telephone", "loud_noise", "said_twice", "padded", "padded_with_zeros"]
CLASSES = ["healthy", "disordered"]


def predictions(work, name, rows):
    if not (file := work / f"{name}.tsv").exists():
        condition = getattr(conditions, name)
        audio = [
            conditions.record(SVD / "audio" / row["file"], condition, work / name / row["file"])
            for row in rows
        ]
        command = [RECIPE / "local/predict.sh", "--nj", "1", work / "exp/train/model", *audio]
        write_text(file, subprocess.run(command, check=True, capture_output=True, text=True).stdout)
    return np.array([row["prediction"] for row in read_tsv(file)])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("--development", action="store_true")
    args = parser.parse_args()
    work, rows = args.work_dir.resolve(), read_sheet("detect")

    held_back = [row for row in rows if is_set_aside(row["speaker"])]
    training = [row for row in rows if row not in held_back]
    if args.development:
        held_back = [row for row in training if is_set_aside("again" + row["speaker"])]
        training = [row for row in training if row not in held_back]
    write_text(work / "conf" / "protocol.conf", "--num-seeds=1\n--nn-epochs=1\n--svm-c=1\n--svm-kernel=rbf\n")
    write_text(work / "conf" / "validate.conf", "--permutation-seeds=1\n")
    sheet = write_sheet(work / "train.csv", training)
    run_recipe(work, "train", sheet, "--stop-stage", 6, "--measures", "false", "--nj", 1)
    estimate = next(
        row for row in read_tsv(work / "exp/train/results/validated.tsv") if row["role"] == "primary"
    )
    print(f"Stage 5 estimated {float(estimate['uar']):.1%}. {len(held_back)} recordings are held back.")

    truth = np.array([row["diagnosis"] for row in held_back])
    print_header("Recorded", *(f"Wrong, {name}" for name in CLASSES), "Unsure", "UAR of the answers")
    for name in CONDITIONS:
        said = predictions(work, name, held_back)
        unsure = said == "unsure"
        wrong = [np.mean((~unsure & (said != truth))[truth == label]) for label in CLASSES]
        answered = [(said == truth)[~unsure & (truth == label)] for label in CLASSES]
        uar = f"{np.mean([own.mean() for own in answered]):.1%}" if unsure.mean() < 0.5 else ""
        print_row(name, *(f"{share:.1%}" for share in wrong), f"{unsure.mean():.1%}", uar)


if __name__ == "__main__":
    main()
