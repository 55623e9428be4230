"""What `recommended` sees of a held vowel: where it is noisy, how its source is shaped, how steady it is.

All is measured on the steady middle and below 3.8 kHz, as ratios and as means over frames. So neither the
gain, nor the vowel's length, nor a recorder's sample rate changes it.
"""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vcd_mandarin.arrays import Floats
from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.features import voice
from vcd_mandarin.features.recording import Recording
from vcd_mandarin.features.steady import steady_middle

_BANDS = tuple(pairwise((50, 500, 1000, 1500, 2000, 2800, 3800)))
_HARMONICS = (1, 2, 3, 4)
# The centres of bands that are evenly spaced in mels, between the two outer edges.
_FLUX_HZ = (60, 226, 428, 675, 975, 1341, 1787, 2331, 2993, 3800)
_FLUX_WIDTH, _FLUX_FFT, _HOP = 400, 512, round(voice.SHIFT * voice.RATE)
_PITCH_GAPS_MS = (10, 30, 80, 160)
_MIN_SAMPLES = round(0.25 * voice.RATE)

COLUMNS = (
    *(f"harmonicity_{low}_{high}" for low, high in _BANDS),  # periodic against other energy, in dB
    *(f"harmonic_{number}" for number in _HARMONICS),  # dB against the whole voice
    *(f"flux_{hertz}" for hertz in _FLUX_HZ[1:-1]),  # the log of the band's change in dB from frame to frame
    *(f"pitch_change_{gap}ms" for gap in _PITCH_GAPS_MS),  # the log of its median, in semitones
)


def extract(recording: Recording) -> dict[str, Block]:
    return {"vowel": Block(COLUMNS, describe_vowel(recording.samples))}


def describe_vowel(samples: Floats) -> Floats:
    """COLUMNS for 16 kHz samples on the 16-bit scale; NaN if the vowel is too short."""
    middle = samples[steady_middle(samples)]
    if len(middle) < _MIN_SAMPLES:
        return np.full(len(COLUMNS), np.nan)
    power = voice.power_spectra(middle)[2:-2]  # the outer frames reach past the ends
    lag, _ = voice.find_periods(power)
    bands = [(low <= voice.HERTZ) & (high > voice.HERTZ) for low, high in _BANDS]
    level = voice.decibels(power[:, np.any(bands, axis=0)].sum(axis=1))
    tracks = [
        *(
            voice.harmonicity_db(voice.correlation_at(power[:, band], voice.HERTZ[band], lag))
            for band in bands
        ),
        *(voice.harmonic_level(power, lag, number) - level for number in _HARMONICS),
    ]
    return np.concatenate([np.mean(tracks, axis=1), _flux(middle), _pitch_changes(lag)])


def _pitch_changes(periods: Floats) -> Floats:
    semitones, gaps = 12 * np.log2(periods), (round(gap / 1000 / voice.SHIFT) for gap in _PITCH_GAPS_MS)
    return np.log([np.median(np.abs(semitones[gap:] - semitones[:-gap])) + 0.003 for gap in gaps])


def _flux(samples: Floats) -> Floats:
    frames = sliding_window_view(samples, _FLUX_WIDTH)[::_HOP]
    spectra = np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * np.hanning(_FLUX_WIDTH), _FLUX_FFT)
    hertz = np.fft.rfftfreq(_FLUX_FFT, 1 / voice.RATE)
    bands = np.array([np.interp(hertz, _FLUX_HZ, peak) for peak in np.eye(len(_FLUX_HZ))[1:-1]])
    levels = voice.decibels(np.abs(spectra) ** 2 @ bands.T + 1e-9)
    return np.asarray(np.log(np.abs(np.diff(levels, axis=0)).mean(axis=0) + 1e-3))
