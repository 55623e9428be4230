"""Voice quality, every 10 ms: pitch, harmonicity, cepstral peak and their kin.

They follow the ideas of Praat's F0, HNR and CPPS and rise and fall with them, but are not equal to
them, so clinical norms do not apply and the names differ.
"""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vcd_mandarin.arrays import Floats, Ints

RATE = 16_000
SHIFT = 0.01
MEASURES = (
    "pitch",  # semitones above 100 Hz
    "harmonicity",  # periodic against other energy, in dB
    "harmonicity_low",  # the same within each of _BANDS
    "harmonicity_mid",
    "harmonicity_high",
    "cepstral_peak",  # dB above the cepstrum's trend line
    "first_harmonic",  # H1 - H2, in dB
    "tilt",  # energy above against below 1 kHz, in dB
    "level",  # dB below the recording's loud frames
    "pitch_change",  # logarithms of the change from the frame before
    "level_change",
    "spectrum_change",
)

_HOP, _WIDTH, _FFT = round(SHIFT * RATE), 720, 1024
_MFCC_WIDTH = 400  # frames are centred where Kaldi's default frames are
_LAGS = np.arange(RATE // 500, RATE // 65 + 1)  # periods of 500 Hz down to 65 Hz
_BANDS = ((50, 1000), (1000, 2500), (2500, 5000))
HERTZ = np.fft.rfftfreq(_FFT, 1 / RATE)
_WINDOW = np.hanning(_WIDTH).astype(np.float32)
_WINDOW_CORRELATION = np.correlate(_WINDOW, _WINDOW, "full")[_WIDTH - 1 :] / np.sum(_WINDOW**2)
_OCTAVE_COST, _DRIFT_COST = 0.02, 0.15
_BLOCK = 512


def measure_voice(samples: Floats) -> Floats:
    """(frames, MEASURES) for 16 kHz samples on the 16-bit scale. Gain changes nothing."""
    power = power_spectra(samples)
    lag, correlation = find_periods(power)
    level = decibels(power.sum(axis=1))
    level -= np.percentile(level, 95)
    pitch = 12 * np.log2(RATE / lag / 100)
    envelope = decibels(power[:, 1:321].reshape(len(power), 20, 16).sum(axis=2))
    columns = [
        pitch,
        harmonicity_db(correlation),
        *in_blocks(_spectral_measures, power, lag).T,
        np.maximum(level, -70),
        *(np.log(_change(track) + 0.05) for track in (pitch[:, None], level[:, None], envelope)),
    ]
    return np.stack(columns, axis=1)


def in_blocks(measure: Callable[..., Floats], *tracks: Floats) -> Floats:
    """`measure(*tracks)`, a few seconds at a time to save memory. A frame may depend on its neighbours."""
    parts = []
    for start in range(0, len(tracks[0]), _BLOCK):
        first = max(start - 1, 0)
        parts.append(
            measure(*(track[first : start + _BLOCK + 1] for track in tracks))[start - first :][:_BLOCK]
        )
    return np.concatenate(parts)


def _spectral_measures(power: Floats, lag: Floats) -> Floats:
    """(frames, MEASURES from harmonicity_low to tilt)."""
    bands = [(low <= HERTZ) & (high > HERTZ) for low, high in _BANDS]
    columns = [
        *(harmonicity_db(correlation_at(power[:, band], HERTZ[band], lag)) for band in bands),
        _cepstral_peak(power),
        harmonic_level(power, lag, 1) - harmonic_level(power, lag, 2),
        decibels(power[:, bands[1] | bands[2]].sum(axis=1) / power[:, bands[0]].sum(axis=1)),
    ]
    return np.stack(columns, axis=1)


def power_spectra(samples: Floats) -> Floats:
    margin = (_WIDTH - _MFCC_WIDTH) // 2
    padded = np.pad(samples.astype(np.float32), (margin, margin + max(0, _MFCC_WIDTH - len(samples))))
    frames = sliding_window_view(padded / max(np.abs(padded).max(), 1), _WIDTH)[::_HOP]
    power = np.empty((len(frames), len(HERTZ)), np.float32)
    for start in range(0, len(frames), _BLOCK):
        block = frames[start : start + _BLOCK]
        spectra = np.fft.rfft((block - block.mean(axis=1, keepdims=True)) * _WINDOW, _FFT)
        power[start : start + _BLOCK] = spectra.real**2 + spectra.imag**2 + 1e-9
    return power


def find_periods(power: Floats) -> tuple[Floats, Floats]:
    """Each frame's period in samples, and its normalised autocorrelation there."""
    energy, height, offset = (
        np.empty(len(power), np.float32),
        *np.empty((2, len(power), len(_LAGS)), np.float32),
    )
    for start in range(0, len(power), _BLOCK):
        block = slice(start, start + _BLOCK)
        energy[block], height[block], offset[block] = _correlation_peaks(power[block])
    octaves, rows = np.log2(_LAGS).astype(np.float32), np.arange(len(power))

    def best_lags(cost: Floats | float) -> Ints:
        return in_blocks(
            lambda heights: (heights - _OCTAVE_COST * octaves - cost).argmax(axis=1), height
        ).astype(int)

    best = best_lags(0)
    # Multiples of the period correlate as well as the period, so prefer the speaker's own range.
    clear = (height[rows, best] > 0.6) & (energy > np.percentile(energy, 95) / 100)
    if clear.any():
        best = best_lags(_DRIFT_COST * np.maximum(np.abs(octaves - np.median(octaves[best[clear]])) - 0.5, 0))
    return _LAGS[best] + offset[rows, best], height[rows, best]


def _correlation_peaks(power: Floats) -> tuple[Floats, Floats, Floats]:
    """Each frame's energy, and (frames, _LAGS) the heights and offsets of its autocorrelation's peaks."""
    lags = np.arange(_LAGS[0] - 1, _LAGS[-1] + 2)
    raw = np.fft.irfft(power)
    correlation = raw[:, lags] / raw[:, :1] / _WINDOW_CORRELATION[lags]
    before, here, after = correlation[:, :-2], correlation[:, 1:-1], correlation[:, 2:]
    is_peak = (here > before) & (here >= after)
    # A parabola through each peak and its neighbours gives the position between samples.
    offset = np.where(is_peak, (before - after) / np.minimum(2 * (before - 2 * here + after), -1e-9), 0)
    return raw[:, 0], np.where(is_peak, here - (before - after) * offset / 4, 0), offset


def correlation_at(power: Floats, hertz: Floats, lag: Floats) -> Floats:
    phase = np.outer(lag.astype(np.float32), (2 * np.pi / RATE * hertz).astype(np.float32))
    correlation = (power * np.cos(phase)).sum(axis=1) / power.sum(axis=1)
    return np.asarray(correlation / _WINDOW_CORRELATION[np.rint(lag).astype(int)])


def harmonicity_db(correlation: Floats) -> Floats:
    share = np.clip(correlation, 0.1, 0.999)
    return decibels(share / (1 - share))


def _cepstral_peak(power: Floats) -> Floats:
    cepstrum = np.fft.irfft(decibels(power))[:, : _FFT // 2] ** 2
    smooth = decibels(_moving_mean(_moving_mean(cepstrum, 3).T, 5).T + 1e-12)
    quefrency = np.arange(RATE // 1000, _FFT // 2)
    centred = quefrency - quefrency.mean()
    slope = smooth[:, quefrency] @ centred / (centred @ centred)
    peak: Ints = _LAGS[smooth[:, _LAGS].argmax(axis=1)]
    trend = smooth[:, quefrency].mean(axis=1) + slope * (peak - quefrency.mean())
    return np.asarray(smooth[np.arange(len(smooth)), peak] - trend)


def harmonic_level(power: Floats, lag: Floats, harmonic: int) -> Floats:
    bins = np.rint(harmonic * _FFT / lag).astype(int)[:, None] + np.arange(-1, 2)
    return decibels(np.take_along_axis(power, bins, axis=1).max(axis=1))


def _moving_mean(values: Floats, width: int) -> Floats:
    padded = np.pad(values, ((width // 2, width // 2), (0, 0)), mode="edge")
    return np.asarray(sum(padded[start : start + len(values)] for start in range(width)) / width)


def _change(track: Floats) -> Floats:
    return np.asarray(np.abs(np.diff(track, axis=0, prepend=track[:1])).mean(axis=1))


def decibels(power: Floats) -> Floats:
    return np.asarray(10 * np.log10(power))
