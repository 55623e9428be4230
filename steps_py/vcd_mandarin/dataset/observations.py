"""All that is known about recordings apart from their diagnoses."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints, Strings
from vcd_mandarin.dataset.blocks import Block, load_blocks
from vcd_mandarin.dataset.covariates import encode_covariate
from vcd_mandarin.dataset.manifest import read_manifest
from vcd_mandarin.methods.registry import COVARIATE
from vcd_mandarin.tables import number, read_tsv


@dataclass(frozen=True)
class Observations:
    """Every array has one entry per recording, in the order of their ids."""

    blocks: dict[str, Block]
    covariates: dict[str, Strings] = field(default_factory=dict)  # as the sheet has them

    def take(self, rows: Ints | Bools) -> "Observations":
        return Observations(
            {name: block.take(rows) for name, block in self.blocks.items()},
            {name: values[rows] for name, values in self.covariates.items()},
        )


def observe(
    blocks: dict[str, Block], sex: Strings, age: Floats, duration: Floats, covariates: dict[str, Strings]
) -> Observations:
    """Stage 3's `blocks`, with those that follow from them and from the sheet."""
    counts, is_male = blocks["counts"], np.where(sex == "", np.nan, sex == "m")
    derived = {
        "demographics": Block(("male", "age"), np.stack([is_male, age], axis=1)),
        "duration": Block(("log_seconds",), np.log(duration)[:, None]),
        "detected": Block(counts.columns, (counts.values > 0).astype(np.float32)),
        **{COVARIATE + name: encode_covariate(values) for name, values in covariates.items()},
    }
    return Observations(blocks | derived, covariates)


def load_observations(data_dir: Path, aligned_dir: Path) -> Observations:
    rows = read_manifest(data_dir)
    utterances = [row["utterance"] for row in rows]
    extra = {row.pop("utterance"): row for row in read_tsv(data_dir / "covariates.tsv")}
    return observe(
        load_blocks(aligned_dir, utterances),
        sex=np.array([row["sex"] for row in rows]),
        age=np.array([number(row["age"]) for row in rows]),
        duration=np.array([number(row["duration"]) for row in rows]),
        covariates={
            name: np.array([extra[utterance][name] for utterance in utterances])
            for name in extra.get(utterances[0], ())
        },
    )
