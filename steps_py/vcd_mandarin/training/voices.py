"""Turning a speaker's spectra and pitch into another speaker's.

Logs are natural logs of power: 1 is 4.3 dB.
"""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import uniform_filter1d

from vcd_mandarin.arrays import Floats
from vcd_mandarin.training.features import BIN_HZ, MEL_HZ, NUM_BINS, NYQUIST
from vcd_mandarin.training.random_shapes import curves, drift, log_uniform
from vcd_mandarin.training.rooms import PRE_EMPHASIS, mix

NUM_CEPSTRA = 32  # enough for formants, too few for the harmonics of a 400 Hz voice
PITCH_RANGE_HZ = (85.0, 290.0)
WARP_KNOTS_HZ = np.array([0.0, 400.0, 1000.0, 2000.0, 3200.0, 5000.0, 8000.0])
SYLLABLE_FRAMES = 20


def _cosines(hz: Floats) -> Floats:
    """(NUM_CEPSTRA, len(hz)): cepstra times this is the spectral envelope at `hz`."""
    return np.cos(np.outer(np.arange(NUM_CEPSTRA), hz * np.pi / NYQUIST).astype(np.float32))


_SYNTHESIS = _cosines(BIN_HZ)
_ANALYSIS = np.linalg.pinv(_SYNTHESIS[:, 1:])  # Kaldi keeps the frame's energy in bin 0


def change_voice(spectrum: Floats, pitch_hz: float, hoarseness: float, rng: Generator) -> Floats:
    """Move the harmonics to a new pitch and the formants to a new vocal tract, each by its own amount."""
    cepstra = spectrum[:, 1:] @ _ANALYSIS
    harmonics = spectrum - cepstra @ _SYNTHESIS
    shift = log_uniform(rng, *PITCH_RANGE_HZ) / pitch_hz
    shift = float(np.clip(shift, 0.5, 2.2)) ** (1.0 if rng.random() < 0.7 else 0.3)
    source = np.rint(np.arange(NUM_BINS) / shift).astype(int)
    source = np.maximum(NUM_BINS - 1 - np.abs(NUM_BINS - 1 - source), 1)  # reflected at the top
    depth = float(shift**0.3 * rng.uniform(0.85, 1.2) * (1 - hoarseness / 2))
    envelope = _envelope(_articulate(cepstra, rng), shift, rng)
    changed: Floats = envelope + depth * harmonics.take(source, axis=1)
    return changed


def _articulate(cepstra: Floats, rng: Generator) -> Floats:
    """Sharper or broader formants, which in careless speech fall short of their targets."""
    sharpened: Floats = cepstra * np.exp(np.linspace(0, rng.normal(0, 0.25), NUM_CEPSTRA, dtype=np.float32))
    if rng.random() < 0.3:
        shape = sharpened[:, 1:]
        shape += rng.uniform(0, 0.6) * (uniform_filter1d(shape, 9, axis=0) - shape)
    return sharpened


def _envelope(cepstra: Floats, pitch_shift: float, rng: Generator) -> Floats:
    """The log spectral envelope (frames, bins) that another vocal tract gives to `cepstra`."""
    frames, knots = len(cepstra), len(WARP_KNOTS_HZ)
    # Higher voices tend to come from shorter vocal tracts; each formant region also moves on its own.
    stretch = pitch_shift**0.22 * np.exp(rng.normal(0, 0.06) + rng.normal(0, 0.045, knots))
    # The voice wanders between two tracts, because speakers differ more in some phones than in others.
    apart = np.exp(rng.normal(0, 0.035, knots))
    share = np.clip(0.5 + 0.7 * drift(rng, frames, SYLLABLE_FRAMES), 0, 1)[:, None]
    terms = [(cepstra * share, _warp(stretch * apart)), (cepstra * (1 - share), _warp(stretch / apart))]
    # Colourings that mean normalisation cannot undo: one follows the sound itself, the other wanders.
    centred = cepstra[:, :8] - cepstra[:, :8].mean(axis=0)
    terms.append((centred, curves(rng, 8, BIN_HZ) * rng.uniform(0, 0.35)))
    wandering = np.stack([drift(rng, frames, SYLLABLE_FRAMES) for _ in range(4)], axis=1)
    terms.append((wandering, curves(rng, 4, BIN_HZ) * rng.uniform(0, 0.35)))
    weights, shapes = zip(*terms, strict=True)
    envelope: Floats = np.hstack(weights) @ np.vstack(shapes)
    return envelope


def _warp(stretch: Floats) -> Floats:
    """Like _SYNTHESIS, with the envelope at each of WARP_KNOTS_HZ moved up by the factor `stretch`."""
    moved = WARP_KNOTS_HZ * stretch
    moved[-1] = NYQUIST * max(stretch[-1] ** 0.5, 1.0)
    return _cosines(np.interp(BIN_HZ, np.sort(moved), WARP_KNOTS_HZ))


def add_breath(power: Floats, hoarseness: float, rng: Generator) -> Floats:
    """Mel `power` with weaker upper harmonics, and with noise that follows the voice's loudness."""
    voice = power * (1 + (MEL_HZ / 700) ** 2) ** (-hoarseness * rng.uniform(0, 1))
    loudness = np.convolve(voice @ (1 / PRE_EMPHASIS), np.full(3, 1 / 3), "same")
    octaves = np.log2(MEL_HZ / log_uniform(rng, 1200, 4500))
    colour = np.exp(0.7 * curves(rng, 1, MEL_HZ)[0] - (octaves / rng.uniform(1, 2.5)) ** 2) * MEL_HZ
    level = hoarseness**2 * log_uniform(rng, 0.02, 0.8) / colour.sum()
    return mix(voice, np.outer(loudness, level * colour * PRE_EMPHASIS), rng)


def change_pitch(pitch: Floats, rng: Generator) -> Floats:
    """The pitch features (frames, NUM_PITCH) of a livelier or flatter voice with another intonation."""
    voicing, height, slope = pitch.T
    frames = len(pitch)
    # Kaldi's voicing feature is 2 ((1.0001 - correlation)^0.15 - 1).
    correlation = np.minimum(1.0001 - (voicing / 2 + 1) ** (1 / 0.15), 1.0)
    correlation *= 1 - rng.uniform(0, 0.25) ** 2
    voicing = 2 * ((1.0001 - correlation) ** 0.15 - 1)
    liveliness = np.exp(rng.normal(0, 0.3))
    intonation = drift(rng, frames, 60) * rng.uniform(0, 0.12)
    intonation += drift(rng, frames, SYLLABLE_FRAMES) * rng.uniform(0, 0.08)
    height = liveliness * height + intonation
    # Kaldi scales the log pitch by 2, and its slope by 10.
    slope = liveliness * rng.uniform(0.8, 1.25) * slope + 5 * np.gradient(intonation)
    slope += 0.02 * drift(rng, frames, 3)
    if rng.random() < 0.15:  # the tracker slips by an octave
        start = rng.integers(frames)
        height[start : start + rng.integers(5, 30)] += rng.choice([-2, 2]) * np.log(2)
    return np.stack([voicing, height, slope], axis=1).astype(np.float32)
