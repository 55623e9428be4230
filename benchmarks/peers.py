"""Compares the recipe's methods with eGeMAPS and a wav2vec2 probe on the Saarbrücken patients.

    . ./path.sh && pip install -r benchmarks/requirements.txt && python -m benchmarks.peers WORK_DIR

The peers' features enter through --features. Each is scored by the recipe's classifier, and by a tuned
reference. Two thirds of the patients are cross-validated on stage 4's folds; the methods were developed on
them. With --set-aside, every method is also trained on those and scored on the last third. Never choose
anything by that table. Whatever is finished and still current in WORK_DIR is not done again.
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Memory
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from benchmarks.measure import print_header, print_row
from benchmarks.peer_features import LAYERS, features_option
from benchmarks.svd import load_features, read_sheet, set_aside_rows
from vcd_mandarin.evaluation import matching, metrics
from vcd_mandarin.evaluation.cross_validation import fit_rows, splits
from vcd_mandarin.methods.registry import method_named
from vcd_mandarin.methods.views import features_of, views_of
from vcd_mandarin.protocol.folds import assign_folds
from vcd_mandarin.protocol.plan import outer_folds, ranked_phonemes
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.settings import load_settings

PROTOCOL = load_settings(ProtocolSettings, None)
SHEETS = ("detect_by_year", "types")
ENCODER = "openai/whisper-base"
LEADERS = ("`recommended`", "`recommended_with_encoder`")

# A pipeline and its grid.
TUNED_SVM = (
    Pipeline([("scale", StandardScaler()), ("svm", SVC(class_weight="balanced"))]),
    {"svm__C": [0.1, 0.3, 1, 3, 10, 30], "svm__gamma": [0.001, 0.003, 0.01, 0.03]},
)
TUNED_PROBE = (
    Pipeline(
        [
            ("layer", FunctionTransformer(np.take)),
            ("scale", StandardScaler()),
            ("linear", LogisticRegression(class_weight="balanced", max_iter=1000)),
        ]
    ),
    {
        "layer__kw_args": [{"indices": layer, "axis": 1} for layer in range(len(LAYERS))],
        "linear__C": [0.001, 0.01, 0.1],
    },
)


def _search(pipeline, grid, features, labels, inner, unseen):
    search = GridSearchCV(pipeline, grid, scoring="balanced_accuracy", cv=PredefinedSplit(inner))
    return search.fit(features, labels).predict(unseen)


def peer(features, pipeline, grid, study, cache=None):
    """Tuned for UAR on an inner split of the training patients. `cache` is a folder."""
    search = Memory(cache, verbose=0).cache(_search)

    def predict(train, test):
        inner = assign_folds(study.speakers[train], study.labels[train], study.visit[train], 5, 0)
        return search(pipeline, grid, features[train], study.labels[train], inner, features[test])

    return predict


def ours(method, study, observations):
    """As stage 5 fits it. Stage 4 would add nothing but the list of phonemes, so it is not run."""
    views = {}

    def predict(train, test):
        phonemes = tuple(ranked_phonemes(study.take(train), PROTOCOL)[1:])
        if phonemes not in views:
            views.clear()
            views[phonemes] = views_of(method_named(method), observations, phonemes)
        fitted = fit_rows(views[phonemes], study, train)
        return fitted.scores(features_of(views[phonemes], test))[:, 0].argmax(axis=1)

    return predict


def methods(run, cache):
    """Predictors by title. Each takes the training rows and the test rows."""
    own = partial(ours, study=run.study, observations=run.observations)
    smile, states = (
        run.observations.blocks[f"features:{name}"].values[:, 0] for name in ("egemaps", "wav2vec2")
    )
    return {
        **{f"`{name}`": own(name) for name in ("recommended_with_encoder", "recommended", "mean_mfcc")},
        "eGeMAPS, `--features`": own("features:egemaps"),
        "eGeMAPS, tuned SVM": peer(smile, *TUNED_SVM, run.study, cache),
        "wav2vec2, `--features`": own("features:wav2vec2"),
        "wav2vec2, tuned probe": peer(
            states.reshape(len(states), len(LAYERS), -1), *TUNED_PROBE, run.study, cache
        ),
        "`background`, no voice": own("background"),
        "Sex and age, no voice": own("demographics"),
    }


def _cell(estimate, sign=""):
    if np.isnan(estimate.low):  # too few patients can be matched
        return "–"
    value, low, high = (f"{100 * end:{sign}.1f}" for end in (estimate.value, estimate.low, estimate.high))
    return f"{value} ({low} to {high})"


def compare(title, study, predictions, widening, years=None):
    """Prints each method's UAR, and then the paired leads of LEADERS. `predictions` are (seeds, cases)."""
    plain = metrics.make_truth(study.labels, study.speakers, widening)
    truths = {"Plain": plain, "Matched for sex and age": matching.matched(plain, study.sex, study.age)}
    if years is not None:
        strata = matching.crossed(matching.age_sex_strata(study.sex, study.age), matching.strata_of(years))
        truths["And for year"] = matching.held_equal(plain, strata)
    hits = {name: metrics.hit_rate(plain, predicted) for name, predicted in predictions.items()}

    print(f"\n## {title}: {plain.patients.max() + 1} patients, chance {100 / len(plain.classes):.0f}%")
    print_header("UAR, % (95% interval)", *truths)
    for name, own in hits.items():
        print_row(name, *(_cell(metrics.uar(truth, own)) for truth in truths.values()))
    print_row(
        "Effective patients", *(f"{metrics.effective_patients(truth):.0f}" for truth in truths.values())
    )
    leaders = [name for name in LEADERS if name in hits]
    for place, leader in enumerate(leaders):
        print_header(f"Lead of {leader} over", *truths)
        for name in (name for name in hits if name not in leaders[place:]):
            leads = (metrics.uar_difference(truth, hits[leader], hits[name]) for truth in truths.values())
            print_row(name, *(_cell(lead, "+") for lead in leads))


def cross_validated(predict, folds, rows):
    predicted = np.zeros_like(folds)
    for seed, fold in enumerate(folds):
        for train, test in splits(fold, rows):
            predicted[seed, test] = predict(train, test)
    return predicted[:, rows]


def score_development(title, study, predictors, years, rows, num_seeds):
    folds = np.zeros((num_seeds, len(rows)), dtype=int)
    folds[:, rows] = outer_folds(study.take(rows), replace(PROTOCOL, num_seeds=num_seeds))
    found = {name: cross_validated(predict, folds, rows) for name, predict in predictors.items()}
    years = None if years is None else years[rows]
    compare(f"{title}, development", study.take(rows), found, metrics.CROSS_VALIDATION_WIDENING, years)


def score_set_aside(title, study, predictors, years, train, test):
    found = {name: predict(train, test)[None] for name, predict in predictors.items()}
    compare(f"{title}, set aside", study.take(test), found, 1, None if years is None else years[test])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("--sheets", nargs="+", choices=SHEETS, default=SHEETS)
    parser.add_argument("--num-seeds", type=int, default=2)
    parser.add_argument("--set-aside", action="store_true")
    args = parser.parse_args()

    work_dir = args.work_dir.resolve()
    work_dir.mkdir(parents=True, exist_ok=True)
    options = "--features", features_option(work_dir), "--encoder", ENCODER, "--measures", "false"
    year_of = {row["file"]: float(row["year"] or "nan") for row in read_sheet("detect_by_year")}
    for sheet in args.sheets:
        run, key = load_features(work_dir, sheet, *options)
        aside, years = set_aside_rows(key), np.array([year_of[row["file"]] for row in key])
        common = f"{sheet}.csv", run.study, methods(run, work_dir / "cache"), years
        score_development(*common, ~aside, args.num_seeds)
        if args.set_aside:
            score_set_aside(*common, ~aside, aside)


if __name__ == "__main__":
    main()
