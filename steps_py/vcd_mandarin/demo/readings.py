"""The synthetic readings in resources/demo: one Opus file each, and a table of their units' times."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from vcd_mandarin.arrays import Floats
from vcd_mandarin.tables import read_tsv

SAMPLE_RATE = 16000


@dataclass(frozen=True)
class Reading:
    """`times` (units, 2) holds the start and end of each of `units` in seconds."""

    name: str
    sex: str
    units: tuple[str, ...]
    times: Floats


def load_readings(folder: Path) -> list[Reading]:
    units = tuple((folder / "units.txt").read_text().split())
    return [
        Reading(
            row["reading"], row["sex"], units, np.array(row["times_ms"].split(), int).reshape(-1, 2) / 1000
        )
        for row in read_tsv(folder / "readings.tsv")
    ]


def load_audio(folder: Path, reading: Reading) -> Floats:
    return np.asarray(soundfile.read(folder / f"{reading.name}.opus", dtype="float32")[0])
