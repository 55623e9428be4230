"""The synthetic readings in resources/demo: one Opus file each, and a table of their units' times."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from vcd_mandarin.arrays import Floats
from vcd_mandarin.tables import read_tsv, write_tsv

SAMPLE_RATE = 16000
# About 19 kbit/s, which keeps the whole band up to 8 kHz.
_OPUS_COMPRESSION = 0.95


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


def save_readings(folder: Path, readings: Sequence[Reading]) -> None:
    (folder / "units.txt").write_text(" ".join(readings[0].units) + "\n")
    rows = [
        {
            "reading": item.name,
            "sex": item.sex,
            "times_ms": " ".join(f"{1000 * t:.0f}" for t in item.times.flat),
        }
        for item in readings
    ]
    write_tsv(folder / "readings.tsv", rows)


def load_audio(folder: Path, reading: Reading) -> Floats:
    return np.asarray(soundfile.read(folder / f"{reading.name}.opus", dtype="float32")[0])


def save_audio(folder: Path, reading: Reading, samples: Floats) -> None:
    path = folder / f"{reading.name}.opus"
    soundfile.write(path, samples, SAMPLE_RATE, "OPUS", format="OGG", compression_level=_OPUS_COMPRESSION)
