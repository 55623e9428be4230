"""All that is known about cases apart from their diagnoses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints, Strings
from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.clinical import encode_input
from vcd_mandarin.dataset.covariates import encode_covariate
from vcd_mandarin.dataset.manifest import TASKS, Case, first_filled, read_cases
from vcd_mandarin.dataset.storage import load_blocks, load_own_features
from vcd_mandarin.methods.registry import CLINICAL_INPUT, COVARIATE
from vcd_mandarin.tables import number, read_tsv


@dataclass(frozen=True, repr=False)
class Observations:
    """Every array has one entry per case, in the order of their ids."""

    blocks: dict[str, Block]
    covariates: dict[str, Strings] = field(default_factory=dict)  # as the sheet has them
    clinical: dict[str, Strings] = field(default_factory=dict)  # likewise; see `with_clinical`

    def __repr__(self) -> str:
        return f"Observations(blocks: {', '.join(self.blocks)})"

    def take(self, rows: Ints | Bools) -> "Observations":
        return Observations(
            {name: block.take(rows) for name, block in self.blocks.items()},
            {name: values[rows] for name, values in self.covariates.items()},
            {name: values[rows] for name, values in self.clinical.items()},
        )

    def with_clinical(self, coding: Mapping[str, Sequence[str]]) -> "Observations":
        """With a block for each clinical input in `coding`, which has its columns. An absent one is blank."""
        blank = np.full(len(self.blocks["duration"].values), "")
        coded = {
            CLINICAL_INPUT + name: encode_input(self.clinical.get(name, blank), columns)
            for name, columns in coding.items()
        }
        return replace(self, blocks=self.blocks | coded)

    def has_task(self, task: str) -> Bools:
        """Which cases have a recording of `task`; all of them if it is empty."""
        known = ~np.isnan(self.blocks["duration"].select([task] if task else TASKS))
        return np.asarray(known.any(axis=1))


def observe(
    blocks: dict[str, Block], sex: Strings, age: Floats, seconds: Floats, covariates: dict[str, Strings]
) -> Observations:
    """Stage 3's `blocks`, and those that follow from them and the sheet. `seconds` is (cases, TASKS)."""
    is_male = np.where(sex == "", np.nan, sex == "m")
    derived = {
        "demographics": Block(("male", "age"), np.stack([is_male, age], axis=1)),
        "duration": Block(TASKS, np.log(seconds)),
        "tasks": Block(TASKS, np.isfinite(seconds).astype(float)),
        **{COVARIATE + name: encode_covariate(values) for name, values in covariates.items()},
    }
    if counts := blocks.get("counts"):
        derived["detected"] = Block(counts.columns, np.sign(counts.values))
    return Observations(blocks | derived, covariates)


def read_columns(path: Path, cases: Sequence[Case]) -> dict[str, Strings]:
    """Each further column of a table with a row per utterance, by case."""
    rows = {row.pop("utterance"): row for row in read_tsv(path)}
    own = [[rows[row["utterance"]] for row in case] for case in cases] if rows else [[{}]]
    return {name: np.array([first_filled(case, name) for case in own]) for name in own[0][0]}


def read_clinical(data_dir: Path, cases: Sequence[Case]) -> dict[str, Strings]:
    """Release 0.1.0 wrote no such table."""
    return read_columns(data_dir / "clinical.tsv", cases) if (data_dir / "clinical.tsv").exists() else {}


def _mean_seconds(case: Case, task: str) -> float:
    takes = [number(row["duration"]) for row in case if row["task"] == task]
    return sum(takes) / len(takes) if takes else np.nan


def load_observations(data_dir: Path, aligned_dir: Path, features_dir: Path | None = None) -> Observations:
    """`features_dir` is where those of --features would be."""
    cases = read_cases(data_dir)
    found = observe(
        load_blocks(aligned_dir, cases) | (load_own_features(features_dir, cases) if features_dir else {}),
        sex=np.array([first_filled(case, "sex") for case in cases]),
        age=np.array([number(first_filled(case, "age")) for case in cases]),
        seconds=np.array([[_mean_seconds(case, task) for task in TASKS] for case in cases]),
        covariates=read_columns(data_dir / "covariates.tsv", cases),
    )
    return replace(found, clinical=read_clinical(data_dir, cases))
