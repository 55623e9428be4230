"""The recording conditions, measured as far as possible without the voice.

Breath and a weak voice can raise the noise floor too. A held vowel may have no pause at all, and its
noise and reverberation are then unknown.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vcd_mandarin.arrays import Floats
from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.manifest import SPEECH
from vcd_mandarin.features.frames import power_spectra
from vcd_mandarin.features.recording import Recording
from vcd_mandarin.features.voice import RATE

MEASURES = (
    "noise_db",  # the noise floor, against the loud speech
    "noise_tilt_db",  # that noise above against below 1 kHz
    "hum_db",  # how far 50 or 60 Hz stands out from the frequencies around it
    "bandwidth_hz",  # above this, the spectrum stays 40 dB below its level at 1 to 3 kHz
    "low_frequency_db",  # 20 to 55 Hz, against all frequencies
    "decay_db_per_s",  # the fastest that sound dies away; reverberation slows it
)
_EDGES = np.array(
    [60, 125, 190, 280, 400, 560, 750, 1000, 1300, 1700, 2200, 2800, 3500, 4300, 5200, 6200, 7200, 8000]
)
COLUMNS = (*MEASURES, *(f"floor_{hertz}_db" for hertz in _EDGES[:-1]))

_HOP, _WIDTH, _LONG_WIDTH = RATE // 100, 512, RATE // 2
_FALL_FRAMES = 4
_FLOOR_PERCENTILE = 3
# A vowel has a pause if this many frames lie this far below its loud ones.
_PAUSE_FRAMES, _PAUSE_DB = 15, 20
_FRAMES_AT_ONCE = 1024


def extract(recording: Recording) -> dict[str, Block]:
    values = measure_background(recording.samples, has_pauses=recording.task == SPEECH)
    return {f"background_{recording.task}": Block(COLUMNS, values)}


def measure_background(samples: Floats, has_pauses: bool) -> Floats:
    """COLUMNS for 16 kHz samples; NaN where one cannot be measured. Gain changes nothing."""
    found = dict.fromkeys(COLUMNS, np.nan)
    if len(samples) >= _LONG_WIDTH:
        found |= _long_term_measures(samples)
    bands = _band_powers(samples) if len(samples) >= _WIDTH else np.empty((0, 0))
    if len(bands) > 2 * _FALL_FRAMES:
        found |= _pause_measures(bands, has_pauses)
    return np.array(list(found.values()))


def _band_powers(samples: Floats) -> Floats:
    """(frames, bands). Frames with 2 ms or more of digital silence are left out: that is no room's noise."""
    frames, powers = sliding_window_view(samples, _WIDTH)[::_HOP], []
    bins = _EDGES * _WIDTH // RATE + 1
    for start in range(0, len(frames), _FRAMES_AT_ONCE):
        block = frames[start : start + _FRAMES_AT_ONCE]
        sounding = np.all(np.any(block.reshape(len(block), -1, 32), axis=2), axis=1)
        powers.append(np.add.reduceat(power_spectra(block[sounding]), bins[:-1], axis=1))
    return np.concatenate(powers)


def _pause_measures(bands: Floats, has_pauses: bool) -> dict[str, Any]:
    level = _decibels(bands.sum(axis=1))
    # The loud frames are found among those with sound, so that long pauses do not lower them.
    loud = np.percentile(level[level > level.max() - 25], 90)
    if not has_pauses and np.sum(level < loud - _PAUSE_DB) < _PAUSE_FRAMES:
        return {}
    smooth = (bands[:-2] + bands[1:-1] + bands[2:]) / 3
    floor = np.percentile(smooth, _FLOOR_PERCENTILE, axis=0) / 10 ** (loud / 10)
    is_high = _EDGES[:-1] >= 1000
    # Below 1 kHz, a low voice hums on through its stops.
    high = _decibels(bands[:, is_high].sum(axis=1))
    falls = (high[:-_FALL_FRAMES] - high[_FALL_FRAMES:])[level[:-_FALL_FRAMES] > loud - 25]
    return {
        "noise_db": _decibels(floor.sum()),
        "noise_tilt_db": _decibels(floor[is_high].sum() / floor[~is_high].sum()),
        "decay_db_per_s": np.percentile(falls, 97) * RATE / (_HOP * _FALL_FRAMES) if len(falls) else np.nan,
    } | dict(zip(COLUMNS[len(MEASURES) :], _decibels(floor), strict=True))


def _long_term_measures(samples: Floats) -> dict[str, Any]:
    frames = sliding_window_view(samples, _LONG_WIDTH)[:: _LONG_WIDTH // 2]
    power = sum(power_spectra(frames[start : start + 64]).sum(axis=0) for start in range(0, len(frames), 64))
    hertz = np.fft.rfftfreq(_LONG_WIDTH, 1 / RATE)

    def between(low: float, high: float) -> Floats:
        return np.asarray(power)[(low <= hertz) & (hertz <= high)]

    steps = np.arange(250, RATE // 2 + 1, 250)
    is_present = [between(top - 250, top).mean() > between(1000, 3000).mean() / 1e4 for top in steps.tolist()]
    return {
        "hum_db": _decibels(max(between(50, 50)[0], between(60, 60)[0]) / np.median(between(40, 70))),
        "bandwidth_hz": steps[is_present].max(),
        "low_frequency_db": _decibels(between(20, 55).sum() / np.sum(power)),
    }


def _decibels(power: Floats) -> Floats:
    return np.asarray(10 * np.log10(power))
