"""Single recordings from the archives of stages 2 and 3."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import kaldiio
import numpy as np
from numpy.typing import NDArray

from vcd_mandarin.arrays import Ints


def open_archive(scp: Path) -> Mapping[str, NDArray[Any]]:
    """Reads an entry only when it is asked for."""
    archive: Mapping[str, NDArray[Any]] = kaldiio.load_scp(str(scp))
    return archive


def read_entry(scp: Path, utterance: str) -> NDArray[Any]:
    return open_archive(scp)[utterance]


def runs(labels: Ints) -> list[tuple[int, int, int]]:
    """The first frame, the frame after the last, and the label of each stretch of equal labels."""
    starts = np.flatnonzero(np.append(True, np.diff(labels) != 0))
    return list(
        zip(starts.tolist(), [*starts[1:].tolist(), len(labels)], labels[starts].tolist(), strict=True)
    )
