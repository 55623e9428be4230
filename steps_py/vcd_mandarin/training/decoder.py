"""The phones that a posteriorgram spells, for measuring phone error."""

from itertools import groupby

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.training.units import IS_FINAL, IS_INITIAL, SILENCE, SWITCH, UNITS


def decode(ppg: Floats) -> list[str]:
    """The best path through `ppg` (frames, UNITS) on which finals follow initials, without its silences.

    It knows nothing of words, nor of which syllables exist.
    """
    scores = np.log(np.maximum(ppg, 1e-8))
    stay = np.arange(len(UNITS))
    best, came_from = scores[0], []
    for frame in scores[1:]:
        initial = np.where(IS_INITIAL, best, -np.inf).argmax()
        other = np.where(IS_INITIAL, -np.inf, best).argmax()
        source = np.where(IS_FINAL, initial, other)
        entered = best[source] + np.log(SWITCH)
        came_from.append(np.where(entered > best, source, stay))
        best = np.maximum(entered, best) + frame
    path = [int(best.argmax())]
    for sources in reversed(came_from):
        path.append(int(sources[path[-1]]))
    return [UNITS[unit] for unit, _ in groupby(reversed(path)) if unit != SILENCE]
