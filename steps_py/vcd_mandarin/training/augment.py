"""Turning a row of stored frames into another speaker, in another room, on another microphone.

It all happens on spectra, so every update hears new voices at a fraction of the network's own cost.
Logs are natural logs of power: 1 is 4.3 dB.
"""

from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from vcd_mandarin.arrays import Bools, Floats
from vcd_mandarin.training.features import (
    BIN_HZ,
    MEL,
    MEL_HZ,
    NUM_BINS,
    NUM_MELS,
    PITCH,
    POWER_FLOOR,
    RAW_LOG_PITCH,
    SPECTRUM,
    floored_log,
    mel_power,
)

NUM_CEPSTRA = 32  # enough for formants, too few for the harmonics of a 400 Hz voice
PITCH_RANGE_HZ = (85.0, 290.0)
WARP_KNOTS_HZ = np.array([0.0, 400.0, 1000.0, 2000.0, 3200.0, 5000.0, 8000.0])
NYQUIST = BIN_HZ[-1]


def augment(frames: Floats, silent: Bools, rng: Generator) -> Floats:
    """Stored frames (frames, FRAME_WIDTH) to mean-normalised network input (frames, mels + pitch)."""
    spectrum, pitch = frames[:, SPECTRUM], frames[:, PITCH].copy()
    hoarseness = rng.uniform(0.1, 0.7) if rng.random() < 0.15 else 0.0
    if rng.random() < 0.9 and not silent.all():
        pitch_hz = float(np.exp(np.median(frames[~silent, RAW_LOG_PITCH])))
        spectrum = change_voice(spectrum, pitch_hz, hoarseness, rng)
    speech = _through_room(mel_power(spectrum), rng) * _channel_gain(rng)
    heard = speech + _noise(speech, rng)
    pitch = _change_pitch(pitch, (speech / (heard + POWER_FLOOR))[:, 1:10].mean(axis=1), hoarseness, rng)
    features = np.hstack([floored_log(heard), pitch])
    if rng.random() < 0.04:  # a noise gate, or an editor's padding
        features[silent, :NUM_MELS] = np.log(POWER_FLOOR)
        features[silent, NUM_MELS] = 0
    features -= _recording_mean(features, silent, rng)
    features[:, :NUM_MELS] *= rng.uniform(0.85, 1.15)
    _mask(features, rng)
    return features.astype(np.float32)


def _cosines(hz: Floats) -> Floats:
    """(NUM_CEPSTRA, len(hz)): cepstra times this is the spectral envelope at `hz`."""
    return np.cos(np.outer(np.arange(NUM_CEPSTRA), hz * np.pi / NYQUIST).astype(np.float32))


_SYNTHESIS = _cosines(BIN_HZ)
_ANALYSIS = np.linalg.pinv(_SYNTHESIS[:, 1:])  # Kaldi keeps the frame's energy in bin 0


def change_voice(spectrum: Floats, pitch_hz: float, hoarseness: float, rng: Generator) -> Floats:
    """Move the harmonics to a new pitch and the formants to a new vocal tract, each by its own amount."""
    cepstra = spectrum[:, 1:] @ _ANALYSIS
    harmonics = spectrum - cepstra @ _SYNTHESIS
    shift = np.exp(rng.uniform(*np.log(PITCH_RANGE_HZ))) / pitch_hz
    shift = float(np.clip(shift, 0.5, 2.2)) ** (1.0 if rng.random() < 0.7 else 0.3)
    source = np.rint(np.arange(NUM_BINS) / shift).astype(int)
    source = np.maximum(NUM_BINS - 1 - np.abs(NUM_BINS - 1 - source), 1)  # reflected at the top
    depth = float(shift**0.3 * rng.uniform(0.85, 1.2) * (1 - hoarseness / 2))

    # Higher voices tend to come from shorter vocal tracts; each formant region also moves on its own.
    stretch = shift**0.22 * np.exp(rng.normal(0, 0.06) + rng.normal(0, 0.05, len(WARP_KNOTS_HZ)))
    stretch[-1] = max(stretch[-1] ** 0.5, 1.0)
    warped = _cosines(np.interp(BIN_HZ, WARP_KNOTS_HZ * stretch, WARP_KNOTS_HZ))

    # A colouring that depends on the sound itself, which mean normalisation cannot undo.
    centred = cepstra[:, :8] - cepstra[:, :8].mean(axis=0)
    mixing = _curves(rng, 8, BIN_HZ) * np.float32(rng.uniform(0, 0.35))
    changed: Floats = cepstra @ warped + centred @ mixing + depth * harmonics.take(source, axis=1)
    return changed


def _curves(rng: Generator, count: int, hz: Floats) -> Floats:
    """`count` random curves over `hz`, smooth on the mel scale, with a standard deviation of about 1."""
    orders = np.arange(8)
    position = np.log1p(hz / 700) / np.log1p(NYQUIST / 700)
    weights = rng.normal(size=(count, len(orders))) * 0.7 / np.sqrt(1 + orders)
    curves: Floats = (weights @ np.cos(np.outer(orders, np.pi * position))).astype(np.float32)
    return curves


def _drift(rng: Generator, frames: int, period: int) -> Floats:
    """A random value that wanders over about `period` frames."""
    knots = rng.normal(size=frames // period + 2)
    return np.interp(np.arange(frames) / period, np.arange(len(knots)), knots).astype(np.float32)


@cache
def _white_noise() -> Floats:
    """Mel power of white noise, scaled to a mean of 1 in each band."""
    windows = np.random.default_rng(0).normal(size=(4096, 400)) * np.hanning(400) ** 0.85
    power = np.abs(np.fft.rfft(windows, 512)) ** 2 @ MEL
    flat: Floats = (power / power.mean(axis=0)).astype(np.float32)
    return flat


def _fluctuation(rng: Generator, frames: int) -> Floats:
    return _white_noise().take(rng.integers(len(_white_noise()), size=frames), axis=0)


def _through_room(power: Floats, rng: Generator) -> Floats:
    uneven: Floats = power * np.exp(rng.uniform(0, 0.8) * _drift(rng, len(power), 25))[:, None]
    if rng.random() > 0.4:
        return uneven
    decay = 1e-6 ** (0.01 / rng.uniform(0.1, 0.7))  # per frame, from the time to fall by 60 dB
    tail = lfilter([0, 1 - decay], [1, -decay], uneven, axis=0).astype(np.float32)
    reverberant: Floats = uneven + tail * _fluctuation(rng, len(power)) * 10 ** rng.uniform(-1.8, -0.1)
    return reverberant


def _channel_gain(rng: Generator) -> Floats:
    gain = np.exp(_curves(rng, 1, MEL_HZ)[0])
    if rng.random() < 0.12:
        gain /= 1 + (MEL_HZ / rng.uniform(3400, 7500)) ** 30
    if rng.random() < 0.12:
        gain /= 1 + (rng.uniform(80, 350) / MEL_HZ) ** 6
    floored: Floats = np.maximum(gain, 1e-5)
    return floored


def _noise(speech: Floats, rng: Generator) -> Floats:
    """Coloured noise, steady or not, from 8 to 50 dB below the speech."""
    average = speech.mean(axis=0) + POWER_FLOOR
    colour = average ** rng.uniform(0, 1) * np.exp(1.2 * _curves(rng, 1, MEL_HZ)[0])
    level = average.sum() / colour.sum() * 10 ** rng.uniform(-5.0, -0.8)
    swell = np.exp(_drift(rng, len(speech), int(rng.integers(4, 60))) * rng.uniform(0, 1.2) ** 2)
    noise: Floats = _fluctuation(rng, len(speech)) * (colour * level) * swell[:, None]
    return noise


def _change_pitch(pitch: Floats, clean_share: Floats, hoarseness: float, rng: Generator) -> Floats:
    """What a pitch tracker would report for a livelier or flatter voice, with noise and hoarseness."""
    voicing, height, slope = pitch.T
    # Kaldi's voicing feature is 2 ((1.0001 - correlation)^0.15 - 1).
    correlation = np.minimum(1.0001 - (voicing / 2 + 1) ** (1 / 0.15), 1.0)
    correlation *= (0.3 + 0.7 * clean_share) * (1 - hoarseness / 2) * (1 - rng.uniform(0, 0.25) ** 2)
    voicing = 2 * ((1.0001 - correlation) ** 0.15 - 1)
    liveliness = np.exp(rng.normal(0, 0.25))
    height = liveliness * height + _drift(rng, len(pitch), 60) * rng.uniform(0, 0.1)
    jitter = _drift(rng, len(pitch), 3) * (0.02 + 0.2 * hoarseness)
    slope = liveliness * rng.uniform(0.8, 1.25) * slope + jitter
    if rng.random() < 0.1 + hoarseness:  # the tracker slips by an octave
        start = rng.integers(len(pitch))
        height[start : start + rng.integers(5, 30)] += rng.choice([-2, 2]) * np.log(2)
    return np.stack([voicing, height, slope], axis=1).astype(np.float32)


def _recording_mean(features: Floats, silent: Bools, rng: Generator) -> Floats:
    """The mean that CMVN would take from a whole recording, which may be mostly pauses, or have none."""
    mean: Floats = features.mean(axis=0)
    if silent.any() and not silent.all() and rng.random() < 0.5:
        share = rng.uniform(0, 0.8)
        mean = share * features[silent].mean(axis=0) + (1 - share) * features[~silent].mean(axis=0)
    if rng.random() < 0.05:
        share = rng.uniform(0, 0.5)
        mean[:NUM_MELS] = share * np.log(POWER_FLOOR) + (1 - share) * mean[:NUM_MELS]
    mean[:NUM_MELS] += 0.35 * _curves(rng, 1, MEL_HZ)[0]
    return mean


def _mask(features: Floats, rng: Generator) -> None:
    """Hide two bands and two stretches of time."""
    for _ in range(2):
        band, start = rng.integers(NUM_MELS), rng.integers(len(features))
        features[:, band : min(band + rng.integers(6), NUM_MELS)] = 0
        features[start : start + rng.integers(8)] = 0
