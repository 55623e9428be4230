"""Finds recordings that are probably one, saved twice at another rate, level or coding."""

from collections.abc import Sequence

import numpy as np

from vcd_mandarin.arrays import Ints
from vcd_mandarin.cohort.records import Sound

_BINS = 128
# Coding noise shows in the pauses, so levels this far below the loudest bin count as equal.
_RANGE_DB = 35
_STEPS_PER_DB = 7
# A flatter contour, such as a held vowel's, says too little.
_MIN_SPREAD_DB = 3
MAX_LENGTH_GAP = 0.1
MIN_CORRELATION = 0.995


def loudness_contour(samples: Ints) -> str:
    """The level in each of `_BINS` equal parts, one byte each in hexadecimal. Gain makes no difference."""
    starts = np.arange(_BINS) * len(samples) // _BINS
    energy = np.add.reduceat(np.square(samples, dtype=np.float32), starts) + 1e-9
    levels = (10 * np.log10(energy / energy.max())).clip(-_RANGE_DB, 0)
    return bytes(np.rint(-levels * _STEPS_PER_DB).astype(np.uint8)).hex()


def probable_twins(sounds: Sequence[Sound]) -> list[tuple[int, int]]:
    """Pairs of indices whose lengths and contours match; at most one pair starts with each sound."""
    order = np.argsort([sound.duration for sound in sounds], kind="stable")
    durations = np.array([sounds[index].duration for index in order])
    contours = np.array([np.frombuffer(bytes.fromhex(sounds[index].contour), np.uint8) for index in order])
    centred = contours.astype(np.float32) - contours.mean(axis=1, keepdims=True, dtype=np.float32)
    spread = centred.std(axis=1, keepdims=True)
    scaled = centred / np.where(spread < _MIN_SPREAD_DB * _STEPS_PER_DB, np.inf, spread).astype(np.float32)

    pairs = []
    for first, end in enumerate(np.searchsorted(durations, durations + MAX_LENGTH_GAP)):
        matches = np.flatnonzero(scaled[first + 1 : end] @ scaled[first] >= MIN_CORRELATION * _BINS)
        if len(matches):
            pairs.append((int(order[first]), int(order[first + 1 + matches[0]])))
    return pairs
