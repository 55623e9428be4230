"""From decoded channels to the 16 kHz mono samples that Kaldi reads."""

from dataclasses import dataclass

import numpy as np
import soxr

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.cohort.records import SAMPLE_RATE, BadAudio, Reason

# A channel this far below the loudest holds only an open input's noise or crosstalk.
UNUSED_CHANNEL_DB = 30.0
# Two microphones of one recorder hear the same wave at most this many samples (2 ms) apart.
MAX_LAG = 32
SAME_SIGNAL_CORRELATION = 0.8
# 8-bit audio peaks at 127/128.
FULL_SCALE = 0.99


@dataclass(frozen=True)
class Mono:
    samples: Ints  # int16 at SAMPLE_RATE
    level_db: float
    clipped: float


def to_mono(channels: Floats, rate: int, channel: int | None, min_level_db: float) -> Mono:
    """One of `channels` (channels, samples; full scale is 1). Mono audio ignores `channel`.

    Channels are never averaged: that cancels opposite phases and comb-filters spaced microphones.
    """
    if not np.isfinite(channels).all():
        raise BadAudio(Reason.UNREADABLE, "holds samples that are not numbers; export it again")
    # Lossy codecs overshoot a little. A float file far above full scale uses a scale of its own.
    if (peak := float(np.abs(channels).max())) > 2:
        channels = channels / peak
    if len(channels) == 1:
        chosen = channels[0]
    elif channel is None:
        chosen = channels[_speech_channel(channels, rate, min_level_db)]
    elif channel <= len(channels):
        chosen = channels[channel - 1]
    else:
        raise BadAudio(Reason.CHANNELS, f"has {len(channels)} channels, so it has no channel {channel}")

    level = level_db(chosen)
    if level < min_level_db:
        where = f" in channel {channel}" if channel and len(channels) > 1 else ""
        raise BadAudio(
            Reason.SILENT, f"is silent{where} (its level is below {min_level_db:g} dB); listen to it"
        )
    resampled = _resample(chosen, rate)
    # Resampling can overshoot, and clipping that would add distortion.
    scaled = resampled * (32768 / max(1.0, float(np.abs(resampled).max())))
    samples = np.rint(scaled).clip(-32768, 32767).astype("<i2")
    return Mono(samples, level, float(np.mean(np.abs(chosen) >= FULL_SCALE)))


def level_db(samples: Floats) -> float:
    """RMS level about the mean, relative to full scale."""
    return float(10 * np.log10(max(float(samples.var(dtype=np.float64)), 1e-20)))


def _resample(samples: Floats, rate: int) -> Floats:
    return samples if rate == SAMPLE_RATE else np.asarray(soxr.resample(samples, rate, SAMPLE_RATE))


def _speech_channel(channels: Floats, rate: int, min_level_db: float) -> int:
    """The first channel in use, provided that the others in use carry the same signal."""
    levels = np.array([level_db(samples) for samples in channels])
    in_use = np.flatnonzero(levels >= max(min_level_db, levels.max() - UNUSED_CHANNEL_DB)).tolist()
    first, *others = in_use or [0]
    for other in others:
        if np.array_equal(channels[first], channels[other]):
            continue
        if (
            _likeness(_resample(channels[first], rate), _resample(channels[other], rate))
            < SAME_SIGNAL_CORRELATION
        ):
            raise BadAudio(
                Reason.CHANNELS,
                f"holds different signals in channels {first + 1} and {other + 1}, as from a microphone "
                "and an electroglottograph; name the microphone's with --channel (1 is left)",
            )
    return int(first)


def _likeness(first: Floats, second: Floats) -> float:
    """The largest absolute correlation at any small lag."""
    first, second = first - first.mean(), second - second.mean()
    products = np.correlate(np.pad(first, MAX_LAG), second, "valid")
    return float(np.abs(products).max() / (np.linalg.norm(first) * np.linalg.norm(second)))
