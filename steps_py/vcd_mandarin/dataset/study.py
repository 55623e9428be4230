"""A cohort with its diagnoses, and the pooled MFCCs that the paper's protocol uses."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints, Strings
from vcd_mandarin.dataset.blocks import read_stacked
from vcd_mandarin.dataset.manifest import read_manifest
from vcd_mandarin.phones import Ties, read_phones, read_ties
from vcd_mandarin.tables import number, read_keyed

GROUPS = ("male", "female", "all")


@dataclass(frozen=True)
class Features:
    """Stage 3's output for some recordings."""

    phones: list[str]
    pooled: Floats  # (recordings, phones, coefficients); zeros where a phone is absent
    counts: Floats  # (recordings, phones), the frames behind each mean
    whole: Floats  # (recordings, coefficients), the mean of the whole recording
    ties: Ties = field(default_factory=Ties)

    def take(self, rows: Ints | Bools) -> "Features":
        return replace(self, pooled=self.pooled[rows], counts=self.counts[rows], whole=self.whole[rows])


@dataclass(frozen=True)
class Roster:
    """Who was recorded. Every array has one entry per recording, in the order of their ids."""

    utterances: Strings
    speakers: Strings
    visit: Ints  # 1 for a patient's first recording
    sex: Strings  # "m", "f" or ""
    age: Floats  # NaN if unknown
    labels: Ints  # indices into `classes`
    classes: tuple[str, ...]

    def take(self, rows: Ints | Bools) -> Self:
        columns = ("utterances", "speakers", "visit", "sex", "age", "labels")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def in_group(self, group: str) -> Bools:
        return np.isin(self.sex, {"male": ["m"], "female": ["f"], "all": ["m", "f", ""]}[group])

    def group(self, group: str) -> Self:
        """The recordings of one of GROUPS. Classes keep their numbers, even if one has none left."""
        return self.take(self.in_group(group))


@dataclass(frozen=True)
class Study(Roster):
    features: Features
    simulated: bool = False

    def take(self, rows: Ints | Bools) -> Self:
        return replace(super().take(rows), features=self.features.take(rows))


def load_features(aligned_dir: Path, utterances: list[str]) -> Features:
    return Features(
        read_phones(aligned_dir / "phones.txt"),
        pooled=read_stacked(aligned_dir / "pooled.scp", utterances),
        counts=read_stacked(aligned_dir / "counts.scp", utterances),
        whole=read_stacked(aligned_dir / "whole.scp", utterances),
        ties=read_ties(aligned_dir),
    )


def load_roster(data_dir: Path) -> Roster:
    rows = read_manifest(data_dir)
    utterances = [row["utterance"] for row in rows]
    class_of = read_keyed(data_dir / "utt2class")
    classes, labels = np.unique([class_of[utterance] for utterance in utterances], return_inverse=True)
    return Roster(
        utterances=np.array(utterances),
        speakers=np.array([row["speaker"] for row in rows]),
        visit=np.array([int(row["visit"]) for row in rows]),
        sex=np.array([row["sex"] for row in rows]),
        age=np.array([number(row["age"]) for row in rows]),
        labels=labels,
        classes=tuple(classes.tolist()),
    )


def load_study(data_dir: Path, aligned_dir: Path) -> Study:
    roster = load_roster(data_dir)
    features = load_features(aligned_dir, roster.utterances.tolist())
    return Study(**vars(roster), features=features, simulated=(data_dir / "SIMULATED").exists())
