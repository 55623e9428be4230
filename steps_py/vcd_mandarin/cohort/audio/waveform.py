"""From decoded blocks to the 16 kHz mono samples that Kaldi reads."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import soxr

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.cohort.audio.stream import Block, Blocks
from vcd_mandarin.cohort.records import SAMPLE_RATE, BadAudio, Reason
from vcd_mandarin.cohort.settings import CohortSettings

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
    rate: int  # of the original, as are the rest
    codec: str
    level_db: float
    clipped: float


class _Track:
    """One channel. Its level and clipping are tallied at the original rate, and it is kept at SAMPLE_RATE."""

    def __init__(self, rate: int) -> None:
        self._resampler = None if rate == SAMPLE_RATE else soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        self._parts: list[Floats] = []
        self._sum = self._squares = 0.0
        self.length = self.clipped = 0

    def add(self, samples: Floats) -> None:
        samples, precise = np.ascontiguousarray(samples), samples.astype(np.float64)
        self._sum += precise.sum()
        self._squares += float(precise @ precise)
        self.length += len(samples)
        self.clipped += int(np.count_nonzero(np.abs(samples) >= FULL_SCALE))
        self._parts.append(self._resampler.resample_chunk(samples) if self._resampler else samples)

    def level_db(self) -> float:
        """RMS level about the mean, relative to full scale."""
        return float(10 * np.log10(max(self._squares / self.length - (self._sum / self.length) ** 2, 1e-20)))

    def samples(self) -> Floats:
        if self._resampler:
            self._parts.append(self._resampler.resample_chunk(np.empty(0, np.float32), last=True))
        if len(self._parts) > 1:
            self._parts, self._resampler = [np.concatenate(self._parts)], None
        return self._parts[0]


def to_mono(read: Callable[[], Blocks], channel: int | None, settings: CohortSettings) -> Mono:
    """One channel of the blocks that `read` gives. Mono audio ignores `channel`.

    Channels are never averaged: that cancels opposite phases and comb-filters spaced microphones.
    """
    tracks, last, peak = _collect(read(), 1.0)
    # Lossy codecs overshoot a little. A float file far above full scale uses a scale of its own.
    if peak > 2:
        tracks.clear()
        tracks, last, _ = _collect(read(), peak)
    if (seconds := tracks[0].length / last.rate) < settings.min_seconds:
        detail = f"gives only {seconds:.3f} s of audio, and {settings.min_seconds:g} s is the least; check it"
        raise BadAudio(Reason.TOO_SHORT, detail)
    if len(tracks) == 1:
        chosen = tracks[0]
    elif channel is None:
        chosen = _speech_track(tracks, settings.min_level_db)
    elif channel <= len(tracks):
        chosen = tracks[channel - 1]
    else:
        raise BadAudio(Reason.CHANNELS, f"has {len(tracks)} channels, so it has no channel {channel}")

    if chosen.level_db() < settings.min_level_db:
        where = f" in channel {channel}" if channel and len(tracks) > 1 else ""
        detail = f"is silent{where} (its level is below {settings.min_level_db:g} dB); listen to it"
        raise BadAudio(Reason.SILENT, detail)
    tracks.clear()
    # Resampling can overshoot, and clipping that would add distortion.
    scaled = chosen.samples() * (32768 / max(1.0, float(np.abs(chosen.samples()).max())))
    samples = np.rint(scaled, out=scaled).clip(-32768, 32767, out=scaled).astype("<i2")
    return Mono(samples, last.rate, last.codec, chosen.level_db(), chosen.clipped / chosen.length)


def _collect(blocks: Blocks, full_scale: float) -> tuple[list[_Track], Block, float]:
    """A track for each channel, the last block, and the peak."""
    tracks: list[_Track] = []
    block, peak = None, 0.0
    for block in blocks:
        if not np.isfinite(block.channels).all():
            raise BadAudio(Reason.UNREADABLE, "holds samples that are not numbers; export it again")
        peak = max(peak, float(np.abs(block.channels).max()))
        tracks = tracks or [_Track(block.rate) for _ in block.channels]
        for track, samples in zip(tracks, block.channels, strict=True):
            track.add(samples / full_scale)
    if block is None:
        raise BadAudio(Reason.TOO_SHORT, "holds no samples; export it again")
    return tracks, block, peak


def _speech_track(tracks: list[_Track], min_level_db: float) -> _Track:
    """The first channel in use, provided that the others in use carry the same signal."""
    levels = np.array([track.level_db() for track in tracks])
    in_use = np.flatnonzero(levels >= max(min_level_db, levels.max() - UNUSED_CHANNEL_DB)).tolist()
    first, *others = in_use or [0]
    for other in others:
        if not _same_signal(tracks[first].samples(), tracks[other].samples()):
            raise BadAudio(
                Reason.CHANNELS,
                f"holds different signals in channels {first + 1} and {other + 1}, as from a microphone "
                "and an electroglottograph; name the microphone's with --channel (1 is left)",
            )
    return tracks[int(first)]


def _same_signal(first: Floats, second: Floats) -> bool:
    """Whether they correlate closely, in either phase, at any small lag."""
    if np.array_equal(first, second):
        return True
    first, second = np.pad(first - first.mean(), MAX_LAG), second - second.mean()
    products = np.correlate(first, second, "valid")
    scale = np.linalg.norm(first) * np.linalg.norm(second)
    return bool(np.abs(products).max() >= SAME_SIGNAL_CORRELATION * scale)
