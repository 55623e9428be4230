"""Feature blocks: arrays whose columns have names, stored as ark/scp with an index in blocks.json."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from vcd_mandarin.archives import read_scp
from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.dataset import release_1
from vcd_mandarin.errors import UserError
from vcd_mandarin.phones import read_phones

INDEX = "blocks.json"


@dataclass(frozen=True)
class Block:
    """`values` is ([recordings,] [parts,] columns), with NaN where unknown.

    An extractor gives one recording's. Parts are phones, families of phones, syllables and the like.
    """

    columns: tuple[str, ...]
    values: Floats
    parts: tuple[str, ...] = ()
    extractor: str = ""  # stage 3 fills in these two
    version: int = 0

    def take(self, rows: Ints | Bools) -> "Block":
        return replace(self, values=self.values[rows])

    def select(self, columns: Sequence[str], parts: Sequence[str] = ()) -> Floats:
        """(recordings, parts x columns), with the columns varying fastest."""
        values = self.values[:, _places(parts, self.parts)] if self.parts else self.values
        return values[..., _places(columns, self.columns)].reshape(len(values), -1)

    def layout(self) -> dict[str, Any]:
        """Its entry in the index."""
        return {name: value for name, value in vars(self).items() if name != "values"}


def _places(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    place_of = {name: place for place, name in enumerate(names)}
    return [place_of[name] for name in wanted]


def read_stacked(scp: Path, utterances: Sequence[str]) -> Floats:
    """The arrays of `utterances` in an scp file, along a new first axis."""
    table = read_scp(scp)
    if missing := [utterance for utterance in utterances if utterance not in table]:
        raise UserError(f"{scp} lacks {len(missing)} recordings, such as {missing[0]}; redo stage 3")
    return np.stack([table[utterance] for utterance in utterances])


def load_blocks(aligned_dir: Path, utterances: Sequence[str]) -> dict[str, Block]:
    if not (aligned_dir / INDEX).exists():
        return _load_release_1(aligned_dir, utterances)
    blocks = {}
    for name, layout in json.loads((aligned_dir / INDEX).read_bytes()).items():
        values = read_stacked(aligned_dir / f"{name}.scp", utterances)
        names = {"columns": tuple(layout["columns"]), "parts": tuple(layout["parts"])}
        blocks[name] = Block(**layout | names, values=values)
    return blocks


def _load_release_1(aligned_dir: Path, utterances: Sequence[str]) -> dict[str, Block]:
    """It had no index, and kept the timing in a third row of the profile."""
    names = (
        "pooled",
        "counts",
        "whole",
        "profile",
        *(f"profile_by_{x}" for x in ("phone", "family", "position")),
    )
    arrays = {name: read_stacked(aligned_dir / f"{name}.scp", utterances) for name in names}
    arrays |= {"timing": arrays["profile"][:, 2, :1], "profile": arrays["profile"][:, :2]}
    sizes = arrays["whole"].shape[1], arrays["profile_by_position"].shape[1]
    layouts = release_1.layouts(sizes[0], read_phones(aligned_dir / "phones.txt"), sizes[1])
    return {
        name: Block(columns, arrays[name], parts, version=1) for name, (columns, parts) in layouts.items()
    }
