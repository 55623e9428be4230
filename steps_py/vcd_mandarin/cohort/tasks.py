"""Tells a held vowel from speech, so that neither is analysed as the other."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.cohort.records import SAMPLE_RATE, Listing, Task

_HOP, _WIDTH, _BLOCK = SAMPLE_RATE // 100, 640, 256
_SMOOTHING_FRAMES, _GAP_FRAMES, _MIN_FRAMES = 6, 10, 40
# Bands this wide follow the formants, and not the harmonics or the noise of a hoarse voice.
_BAND_CENTRES_HZ = (200, 400, 600, 850, 1100, 1400, 1800, 2300, 2900, 3600)
_HERTZ = np.fft.rfftfreq(_WIDTH, 1 / SAMPLE_RATE)
_BANDS = np.array([np.interp(_HERTZ, _BAND_CENTRES_HZ, peak) for peak in np.eye(len(_BAND_CENTRES_HZ))[1:-1]])
# The typical change in the spectrum's shape over 0.1 s, in dB. It is 1 in a held vowel and 6 in speech.
_VOWEL_BELOW, _SPEECH_ABOVE = 2.1, 3.8
_VOWEL_LEVEL_BELOW = 2.5  # likewise for the level
_NOISE_BELOW = 0.2  # autocorrelation
_MAX_LISTED = 20
_WAY_OUT = (
    '. Write "speech" or "vowel" for each row in a `task` column (utt2task in a Kaldi directory). If all are '
    "one task, give --task speech or --task vowel, which also overrules this check, as does "
    "--check-tasks false"
)


def heard_task(samples: Ints) -> str:
    """The task that 16 kHz samples clearly are; empty if they could be either, or are too short to tell."""
    if len(samples) < _WIDTH + _MIN_FRAMES * _HOP:
        return ""
    frames = sliding_window_view(samples, _WIDTH)[::_HOP]
    described = np.vstack([_describe(frames[at : at + _BLOCK]) for at in range(0, len(frames), _BLOCK)])
    smooth = sliding_window_view(described, _SMOOTHING_FRAMES, axis=0).mean(axis=2)
    periodicity, power = smooth[_GAP_FRAMES:, 0], smooth[:, 1:]

    total = power.sum(axis=1)
    loud = np.percentile(total, 95)
    if np.count_nonzero(total > loud / 100) < _MIN_FRAMES:
        return ""
    levels = 10 * np.log10(power + loud * 1e-5)
    changes = levels[_GAP_FRAMES:] - levels[:-_GAP_FRAMES]
    # Weighting by power keeps pauses and steady noise from counting as a steady voice.
    weights = np.maximum(total[_GAP_FRAMES:], total[:-_GAP_FRAMES]).clip(max=loud)
    tracks = changes.std(axis=1), np.abs(changes.mean(axis=1)), periodicity
    shape, level, voicing = np.quantile(tracks, 0.5, axis=1, weights=weights, method="inverted_cdf")
    if shape < _VOWEL_BELOW and level < _VOWEL_LEVEL_BELOW and voicing > _NOISE_BELOW:
        return Task.VOWEL
    return Task.SPEECH if shape > _SPEECH_ABOVE else ""


def _describe(frames: Ints) -> Floats:
    """A row for each frame: its highest autocorrelation at a voice's period, then its power in each band."""
    power = np.abs(np.fft.rfft(frames * np.hanning(_WIDTH).astype(np.float32))) ** 2 + 1e-9
    correlation = np.fft.irfft(power)
    periodicity = correlation[:, SAMPLE_RATE // 500 : SAMPLE_RATE // 60].max(axis=1) / correlation[:, 0]
    return np.column_stack([periodicity, power @ _BANDS.T])


def screen_tasks(listing: Listing) -> None:
    """List each recording that is clearly not the task of its row."""
    sounds = {Task.VOWEL: "a held vowel", Task.SPEECH: "running speech"}
    wrong = [entry for entry in listing.usable() if entry.sound and entry.sound.task not in ("", entry.task)]
    for entry in wrong[:_MAX_LISTED]:
        heard = Task(entry.decoded.task)
        problem = f'"{entry.file}" sounds like {sounds[heard]}, but counts as {entry.task}'
        if entry is wrong[:_MAX_LISTED][-1]:
            problem += (
                f", and {len(wrong) - _MAX_LISTED} more have the wrong task"
                if len(wrong) > _MAX_LISTED
                else ""
            )
            problem += _WAY_OUT
        listing.problems.append((entry.place, problem))
