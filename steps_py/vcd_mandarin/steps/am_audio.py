"""Decode training recordings into an archive of 16 kHz mono WAVs, which Kaldi can read."""

import argparse
from pathlib import Path

import kaldiio
import numpy as np
import soundfile
import soxr

from vcd_mandarin.errors import UserError
from vcd_mandarin.training.features import SAMPLE_RATE

MIN_SECONDS = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("audio_scp", type=Path, help='lines of "utterance path"')
    parser.add_argument("wspecifier")


def run(args: argparse.Namespace) -> None:
    with kaldiio.WriteHelper(args.wspecifier) as write:
        for line in args.audio_scp.read_text(encoding="utf-8").splitlines():
            name, path = line.split(maxsplit=1)
            try:
                samples, rate = soundfile.read(path, always_2d=True)
            except soundfile.LibsndfileError as error:
                raise UserError(f"{path} cannot be read ({error.error_string}); remove it") from error
            if len(samples) < MIN_SECONDS * rate:
                raise UserError(f"{path} is shorter than {MIN_SECONDS} s; remove it")
            mono = soxr.resample(samples.mean(axis=1), rate, SAMPLE_RATE)
            write(name, (SAMPLE_RATE, np.clip(np.rint(mono * 32768), -32768, 32767).astype(np.int16)))
