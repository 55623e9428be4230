"""All that is known about recordings apart from their diagnoses."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints, Strings
from vcd_mandarin.study import Features, load_features, read_stacked
from vcd_mandarin.tables import number, read_tsv


@dataclass(frozen=True)
class Observations:
    """Every array has one entry per recording, in the order of their ids."""

    features: Features
    profile: Floats  # these four as in pooling.profile.Profile
    profile_by_phone: Floats
    profile_by_family: Floats
    profile_by_position: Floats
    sex: Strings
    age: Floats
    duration: Floats
    covariates: dict[str, Strings] = field(default_factory=dict)

    def take(self, rows: Ints | Bools) -> "Observations":
        columns = (
            "profile",
            "profile_by_phone",
            "profile_by_family",
            "profile_by_position",
            "sex",
            "age",
            "duration",
        )
        taken = {name: getattr(self, name)[rows] for name in columns}
        covariates = {name: values[rows] for name, values in self.covariates.items()}
        return Observations(self.features.take(rows), **taken, covariates=covariates)


def load_observations(data_dir: Path, aligned_dir: Path) -> Observations:
    rows = sorted(read_tsv(data_dir / "cohort.tsv"), key=lambda row: row["utterance"])
    utterances = [row["utterance"] for row in rows]
    extra = {row.pop("utterance"): row for row in read_tsv(data_dir / "covariates.tsv")}
    return Observations(
        features=load_features(aligned_dir, utterances),
        profile=read_stacked(aligned_dir / "profile.scp", utterances),
        profile_by_phone=read_stacked(aligned_dir / "profile_by_phone.scp", utterances),
        profile_by_family=read_stacked(aligned_dir / "profile_by_family.scp", utterances),
        profile_by_position=read_stacked(aligned_dir / "profile_by_position.scp", utterances),
        sex=np.array([row["sex"] for row in rows]),
        age=np.array([number(row["age"]) for row in rows]),
        duration=np.array([number(row["duration"]) for row in rows]),
        covariates={
            name: np.array([extra[utterance][name] for utterance in utterances])
            for name in extra.get(utterances[0], ())
        },
    )
