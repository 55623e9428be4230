"""Checks stage 5 where the truth is known: on real features with the diagnoses shuffled.

    . ./path.sh && python -m benchmarks.shuffles WORK_DIR

Each shuffle goes through stage 4's SVM and all of stage 5, on the patients of svd/types.csv and a
sample of phonemes from rare to common. Finished shuffles are kept in WORK_DIR, so the run can resume.
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import print_header, print_row
from benchmarks.svd import load_features
from vcd_mandarin.dataset.study import Features
from vcd_mandarin.evaluation.group import Group
from vcd_mandarin.evaluation.settings import ValidateSettings
from vcd_mandarin.evaluation.shuffles import shuffled_labels
from vcd_mandarin.protocol.plan import ranked_phonemes
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.protocol.sweep import sweep_group
from vcd_mandarin.settings import load_settings

PROTOCOL = load_settings(ProtocolSettings, None)
VALIDATION = replace(load_settings(ValidateSettings, None), permutation_seeds=1)


def with_few_phonemes(study, seen, count):
    features = study.features
    columns = [features.phones.index(phoneme) for phoneme in ranked_phonemes(study, PROTOCOL)[1:]]
    columns.sort(key=lambda column: np.count_nonzero(features.counts[:, column]))
    kept = [columns[i] for i in np.linspace(0, len(columns) - 1, count).astype(int)]
    few = Features(
        [features.phones[i] for i in kept], features.pooled[:, kept], features.counts[:, kept], features.whole
    )
    return replace(study, features=few), seen


def free_shuffles(study, count):
    """Across sexes and ages, so that nothing at all predicts the labels."""
    anonymous = replace(study, sex=np.full_like(study.sex, ""), age=np.zeros_like(study.age))
    return shuffled_labels(anonymous, count)[:, 1:].T


def top_accuracy(study, scores):
    def accuracy(predicted):
        cells = (
            (seed, (fold == number) & (predicted[seed] >= 0))
            for seed, fold in enumerate(scores.fold)
            for number in set(fold)
        )
        return np.mean(
            [np.mean(predicted[seed, rows] == study.labels[rows]) for seed, rows in cells if rows.any()]
        )

    return max(map(accuracy, scores.svm[1:]))


def validate(study, seen, num_seeds, labels, file):
    if not file.exists():
        study = replace(study, labels=labels)
        scores = sweep_group(study, replace(PROTOCOL, num_seeds=num_seeds), classifiers=("svm",))
        results = Group(study, seen, scores, VALIDATION).validate()
        found = {row["method"]: row for row in results.validated()}
        found["svm_top"] = top_accuracy(study, scores)
        found["stand_in_top"] = next(row for row in results.chance() if row["statistic"] == "top_of_ranking")
        found["credited"] = results.credited
        found["named"] = any(row["named"] == "yes" for row in results.phoneme_evidence())
        file.with_suffix(".partial").write_text(json.dumps(found))
        file.with_suffix(".partial").replace(file)
    return json.loads(file.read_text())


def report(found):
    print_header(
        "Method",
        "Mean UAR",
        "Intervals that cover chance",
        "Half-width / SD",
        "Gain intervals that cover 0",
        "p ≤ 0.05",
    )
    for method in ("best_phoneme", "recommended", "mean_mfcc"):
        rows = {
            name: np.array([each[method][name] for each in found])
            for name in found[0][method]
            if name != "credited"
        }
        print_row(
            f"`{method}`",
            f"{rows['uar'].mean():.1%}",
            f"{np.mean((rows['uar_low'] <= rows['chance']) & (rows['chance'] <= rows['uar_high'])):.1%}",
            f"{np.mean(rows['uar_high'] - rows['uar_low']) / 2 / rows['uar'].std(ddof=1):.2f}",
            ""
            if method == "mean_mfcc"
            else f"{np.mean((rows['gain_low'] <= 0) & (rows['gain_high'] >= 0)):.1%}",
            f"{np.sum(rows['p_value'] <= 0.05)} of {len(found)}",
        )
    named = sum(each["named"] for each in found)
    print(f"\nChance is {rows['chance'][0]:.1%}. Shuffles that named a phoneme: {named}.")
    print(f"Shuffles in which the voice was credited: {sum(each['credited'] for each in found)}.")
    svm = np.array([each["svm_top"] for each in found])
    mean, high = (
        np.array([each["stand_in_top"][name] for each in found]) for name in ("shuffled_mean", "shuffled_95")
    )
    print(
        f"The SVM's top accuracy averaged {svm.mean():.1%}, and the stand-in's {mean.mean():.1%}. "
        f"It passed the stand-in's 95% line in {np.sum(svm > high)} of {len(found)}."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("--shuffles", type=int, default=200)
    parser.add_argument("--phonemes", type=int, default=8)
    parser.add_argument("--num-seeds", type=int, default=2)
    parser.add_argument("--nj", type=int, default=2)
    args = parser.parse_args()

    run, _ = load_features(args.work_dir, "types")
    study, seen = with_few_phonemes(run.study, run.observations, args.phonemes)
    kept = args.work_dir / f"shuffles.{args.phonemes}.{args.num_seeds}"
    kept.mkdir(exist_ok=True)
    files = [kept / f"{number}.json" for number in range(args.shuffles)]
    with ProcessPoolExecutor(args.nj) as pool:
        report(
            list(
                pool.map(
                    partial(validate, study, seen, args.num_seeds), free_shuffles(study, args.shuffles), files
                )
            )
        )


if __name__ == "__main__":
    main()
