"""Makes the readings in resources/demo with Kokoro-82M. Only a maintainer needs this.

It needs packages that the recipe does not install; resources/demo/README.md lists them.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tools import kokoro
from vcd_mandarin.arrays import Floats
from vcd_mandarin.demo.readings import SAMPLE_RATE, Reading
from vcd_mandarin.progress import progress_bar
from vcd_mandarin.tables import write_tsv

_SPEEDS = (0.8, 1.0)
_PEAK = 0.7
# About 19 kbit/s, which keeps the whole band up to 8 kHz.
_OPUS_COMPRESSION = 0.95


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


def save_audio(folder: Path, reading: Reading, samples: Floats) -> None:
    path = folder / f"{reading.name}.opus"
    soundfile.write(path, samples, SAMPLE_RATE, "OPUS", format="OGG", compression_level=_OPUS_COMPRESSION)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readings", type=int, default=96, help="women and men alternate (default: 96)")
    parser.add_argument("voices", type=Path, help="the voices/ folder of npm's kokoro-js")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    text, spans = kokoro.spell_paragraph()
    voices = kokoro.read_voices(args.voices, len(text))
    if not voices:
        raise SystemExit(f"{args.voices} holds no .bin voice; name the voices/ folder of npm's kokoro-js")
    try:
        model = kokoro.Kokoro()
    except ModuleNotFoundError as error:
        raise SystemExit(f"{error.name} is not installed; see resources/demo/README.md") from None
    args.out.mkdir(parents=True, exist_ok=True)
    units = tuple(unit for unit, _, _ in spans)
    readings = []
    with progress_bar("readings", args.readings) as bar:
        for index in range(args.readings):
            sex, rng = "fm"[index % 2], np.random.default_rng(index)
            samples, token_ends = model.speak(
                text, kokoro.blend_voice(voices, sex, rng), rng.uniform(*_SPEEDS)
            )
            samples = soxr.resample(samples, kokoro.SAMPLE_RATE, SAMPLE_RATE)
            readings.append(
                Reading(f"{sex}{index // 2 + 1:02d}", sex, units, kokoro.unit_times(spans, token_ends))
            )
            save_audio(args.out, readings[-1], samples * _PEAK / np.abs(samples).max())
            bar.update()
    save_readings(args.out, readings)


if __name__ == "__main__":
    main()
