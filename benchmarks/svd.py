"""The Saarbrücken patients, and the third of them on which no choice was ever made."""

import csv
import hashlib
import subprocess

import numpy as np

from vcd_mandarin import api
from vcd_mandarin.recipe import RECIPE
from vcd_mandarin.tables import read_tsv

SVD = RECIPE.parent / "shared" / "data" / "svd"


def read_sheet(task):
    with (SVD / f"{task}.csv").open() as file:
        return list(csv.DictReader(file))


def is_set_aside(speaker):
    return hashlib.sha256(speaker.encode()).digest()[0] % 3 == 0


def write_sheet(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def run_recipe(work_dir, name, sheet, *options, audio_dir=SVD / "audio"):
    inputs = ["--audio-dir", audio_dir, "--labels", sheet, "--script", "none"]
    command = [RECIPE / "run.sh", "--work-dir", work_dir, "--name", name, *inputs, *options]
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def load_features(work_dir, task, *options):
    """Stages 0 to 3 for a sheet, which read no labels. Returns the run and its rows of key.tsv, in order."""
    run_recipe(work_dir, task, SVD / f"{task}.csv", "--stop-stage", 3, *options)
    run = api.load_run(task, work_dir)
    key = {row["utterance"]: row for row in read_tsv(work_dir / "data" / task / "key.tsv")}
    return run, [key[utterance] for utterance in run.study.utterances]


def set_aside_rows(key):
    return np.array([is_set_aside(row["original_speaker"]) for row in key])
