"""A cohort with its diagnoses, and the pooled MFCCs that the paper's protocol uses."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints, Strings
from vcd_mandarin.dataset.manifest import Case, first_filled, read_cases
from vcd_mandarin.dataset.storage import by_case, check_complete, read_arrays
from vcd_mandarin.errors import raise_problems
from vcd_mandarin.phones import Ties, read_phones, read_ties
from vcd_mandarin.tables import number, read_keyed

GROUPS = ("male", "female", "all")


@dataclass(frozen=True)
class Features:
    """Stage 3's output for some cases."""

    phones: list[str]
    pooled: Floats  # (cases, phones, coefficients); zeros where a phone is absent
    counts: Floats  # (cases, phones), the frames behind each mean
    whole: Floats  # (cases, coefficients), the mean of the whole recording; NaN without speech
    ties: Ties = field(default_factory=Ties)

    @property
    def has_speech(self) -> Bools:
        return np.asarray(~np.isnan(self.whole).all(axis=1))

    def take(self, rows: Ints | Bools) -> "Features":
        return replace(self, pooled=self.pooled[rows], counts=self.counts[rows], whole=self.whole[rows])


@dataclass(frozen=True, repr=False)
class Roster:
    """Who was recorded. Every array has an entry per case (one patient's visit), in the order of ids."""

    utterances: Strings  # a case has the id of its first recording
    speakers: Strings
    visit: Ints  # 1 for a patient's first visit
    sex: Strings  # "m", "f" or ""
    age: Floats  # NaN if unknown
    labels: Ints  # indices into `classes`
    classes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.labels)} cases, classes={self.classes})"

    def take(self, rows: Ints | Bools) -> Self:
        columns = ("utterances", "speakers", "visit", "sex", "age", "labels")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def in_group(self, group: str) -> Bools:
        return np.isin(self.sex, {"male": ["m"], "female": ["f"], "all": ["m", "f", ""]}[group])

    def group(self, group: str) -> Self:
        """The cases of one of GROUPS. Classes keep their numbers, even if one has none left."""
        return self.take(self.in_group(group))


@dataclass(frozen=True, repr=False)
class Study(Roster):
    features: Features
    simulated: bool = False

    def take(self, rows: Ints | Bools) -> Self:
        return replace(super().take(rows), features=self.features.take(rows))


def load_features(aligned_dir: Path, cases: list[Case]) -> Features:
    phones, ties = read_phones(aligned_dir / "phones.txt"), read_ties(aligned_dir)
    pooled, counts, whole = (
        read_arrays(aligned_dir, name) if (aligned_dir / f"{name}.scp").exists() else {}
        for name in ("pooled", "counts", "whole")
    )
    check_complete(aligned_dir, whole, cases)
    raise_problems(
        aligned_dir,
        [
            f"{key}: a mean is not a number; redo stage 1"
            for key in whole
            if not (np.isfinite(whole[key]).all() and np.isfinite(pooled[key]).all())
        ],
    )
    width = len(next(iter(whole.values()), [0]))
    # Of several takes, only those that have a phone count towards its mean.
    heard = {key: np.where(counts[key][:, None] > 0, means, np.nan) for key, means in pooled.items()}
    return Features(
        phones,
        pooled=np.nan_to_num(by_case(heard, cases, (len(phones), width)), copy=False),
        counts=np.nan_to_num(by_case(counts, cases, (len(phones),))),
        whole=by_case(whole, cases, (width,)),
        ties=ties,
    )


def load_roster(data_dir: Path) -> Roster:
    cases = read_cases(data_dir)
    utterances = [case[0]["utterance"] for case in cases]
    class_of = read_keyed(data_dir / "utt2class")
    classes, labels = np.unique([class_of[utterance] for utterance in utterances], return_inverse=True)
    return Roster(
        utterances=np.array(utterances),
        speakers=np.array([case[0]["speaker"] for case in cases]),
        visit=np.array([int(case[0]["visit"]) for case in cases]),
        sex=np.array([first_filled(case, "sex") for case in cases]),
        age=np.array([number(first_filled(case, "age")) for case in cases]),
        labels=labels,
        classes=tuple(classes.tolist()),
    )


def load_study(data_dir: Path, aligned_dir: Path) -> Study:
    features = load_features(aligned_dir, read_cases(data_dir))
    return Study(
        **vars(load_roster(data_dir)), features=features, simulated=(data_dir / "SIMULATED").exists()
    )
