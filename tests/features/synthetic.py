"""A synthetic /a/ whose pitch, jitter, shimmer and noise are known."""

import numpy as np
import soxr
from scipy.signal import lfilter

RATE, FINE_RATE = 16000, 192000
FORMANTS = ((750, 160), (1250, 180), (2600, 220))


def vowel(hertz=120.0, jitter=0.0, shimmer=0.0, hnr_db=60.0, seconds=2.0, seed=0):
    """On the 16-bit scale. `jitter` and `shimmer` are the mean relative differences of neighbours."""
    random, count = np.random.default_rng(seed), round(seconds * hertz)

    def varying(amount):
        values = random.normal(size=count)
        return 1 + amount * values / np.abs(np.diff(values)).mean()

    starts = np.rint(np.cumsum(varying(jitter)) * FINE_RATE / hertz).astype(int)
    pulses = np.zeros(starts[-1] + 1000)
    pulses[starts] = varying(shimmer)
    wave = soxr.resample(pulses, FINE_RATE, RATE)
    for centre, bandwidth in FORMANTS:
        radius = np.exp(-np.pi * bandwidth / RATE)
        wave = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * centre / RATE), radius**2], wave)
    wave = (wave - wave.mean()) / wave.std()
    return 2000 * (wave + random.normal(0, 10 ** (-hnr_db / 20), len(wave)))
