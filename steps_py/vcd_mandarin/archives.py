"""Kaldi archives, by specifier for the steps and by path for everything else."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import kaldiio
import numpy as np
from numpy.typing import NDArray

from vcd_mandarin.errors import UserError


def read_scp(path: Path) -> dict[str, NDArray[Any]]:
    with path.open(encoding="utf-8") as file:
        return {key: np.asarray(value) for key, value in kaldiio.load_scp_sequential(file)}


def read_in_step(*rspecifiers: str) -> Iterator[tuple[str, list[Any]]]:
    """Each key with its value in every table. The tables must list the same keys in the same order."""
    readers = [iter(kaldiio.ReadHelper(rspecifier)) for rspecifier in rspecifiers]
    while any(entries := [next(reader, None) for reader in readers]):
        keys = [entry[0] if entry else "nothing more" for entry in entries]
        if len(set(keys)) > 1:
            found = ", ".join(f"{name} has {key}" for name, key in zip(rspecifiers, keys, strict=True))
            raise UserError(f"the tables do not list the same recordings in the same order: {found}")
        yield keys[0], [entry[1] for entry in entries if entry]
