"""Finds the steady middle of a held vowel."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vcd_mandarin.arrays import Floats
from vcd_mandarin.features.voice import RATE

_HOP = RATE // 100
# A median over this many frames passes over clicks and brief breaks in the voice.
_MEDIAN_FRAMES = 21
_RANGE_DB = 15
_EDGE_SHARE, _MAX_EDGE_SECONDS, _MAX_SECONDS = 0.1, 0.5, 3.0


def steady_middle(samples: Floats) -> slice:
    """Of the longest loud stretch of 16 kHz samples: up to 3 s, without its onset and its end."""
    if len(samples) < _HOP:
        return slice(0, len(samples))
    power = samples[: len(samples) // _HOP * _HOP].reshape(-1, _HOP).var(axis=1)
    padded = np.pad(power, _MEDIAN_FRAMES // 2, mode="edge")
    smooth = np.median(sliding_window_view(padded, _MEDIAN_FRAMES), axis=1)
    loud = smooth >= smooth.max() * 10 ** (-_RANGE_DB / 10)
    stretches = np.flatnonzero(np.diff(loud, prepend=False, append=False)).reshape(-1, 2) * _HOP
    start, end = stretches[np.diff(stretches).argmax()]
    length = end - start
    edge = round(max(min(_EDGE_SHARE * length, _MAX_EDGE_SECONDS * RATE), (length - _MAX_SECONDS * RATE) / 2))
    return slice(int(start + edge), int(end - edge))
