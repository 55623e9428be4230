"""How often stage 5's 95% intervals hold the true value.

    . ./path.sh && python -m benchmarks.coverage

Cohorts are drawn from made-up populations, with three unequal classes and a second visit for a fifth of the
patients. The true value is what the classifier fitted to the whole cohort scores on 20,000 new patients.
Its intervals come from cross-validation, and from an external cohort of the same size. A cell gives the
share of intervals that hold the true value, and in brackets the share that lie wholly above it.
"""

import argparse
from collections import defaultdict

import numpy as np

from benchmarks.measure import print_header, print_row
from vcd_mandarin.dataset.study import Roster
from vcd_mandarin.evaluation import metrics
from vcd_mandarin.evaluation.cross_validation import fit_rows, splits
from vcd_mandarin.evaluation.predictive_values import predictive_values
from vcd_mandarin.methods.views import features_of, part_view
from vcd_mandarin.protocol.folds import assign_folds

SHARES = (0.5, 0.3, 0.2)
NUM_FEATURES, NUM_FOLDS, NUM_SEEDS, PREVALENCE = 20, 5, 3, 0.2
SCORES = ("UAR", "AUC", "Sensitivity", "Specificity", "PPV", "NPV")


def draw_cohort(patients, effect, random):
    diagnoses = np.searchsorted(np.cumsum(SHARES), (np.arange(patients) + 0.5) / patients)
    patient = np.r_[np.arange(patients), np.arange(0, patients, 5)]
    labels, visit = diagnoses[patient], 1 + (np.arange(len(patient)) >= patients)
    features = 0.8 * random.normal(size=(patients, NUM_FEATURES))[patient]
    features += 0.6 * random.normal(size=features.shape) + effect * np.eye(len(SHARES), NUM_FEATURES)[labels]
    unknown = np.full(len(patient), ""), np.full(len(patient), np.nan)
    roster = Roster(np.arange(len(patient)), patient, visit, *unknown, labels, tuple("abc"))
    return roster, [part_view("made up", features)]


def estimates(roster, probabilities, widening):
    """Each of SCORES: one estimate, or one for each class."""
    truth, predicted = (
        metrics.make_truth(roster.labels, roster.speakers, widening),
        probabilities.argmax(axis=2),
    )
    by_class = [
        (
            *metrics.sensitivity_and_specificity(truth, predicted, label),
            *predictive_values(truth, predicted, label, PREVALENCE),
        )
        for label in truth.classes
    ]
    overall = [metrics.uar(truth, metrics.hit_rate(truth, predicted))], [metrics.auc(truth, probabilities)]
    return dict(zip(SCORES, (*overall, *zip(*by_class, strict=True)), strict=True))


def study_once(patients, effect, population, random):
    """The true values, then the estimates by cross-validation and from an external cohort."""
    roster, views = draw_cohort(patients, effect, random)
    everyone = np.ones(len(roster.labels), dtype=bool)
    out_of_fold = np.zeros((NUM_SEEDS, len(everyone), len(SHARES)))
    for seed in range(NUM_SEEDS):
        for train, test in splits(
            assign_folds(roster.speakers, roster.labels, roster.visit, NUM_FOLDS, seed)
        ):
            fitted = fit_rows(views, roster, train)
            out_of_fold[seed, test] = fitted.probabilities(features_of(views, test))[:, 0]
    final = fit_rows(views, roster, everyone)

    def on(others, their_views):
        probabilities = final.probabilities(features_of(their_views, np.arange(len(others.labels))))
        return estimates(others, probabilities.swapaxes(0, 1), widening=1)

    return on(*population), {
        "Cross-validation": estimates(roster, out_of_fold, metrics.CROSS_VALIDATION_WIDENING),
        "External": on(*draw_cohort(patients, effect, random)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cohorts", type=int, default=200)
    args = parser.parse_args()

    random = np.random.default_rng(0)
    print_header("Patients", "True UAR", "Estimate", *SCORES)
    for patients in (40, 150):
        for effect in (0, 1.5, 3):
            population = draw_cohort(20_000, effect, random)
            covered, uars = defaultdict(lambda: defaultdict(list)), []
            for _ in range(args.cohorts):
                true, found = study_once(patients, effect, population, random)
                uars.append(true["UAR"][0].value)
                for kind, scores in found.items():
                    for name in SCORES:
                        pairs = zip(scores[name], true[name], strict=True)
                        covered[kind][name] += [
                            (each.low <= real.value <= each.high, each.low > real.value)
                            for each, real in pairs
                        ]
            for kind, hits in covered.items():
                cells = ("{:.0%} ({:.0%})".format(*np.mean(hits[name], axis=0)) for name in SCORES)
                print_row(patients, f"{np.mean(uars):.0%}", kind, *cells)


if __name__ == "__main__":
    main()
