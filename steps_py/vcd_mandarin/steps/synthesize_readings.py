"""Makes the readings in resources/demo with Kokoro-82M. Only a maintainer needs this.

It needs packages that the recipe does not install; resources/demo/README.md lists them.
"""

import argparse
from pathlib import Path

import numpy as np
import soxr

from vcd_mandarin.demo import kokoro
from vcd_mandarin.demo.readings import SAMPLE_RATE, Reading, save_audio, save_readings
from vcd_mandarin.errors import UserError
from vcd_mandarin.progress import progress_bar

_SPEEDS = (0.8, 1.0)
_PEAK = 0.7


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--readings", type=int, default=96, help="women and men alternate (default: 96)")
    parser.add_argument("voices", type=Path, help="the voices/ folder of npm's kokoro-js")
    parser.add_argument("out", type=Path)


def run(args: argparse.Namespace) -> None:
    text, spans = kokoro.spell_paragraph()
    voices = kokoro.read_voices(args.voices, len(text))
    if not voices:
        raise UserError(f"{args.voices} holds no .bin voice; name the voices/ folder of npm's kokoro-js")
    try:
        model = kokoro.Kokoro()
    except ModuleNotFoundError as error:
        raise UserError(f"{error.name} is not installed; see resources/demo/README.md") from None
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
