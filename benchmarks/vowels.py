"""Scores `recommended` on held vowels: beside eGeMAPS, from one corpus to the other, and with speech.

    . ./path.sh && pip install -r benchmarks/requirements.txt && python -m benchmarks.vowels WORK_DIR

Both corpora are split by the rule of benchmarks/svd.py. Two thirds of the patients are cross-validated on
stage 4's folds; the vowel's features were chosen on them. With --set-aside, the methods are also trained on
those and scored on the last third. Never choose anything by that table.
"""

import argparse
import csv
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks import peer_features
from benchmarks.peers import TUNED_SVM, compare, ours, peer, score_development, score_set_aside
from benchmarks.svd import SVD, run_recipe, set_aside_rows, write_sheet
from vcd_mandarin import api
from vcd_mandarin.tables import read_tsv

# The sheet and the folder of each corpus's vowels.
CORPORA = {
    "vowel_types": (SVD / "vowel_types.csv", SVD / "vowels"),
    "voiced": (SVD.parent / "voiced" / "labels.csv", SVD.parent / "voiced" / "audio"),
}
COMMON_RATE = 8000


def read_rows(sheet):
    with sheet.open() as file:
        return list(csv.DictReader(file))


def load(work_dir, name, sheet, audio_dir, *options):
    """Stages 0 to 3, which read no labels. Returns the run and each case's row of key.tsv."""
    run_recipe(work_dir, name, sheet, "--stop-stage", 3, "--measures", "false", *options, audio_dir=audio_dir)
    run = api.load_run(name, work_dir)
    key = {row["utterance"]: row for row in read_tsv(work_dir / "data" / name / "key.tsv")}
    return run, [key[utterance] for utterance in run.study.utterances]


def load_vowels(work_dir, name, sheet, audio_dir):
    """The run, its key, and its predictors by title."""
    features = work_dir / f"{name}_egemaps.csv"
    if not features.exists():
        files = [row["file"] for row in read_rows(sheet)]
        values = peer_features.egemaps(soundfile.read(audio_dir / file, dtype="float32") for file in files)
        peer_features.write_sheet(features, dict(zip(files, np.array(values), strict=True)))
    run, key = load(work_dir, name, sheet, audio_dir, "--task", "vowel", "--features", f"egemaps={features}")
    own = partial(ours, study=run.study, observations=run.observations)
    smile = run.observations.blocks["features:egemaps"].values.reshape(len(key), -1)
    predictors = {
        "`recommended`": own("recommended"),
        "eGeMAPS, `--features`": own("features:egemaps"),
        "eGeMAPS, tuned SVM": peer(smile, *TUNED_SVM, run.study, work_dir / "cache"),
        "`background`, no voice": own("background"),
        "Sex and age, no voice": own("demographics"),
    }
    return run, key, predictors


def beside_egemaps(name, args):
    run, key, predictors = load_vowels(args.work_dir, name, *CORPORA[name])
    aside, common = set_aside_rows(key), (name, run.study, predictors, None)
    score_development(*common, ~aside, args.num_seeds)
    if args.set_aside:
        score_set_aside(*common, ~aside, aside)


def across_corpora(args):
    """Healthy against disordered, with both corpora at COMMON_RATE."""
    folder, rows = args.work_dir / "narrow", []
    folder.mkdir(exist_ok=True)
    for corpus, (sheet, audio_dir) in CORPORA.items():
        for row in read_rows(sheet):
            file = folder / f"{corpus}-{row['file']}"
            if not file.exists():
                samples, rate = soundfile.read(audio_dir / row["file"])
                soundfile.write(file, 0.8 * soxr.resample(samples, rate, COMMON_RATE), COMMON_RATE)
            diagnosis = "healthy" if row["diagnosis"] == "healthy" else "disordered"
            patient = {column: row[column] for column in ("speaker", "sex", "age")}
            rows.append({"file": file.name, **patient, "diagnosis": diagnosis})
    sheet = write_sheet(args.work_dir / "narrow.csv", rows)
    run, key, predictors = load_vowels(args.work_dir, "narrow", sheet, folder)
    corpus_of, is_open = np.array([row["file"].partition("-")[0] for row in key]), ~set_aside_rows(key)
    for source, target in list(CORPORA), list(CORPORA)[::-1]:
        train, test = is_open & (corpus_of == source), is_open & (corpus_of == target)
        found = {name: predict(train, test)[None] for name, predict in predictors.items()}
        compare(f"Trained on {source}, scored on {target}", run.study.take(test), found, widening=1)


def both_tasks(args):
    run, key = load(args.work_dir, "two_tasks", SVD / "two_tasks.csv", SVD)
    names = "recommended", "recommended_speech", "recommended_vowel", "background", "demographics"
    predictors = {f"`{name}`": ours(name, run.study, run.observations) for name in names}
    aside, common = set_aside_rows(key), ("two_tasks", run.study, predictors, None)
    score_development(*common, ~aside, args.num_seeds)
    if args.set_aside:
        score_set_aside(*common, ~aside, aside)


PARTS = {name: partial(beside_egemaps, name) for name in CORPORA}
PARTS |= {"across": across_corpora, "two_tasks": both_tasks}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work_dir", type=lambda text: Path(text).resolve())
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--num-seeds", type=int, default=5)
    parser.add_argument("--set-aside", action="store_true")
    args = parser.parse_args()

    args.work_dir.mkdir(parents=True, exist_ok=True)
    for part in args.parts:
        PARTS[part](args)


if __name__ == "__main__":
    main()
