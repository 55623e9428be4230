"""Compares `recommended` with mean MFCCs, eGeMAPS and a wav2vec2 probe on the Saarbrücken patients.

    . ./path.sh && pip install -r benchmarks/requirements.txt && python -m benchmarks.peers WORK_DIR

Two thirds of the patients are cross-validated on stage 4's folds; the method was developed on them.
With --set-aside, every method is also trained on those and scored on the last third. Never choose
anything by that table.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from benchmarks.measure import print_header, print_row
from benchmarks.svd import SVD, load_features, read_sheet, set_aside_rows
from vcd_mandarin.evaluation import metrics
from vcd_mandarin.evaluation.cross_validation import fit_rows, splits
from vcd_mandarin.methods.classifier import features_of
from vcd_mandarin.methods.registry import method_named
from vcd_mandarin.methods.views import views_of
from vcd_mandarin.protocol.folds import assign_folds
from vcd_mandarin.protocol.plan import outer_folds, ranked_phonemes
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.settings import load_settings

PROTOCOL = load_settings(ProtocolSettings, None)
WAV2VEC2 = "facebook/wav2vec2-base-960h"
LAYERS = (1, 2, 3, 4, 6, 9)


def egemaps(files):
    import opensmile

    smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel.Functionals)
    return [smile.process_signal(*soundfile.read(file, dtype="float32")).to_numpy()[0] for file in files]


def wav2vec2(files):
    """The mean of each of LAYERS over the recording."""
    import torch
    from transformers import Wav2Vec2Model

    model = Wav2Vec2Model.from_pretrained(WAV2VEC2).eval()
    for file in files:
        samples = torch.from_numpy(soundfile.read(file, dtype="float32")[0])
        with torch.no_grad():
            states = model(
                ((samples - samples.mean()) / samples.std())[None], output_hidden_states=True
            ).hidden_states
        yield np.stack([states[layer][0].mean(dim=0).numpy() for layer in LAYERS])


def cached(extract, work_dir):
    """Features by file name. types.csv is part of detect.csv."""
    names, cache = [row["file"] for row in read_sheet("detect")], work_dir / f"{extract.__name__}.npy"
    if not cache.exists():
        np.save(cache, np.stack(list(extract([SVD / "audio" / name for name in names]))))
    return dict(zip(names, np.load(cache), strict=True))


def peer(features, pipeline, grid, study):
    """Tuned for UAR on an inner split of the training patients."""

    def predict(train, test):
        inner = assign_folds(study.speakers[train], study.labels[train], study.visit[train], 5, 0)
        search = GridSearchCV(pipeline, grid, scoring="balanced_accuracy", cv=PredefinedSplit(inner))
        return search.fit(features[train], study.labels[train]).predict(features[test])

    return predict


def ours(method, study, seen):
    def predict(train, test):
        views = views_of(method_named(method), seen, ranked_phonemes(study.take(train), PROTOCOL)[1:])
        fitted = fit_rows(views, study, study.labels[:, None], train)
        return fitted.scores(features_of(views, test))[:, 0].argmax(axis=1)

    return predict


def methods(run, key, work_dir):
    smile, states = (cached(extract, work_dir) for extract in (egemaps, wav2vec2))
    smile, states = (np.stack([table[Path(row["file"]).name] for row in key]) for table in (smile, states))
    svm = Pipeline([("scale", StandardScaler()), ("svm", SVC(class_weight="balanced"))])
    svm_grid = {"svm__C": [0.1, 0.3, 1, 3, 10, 30], "svm__gamma": [0.001, 0.003, 0.01, 0.03]}
    layer = FunctionTransformer(np.take)
    linear = LogisticRegression(class_weight="balanced", max_iter=1000)
    probe = Pipeline([("layer", layer), ("scale", StandardScaler()), ("linear", linear)])
    probe_grid = {
        "layer__kw_args": [{"indices": i, "axis": 1} for i in range(len(LAYERS))],
        "linear__C": [0.001, 0.01, 0.1],
    }
    return {
        **{f"`{name}`": ours(name, run.study, run.observations) for name in ("recommended", "mean_mfcc")},
        "eGeMAPS, SVM": peer(smile, svm, svm_grid, run.study),
        "wav2vec2, linear probe": peer(states, probe, probe_grid, run.study),
        "Sex and age, no voice": ours("demographics", run.study, run.observations),
    }


def compare(title, study, predictions, widening):
    plain = metrics.make_truth(study.labels, study.speakers, widening)
    matched = metrics.matched(plain, study.sex, study.age)
    hits = {name: metrics.hit_rate(plain, predicted) for name, predicted in predictions.items()}
    effective = metrics.effective_patients(matched)
    print(f"\n{title}: {plain.patients.max() + 1} patients, {effective:.0f} effective when matched")
    print_header("Method", "UAR", "Lead of `recommended`", "Matched UAR", "Matched lead")
    for name, own in hits.items():
        cells = []
        for truth in (plain, matched):
            score, lead = metrics.uar(truth, own), metrics.uar_difference(truth, hits["`recommended`"], own)
            cells.append(f"{100 * score.value:.1f} ({100 * score.low:.1f} to {100 * score.high:.1f})")
            cells.append(
                f"{100 * lead.value:+.1f} ({100 * lead.low:+.1f} to {100 * lead.high:+.1f})"
                * (name != "`recommended`")
            )
        print_row(name, *cells)


def cross_validated(predict, folds, rows):
    predicted = np.zeros_like(folds)
    for seed, fold in enumerate(folds):
        for train, test in splits(fold, rows):
            predicted[seed, test] = predict(train, test)
    return predicted[:, rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("--num-seeds", type=int, default=2)
    parser.add_argument("--set-aside", action="store_true")
    args = parser.parse_args()

    for task in ("detect", "types"):
        run, key = load_features(args.work_dir, task)
        aside, predictors = set_aside_rows(key), methods(run, key, args.work_dir)
        development = run.study.take(~aside)
        folds = np.zeros((args.num_seeds, len(aside)), dtype=int)
        folds[:, ~aside] = outer_folds(development, replace(PROTOCOL, num_seeds=args.num_seeds))
        found = {name: cross_validated(predict, folds, ~aside) for name, predict in predictors.items()}
        compare(f"{task}.csv, development", development, found, metrics.CROSS_VALIDATION_WIDENING)
        if args.set_aside:
            found = {name: predict(~aside, aside)[None] for name, predict in predictors.items()}
            compare(f"{task}.csv, set aside", run.study.take(aside), found, widening=1)


if __name__ == "__main__":
    main()
