"""What the sweep of one group found, as kept for the tables and for stage 5."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vcd_mandarin.arrays import Floats, Ints

ABSENT = -1
CLASSIFIERS = ("svm", "nn")


@dataclass(frozen=True)
class GroupScores:
    """Out-of-fold results. Recordings are those of `study.group(name)`, in its order."""

    phonemes: tuple[str, ...]  # WHOLE first
    fold: Ints  # (seeds, recordings)
    inner_accuracy: Floats  # (phonemes, seeds, folds): the SVM grid's best score, nan if not searched
    svm: Ints  # (phonemes, seeds, recordings): the predicted class, or ABSENT
    nn: Ints


def join_scores(parts: Sequence[GroupScores]) -> GroupScores:
    """The phonemes of `parts`, which share their folds, one after another."""
    return GroupScores(
        phonemes=tuple(phoneme for part in parts for phoneme in part.phonemes),
        fold=parts[0].fold,
        inner_accuracy=np.concatenate([part.inner_accuracy for part in parts]),
        svm=np.concatenate([part.svm for part in parts]),
        nn=np.concatenate([part.nn for part in parts]),
    )


def save_scores(path: Path, scores: GroupScores) -> None:
    np.savez_compressed(
        path,
        phonemes=np.array(scores.phonemes),
        fold=scores.fold,
        inner_accuracy=scores.inner_accuracy,
        svm=scores.svm.astype(np.int16),
        nn=scores.nn.astype(np.int16),
    )


def load_scores(path: Path) -> GroupScores:
    with np.load(path) as saved:
        return GroupScores(
            phonemes=tuple(saved["phonemes"].tolist()),
            fold=saved["fold"],
            inner_accuracy=saved["inner_accuracy"],
            svm=saved["svm"].astype(np.int64),
            nn=saved["nn"].astype(np.int64),
        )
