"""The rows of stage 4's tables."""

from collections.abc import Collection

import numpy as np

from vcd_mandarin.arrays import Bools, Ints
from vcd_mandarin.dataset.study import Study
from vcd_mandarin.phones import WHOLE
from vcd_mandarin.protocol.folds import first_visits
from vcd_mandarin.protocol.plan import patients_by_class, phoneme_features
from vcd_mandarin.protocol.scores import ABSENT, GroupScores
from vcd_mandarin.tables import Row


def accuracy_rows(
    group: str, study: Study, scores: GroupScores, script_units: Collection[str] | None
) -> list[Row]:
    """A row for each classifier and phoneme of `scores`, which are those of `study`."""
    rows: list[Row] = []
    for classifier, predictions in (("svm", scores.svm), ("nn", scores.nn)):
        for phoneme, predicted in zip(scores.phonemes, predictions, strict=True):
            present = phoneme_features(study, phoneme)[1]
            patients = patients_by_class(study, present).tolist()
            accuracies = _fold_accuracies(predicted, study.labels, scores.fold)
            sound = study.features.ties.name_of(phoneme)
            rows.append(
                {
                    "group": group,
                    "classifier": classifier,
                    "phoneme": phoneme,
                    "patients": sum(patients),
                    "accuracy_mean": _mean(accuracies),
                    "accuracy_sd": float(np.std(accuracies)) if accuracies else np.nan,
                    "recordings": int(present.sum()),
                    "uar": _mean([_uar(study, seed) for seed in predicted if (seed != ABSENT).any()]),
                    "majority_accuracy": _largest_share(study.labels, present),
                    **{f"patients_{name}": n for name, n in zip(study.classes, patients, strict=True)},
                    "in_script": _in_script(sound, script_units),
                    "stands_for": sound,
                }
            )
    return rows


def fold_rows(group: str, study: Study, scores: GroupScores) -> list[Row]:
    first = first_visits(study.speakers, study.visit)[0]
    return [
        {"group": group, "seed": seed, "speaker": study.speakers[row], "fold": fold[row]}
        for seed, fold in enumerate(scores.fold)
        for row in first
    ]


def _fold_accuracies(predicted: Ints, labels: Ints, folds: Ints) -> list[float]:
    """One for each seed and fold with test rows. An empty fold has no accuracy, not one of 0."""
    accuracies = []
    for classes, fold in zip(predicted, folds, strict=True):
        tested = classes != ABSENT
        sizes, right = np.bincount(fold[tested]), np.bincount(fold[tested], (classes == labels)[tested])
        accuracies += (right[sizes > 0] / sizes[sizes > 0]).tolist()
    return accuracies


def _uar(study: Study, predicted: Ints) -> float:
    """The mean recall of the classes tested; a patient's recordings share one unit of weight."""
    tested = predicted != ABSENT
    _, patient, visits = np.unique(study.speakers[tested], return_inverse=True, return_counts=True)
    labels, weights = study.labels[tested], 1 / visits[patient]
    totals, right = np.bincount(labels, weights), np.bincount(labels, weights * (predicted[tested] == labels))
    return float(np.mean(right[totals > 0] / totals[totals > 0]))


def _largest_share(labels: Ints, among: Bools) -> float:
    return float(np.bincount(labels[among]).max() / among.sum())


def _in_script(sound: str, script_units: Collection[str] | None) -> str:
    if script_units is None or sound == WHOLE:
        return ""
    return "yes" if any(unit in script_units for unit in sound.split("/")) else "no"


def _mean(values: list[float]) -> float:
    return float(np.mean(values)) if values else np.nan
