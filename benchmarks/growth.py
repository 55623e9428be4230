"""Times stages 5 and 6 at the paper's number of patients, and at ten times that.

    . ./path.sh && python -m benchmarks.growth WORK_DIR

The features are those of svd/types.csv. Each patient blends two real ones of a class, which keeps the class's
mean and covariance. There is one seed, and the 8 commonest phonemes are ranked. Memory is the peak of the
largest process. The last table compares the large cohort's approximate kernels with exact ones.
"""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import kaldiio
import numpy as np

from benchmarks.measure import measure, print_header, print_row
from benchmarks.svd import load_features
from vcd_mandarin.dataset.storage import read_arrays, read_index
from vcd_mandarin.evaluation import metrics
from vcd_mandarin.evaluation.cross_validation import cross_validate
from vcd_mandarin.evaluation.folder import ValidationFolder
from vcd_mandarin.methods import ridge
from vcd_mandarin.recipe import RECIPE
from vcd_mandarin.tables import read_keyed, read_tsv, write_keyed, write_text, write_tsv

PHONEMES = 8


def blended(values, labels, first, second):
    """NaN where `first` has it."""
    means = np.stack([np.nan_to_num(values[labels == label]).mean(axis=0) for label in np.unique(labels)])
    mean, other = means[labels[first]], np.where(np.isnan(values[second]), values[first], values[second])
    return (mean + (values[first] + other - 2 * mean) / np.sqrt(2)).astype(np.float32)


def grow(study, source, work, size):
    """Writes data/ and exp/ as stage 3 would leave them for `size` patients."""
    data, exp, random = work / "data", work / "exp", np.random.default_rng(0)
    shutil.rmtree(work, ignore_errors=True)
    shutil.copytree(source / "exp/types", exp, ignore=shutil.ignore_patterns("*.ark", "ppg", "state"))
    first = random.integers(len(study.labels), size=size)
    second = np.array([random.choice(np.flatnonzero(study.labels == label)) for label in study.labels[first]])
    ids, parents = [f"p{number:05}" for number in range(size)], study.utterances[first]

    for old, new in (
        (source / "data/types/cohort.tsv", data / "cohort.tsv"),
        (exp / "aligned/recordings.tsv",) * 2,
    ):
        rows = {row["utterance"]: row for row in read_tsv(old)}
        own = [{"utterance": key, "speaker": key, "visit": 1} for key in ids]
        write_tsv(new, [rows[parent] | row for parent, row in zip(parents, own, strict=True)])
    class_of = read_keyed(source / "data/types/utt2class")
    write_keyed(data / "utt2class", {key: class_of[parent] for key, parent in zip(ids, parents, strict=True)})
    write_keyed(data / "utt2hash", dict(zip(ids, ids, strict=True)))
    for name in ("covariates", "clinical"):
        write_tsv(data / f"{name}.tsv", [{"utterance": key} for key in ids])

    aligned = source / "exp/types/aligned"
    for name in read_index(aligned):
        arrays = read_arrays(aligned, name)
        values = np.stack([arrays[key] for key in study.utterances])
        if name == "counts":
            found = (values > 0).sum(axis=0) * (np.array(study.features.phones) != "sil")
            grown = values[first] * (found >= np.sort(found)[-PHONEMES])
        elif name == "pooled":
            grown = np.nan_to_num(blended(np.where(values == 0, np.nan, values), study.labels, first, second))
        else:
            grown = blended(values, study.labels, first, second)
        target = str(exp / "aligned" / name)
        kaldiio.save_ark(f"{target}.ark", dict(zip(ids, grown, strict=True)), scp=f"{target}.scp")
    return data, exp


def compare_kernels(exp):
    group = ValidationFolder(exp / "validate").group("all")
    views = {name: own for name, own in group.views.items() if own[0].kernel == "rbf"}
    truth = metrics.make_truth(group.study.labels, group.study.speakers)
    observations = replace(group.observations, blocks={"duration": group.observations.blocks["duration"]})

    def uars():
        found = cross_validate(group.study, observations, views, (), group.scores.fold[0])
        return [metrics.uar(truth, own.argmax(axis=1) == truth.labels).value for own in found.probabilities]

    approximate = uars()
    with patch.object(ridge, "_EXACT_ROWS", len(truth.labels)):
        exact = uars()
    print_header("Method", "UAR", "With the exact kernel")
    for name, *both in zip(views, approximate, exact, strict=True):
        print_row(f"`{name}`", *(f"{uar:.1%}" for uar in both))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work_dir", type=Path)
    source = parser.parse_args().work_dir.resolve()
    study, conf = load_features(source, "types")[0].study, source / "growth" / "conf"
    write_text(
        conf / "protocol.conf",
        "--num-seeds=1\n--nn-epochs=1\n--svm-c=1\n--svm-kernel=rbf\n--svm-gamma=scale\n",
    )
    options = ["--nj", 1, "--conf-dir", conf]

    print_header("Patients", "Stage 5, CPU s", "Peak MB", "Stage 6, CPU s", "Peak MB")
    for size in (345, 3450):
        data, exp = grow(study, source, source / "growth" / str(size), size)
        measure(RECIPE / "local/sweep.sh", *options, data, exp / "aligned", exp / "sweep", exp / "results")
        costs = [
            measure(RECIPE / "local/validate.sh", *options, exp / "sweep", exp / "validate", exp / "results"),
            measure("bash", "-c", '. "$0/path.sh" && vcd_step save-model "$@"', RECIPE, data, exp),
        ]
        print_row(size, *(cell for _, cpu, peak in costs for cell in (f"{cpu:.1f}", peak // 10**6)))
    compare_kernels(exp)


if __name__ == "__main__":
    main()
