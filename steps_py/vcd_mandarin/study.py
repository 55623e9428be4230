"""A cohort with its pooled features: all that stages 4 to 7 know of the recordings."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from vcd_mandarin.archives import read_scp
from vcd_mandarin.arrays import Bools, Floats, Ints, Strings
from vcd_mandarin.errors import UserError
from vcd_mandarin.phones import read_phones, read_ties
from vcd_mandarin.tables import number, read_keyed, read_tsv

GROUPS = ("male", "female", "all")


@dataclass(frozen=True)
class Features:
    """Stage 3's output for some recordings."""

    phones: list[str]
    pooled: Floats  # (recordings, phones, coefficients); zeros where a phone is absent
    counts: Floats  # (recordings, phones), the frames behind each mean
    whole: Floats  # (recordings, coefficients), the mean of the whole recording
    ties: dict[str, str] = field(default_factory=dict)  # the group of each phone that has twins in the model

    def sound_of(self, phone: str) -> str:
        """The phone, with any others that the acoustic model cannot tell from it."""
        return self.ties.get(phone, phone)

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


def read_stacked(scp: Path, utterances: list[str]) -> Floats:
    """The arrays of `utterances` in an scp file, along a new first axis."""
    table = read_scp(scp)
    if missing := [utterance for utterance in utterances if utterance not in table]:
        raise UserError(f"{scp} lacks {len(missing)} recordings, such as {missing[0]}; redo stage 3")
    return np.stack([table[utterance] for utterance in utterances])


def load_features(aligned_dir: Path, utterances: list[str]) -> Features:
    return Features(
        read_phones(aligned_dir / "phones.txt"),
        pooled=read_stacked(aligned_dir / "pooled.scp", utterances),
        counts=read_stacked(aligned_dir / "counts.scp", utterances),
        whole=read_stacked(aligned_dir / "whole.scp", utterances),
        ties=read_ties(aligned_dir / "tied_phones.txt"),
    )


def load_roster(data_dir: Path) -> Roster:
    rows = sorted(read_tsv(data_dir / "cohort.tsv"), key=lambda row: row["utterance"])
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
