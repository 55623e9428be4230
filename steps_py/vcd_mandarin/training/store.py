"""Training frames on disk, in shards that are mapped, never loaded.

A training folder holds utterances.tsv, and for each job J: frames.J.f16, index.J.tsv and labels.J.u8.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.errors import UserError
from vcd_mandarin.tables import read_tsv, write_tsv
from vcd_mandarin.training.features import FRAME_WIDTH
from vcd_mandarin.training.units import COLUMN

UNALIGNED = 255  # the label of every frame of an utterance that could not be aligned


@dataclass(frozen=True)
class Stored:
    """One utterance. `frames` and `labels` are views of the mapped files."""

    corpus: str
    speaker: str
    synthetic: bool
    units: Ints
    frames: NDArray[np.float16]  # (frames, FRAME_WIDTH)
    labels: NDArray[np.uint8]  # (frames,) columns of UNITS


def write_shard(folder: Path, shard: int, matrices: Iterable[tuple[str, Floats]]) -> None:
    """Write `matrices` one at a time, with every frame marked as unaligned."""
    index = []
    with (
        (folder / f"frames.{shard}.f16").open("wb") as frames,
        (folder / f"labels.{shard}.u8").open("wb") as labels,
    ):
        for name, matrix in matrices:
            if matrix.shape[1] != FRAME_WIDTH:
                raise UserError(f"{name} has {matrix.shape[1]} features a frame; expected {FRAME_WIDTH}")
            frames.write(matrix.astype(np.float16).tobytes())
            labels.write(bytes([UNALIGNED]) * len(matrix))
            index.append({"utterance": name, "frames": str(len(matrix))})
    write_tsv(folder / f"index.{shard}.tsv", index, ["utterance", "frames"])


def open_store(folder: Path, *, write_labels: bool = False) -> list[Stored]:
    """Every utterance of utterances.tsv, in its order, however many shards there are."""
    views = {}
    for index in folder.glob("index.*.tsv"):
        shard = index.name.split(".")[1]
        frames = np.asarray(np.memmap(folder / f"frames.{shard}.f16", np.float16, "r"))
        labels = np.asarray(np.memmap(folder / f"labels.{shard}.u8", np.uint8, "r+" if write_labels else "r"))
        if len(frames) != len(labels) * FRAME_WIDTH:
            raise UserError(
                f"the features in {folder} are incomplete or of another version; use a new folder"
            )
        start = 0
        for row in read_tsv(index):
            span = slice(start, start + int(row["frames"]))
            views[row["utterance"]] = (frames.reshape(-1, FRAME_WIDTH)[span], labels[span])
            start = span.stop
    rows = read_tsv(folder / "utterances.tsv")
    if missing := [row["utterance"] for row in rows if row["utterance"] not in views]:
        raise UserError(
            f"{len(missing)} utterances, such as {missing[0]}, have no features; see {folder}/log"
        )
    return [
        Stored(
            row["corpus"],
            row["speaker"],
            row["synthetic"] == "yes",
            np.array([COLUMN[unit] for unit in row["units"].split()]),
            *views[row["utterance"]],
        )
        for row in rows
    ]
