"""Stage 3's folder: an ark/scp for each block, their names in blocks.json, and their shifts in shifts.npz."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import kaldiio
import numpy as np

from vcd_mandarin.archives import read_scp
from vcd_mandarin.arrays import Floats
from vcd_mandarin.dataset import release_1
from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.manifest import SPEECH, Case
from vcd_mandarin.errors import UserError
from vcd_mandarin.methods.registry import FEATURES
from vcd_mandarin.tables import write_json

INDEX, SHIFTS = "blocks.json", "shifts.npz"
OWN = "features_"  # Kaldi gives a colon a meaning, so the files cannot have the methods' names


def read_index(aligned_dir: Path) -> dict[str, dict[str, Any]]:
    if not (aligned_dir / INDEX).exists():
        return release_1.index_of_work_folder(aligned_dir)
    return dict(json.loads((aligned_dir / INDEX).read_bytes()))


def read_arrays(aligned_dir: Path, name: str) -> Mapping[str, Floats]:
    """A block's values by recording. Those of another task are not there."""
    if not (aligned_dir / INDEX).exists():
        return release_1.read_arrays(aligned_dir, name)
    return read_scp(aligned_dir / f"{name}.scp")


def mean_of_known(arrays: Sequence[Floats]) -> Floats:
    """NaN where none of `arrays` has a value."""
    if len(arrays) == 1:
        return arrays[0]
    counts = np.sum(~np.isnan(arrays), axis=0)
    return np.asarray(np.nansum(arrays, axis=0) / np.where(counts > 0, counts, np.nan), np.float32)


def by_case(arrays: Mapping[str, Floats], cases: Sequence[Case], shape: tuple[int, ...]) -> Floats:
    """(cases, *shape): the mean of each case's recordings in `arrays`; NaN if it has none there."""
    values = np.full((len(cases), *shape), np.nan, np.float32)
    for place, case in enumerate(cases):
        if takes := [arrays[row["utterance"]] for row in case if row["utterance"] in arrays]:
            values[place] = mean_of_known(takes)
    return values


def check_complete(aligned_dir: Path, whole: Mapping[str, Floats], cases: Sequence[Case]) -> None:
    """`whole` is a block that every recording of speech has."""
    spoken = [row["utterance"] for case in cases for row in case if row["task"] == SPEECH]
    if missing := [utterance for utterance in spoken if utterance not in whole]:
        raise UserError(f"{aligned_dir} lacks {len(missing)} recordings, such as {missing[0]}; redo stage 3")


def save_own_features(folder: Path, sets: Mapping[str, tuple[Sequence[str], Block]]) -> None:
    """Each set of --features, as its utterances and a block with a row for each, in the same form."""
    write_json(folder / INDEX, {OWN + name: block.layout() for name, (_, block) in sets.items()})
    for name, (utterances, block) in sets.items():
        stem = folder.absolute() / (OWN + name)
        kaldiio.save_ark(f"{stem}.ark", dict(zip(utterances, block.values, strict=True)), scp=f"{stem}.scp")


def load_own_features(folder: Path, cases: Sequence[Case]) -> dict[str, Block]:
    """By the names of their methods. Empty if there is no such folder."""
    blocks = load_blocks(folder, cases) if folder.is_dir() else {}
    return {FEATURES + name.removeprefix(OWN): block for name, block in blocks.items()}


def load_blocks(aligned_dir: Path, cases: Sequence[Case]) -> dict[str, Block]:
    """All but the paper's pooled MFCCs, which a Study holds."""
    shifts = dict(np.load(aligned_dir / SHIFTS)) if (aligned_dir / SHIFTS).exists() else {}
    blocks = {}
    for name, layout in read_index(aligned_dir).items():
        if name != "pooled":
            columns, parts = tuple(layout["columns"]), tuple(layout["parts"])
            shape = (len(parts), len(columns)) if parts else (len(columns),)
            values = by_case(read_arrays(aligned_dir, name), cases, shape)
            blocks[name] = Block(
                columns,
                values,
                parts,
                layout["extractor"],
                layout["version"],
                layout["task"],
                shifts.get(name),
                layout.get("weights", ""),
            )
    return blocks
