"""Copies an archive of WAV files from standard input to standard output, lowering their rate to RATE.

Kaldi's pitch programs, unlike its others, refuse audio at any rate but that of their config.
"""

import argparse
import io
import sys

from vcd_mandarin.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rate", type=float)


def _resampled(wav: bytes, rate: int) -> bytes:
    import soundfile
    import soxr

    samples, old_rate = soundfile.read(io.BytesIO(wav))
    result = io.BytesIO()
    soundfile.write(result, soxr.resample(samples, old_rate, rate), rate, "PCM_16", format="WAV")
    return result.getvalue()


def run(args: argparse.Namespace) -> None:
    source = sys.stdin.buffer
    # Kaldi writes each entry as its key, a space, and a WAV file whose header has exact sizes.
    while key := b"".join(iter(lambda: source.read(1).strip(), b"")):
        start = source.read(8)
        wav = start + source.read(int.from_bytes(start[4:], "little"))
        rate = int.from_bytes(wav[24:28], "little")
        if rate < args.rate:
            raise UserError(
                f"{key.decode(errors='replace')} is sampled at {rate} Hz, and the model needs "
                f"{args.rate:g} Hz. Use a model for this rate, or resample by a command in wav.scp"
            )
        if rate > args.rate:
            wav = _resampled(wav, round(args.rate))
        sys.stdout.buffer.write(key + b" " + wav)
