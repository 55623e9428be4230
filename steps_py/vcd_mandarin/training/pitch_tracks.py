"""Degraded copies of a recording, for the pitch tracker to go wrong on.

Echo and hoarseness are added to stored spectra during training, but what they do to Kaldi's pitch tracker
cannot be worked out from spectra. So the tracker is run beforehand on one copy of each kind.
"""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import uniform_filter1d
from scipy.signal import fftconvolve, lfilter

from vcd_mandarin.arrays import Floats
from vcd_mandarin.training.features import SAMPLE_RATE, Track
from vcd_mandarin.training.random_shapes import drift, log_uniform
from vcd_mandarin.training.rooms import REVERBERATION_SECONDS

ECHO_DB = {Track.NEAR: (-14.0, -4.0), Track.FAR: (-4.0, 5.0)}  # against the direct sound


def degrade(samples: Floats, track: Track, rng: Generator) -> Floats:
    """16 kHz `samples` as the tracker hears them for `track`, with the same length and peak."""
    if track == Track.CLEAN:
        return samples
    if track == Track.HOARSE:
        changed = _hoarse(samples, rng)
    else:
        response = _impulse_response(rng.uniform(*ECHO_DB[track]), rng)
        changed = fftconvolve(samples, response)[: len(samples)]
    noise = lfilter([1], [1, -rng.uniform(0, 0.98)], rng.normal(size=len(samples)))
    changed += noise * changed.std() / noise.std() * 10 ** (-rng.uniform(6, 30) / 20)
    return np.asarray(changed * np.abs(samples).max() / max(np.abs(changed).max(), 1e-9))


def _impulse_response(echo_db: float, rng: Generator) -> Floats:
    """The direct sound, then single reflections that come ever more densely."""
    seconds = log_uniform(rng, *REVERBERATION_SECONDS)
    time = np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    density = np.minimum(0.01 + (time / rng.uniform(0.05, 0.15)) ** 2, 1)
    reflections = (rng.random(len(time)) < density) * rng.normal(size=len(time)) / np.sqrt(density)
    response: Floats = reflections * 1e-3 ** (time / seconds)
    response *= 10 ** (echo_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return response


def _hoarse(samples: Floats, rng: Generator) -> Floats:
    """Jitter, shimmer and breath."""
    length, cycle = len(samples), SAMPLE_RATE // 160
    time = np.arange(length)
    jittered = np.interp(time + rng.uniform(0, 5) * drift(rng, length, cycle), time, samples)
    loudness = uniform_filter1d(np.abs(samples), 4 * cycle)
    breath = rng.uniform(0, 1.2) * loudness * rng.normal(size=length)
    return np.asarray(jittered * (1 + rng.uniform(0.1, 1) * drift(rng, length, cycle)) + breath)
