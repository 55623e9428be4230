"""Picks one reading of the script out of all that was found of it, and marks the speech that is not of it."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.script.evidence import is_clear

# A later attempt is taken only if the earlier ones have less than this share of its syllables...
_COMPLETE_SHARE = 0.75
# ...or of its evidence. A short script can fit other speech by chance, but not with this much in all.
_EVIDENCE_SHARE = 0.5
_AMPLE_EVIDENCE = 40.0
# In frames: a sound that is too short to be a word, and how far a word reaches into what seems silence.
_NO_WORD = 4
_MARGIN = 3
# A syllable that was not found may have taken this many times the usual length.
_SLOWEST = 2


@dataclass(frozen=True)
class Found:
    """A syllable of the script, heard from frame `start` up to `end`."""

    syllable: int
    start: int
    end: int
    evidence: float


def one_reading(found: list[Found], script_length: int) -> list[Found]:
    """The first attempt that is about as complete as any, with each of its syllables once and in order."""
    attempts = [_in_order(attempt) for attempt in _attempts(found, script_length)]
    totals = [sum(item.evidence for item in attempt) for attempt in attempts]
    needed = min(_EVIDENCE_SHARE * max(totals), _AMPLE_EVIDENCE)
    real = [attempt for attempt, total in zip(attempts, totals, strict=True) if total >= needed] or attempts
    most = max(map(len, real))
    return next(attempt for attempt in real if len(attempt) >= _COMPLETE_SHARE * most)


def _attempts(found: list[Found], script_length: int) -> list[list[Found]]:
    """A new attempt begins where the reader goes back by half of the script or more."""
    attempts = [found[:1]]
    for previous, item in pairwise(found):
        if 2 * (previous.syllable - item.syllable) >= script_length - 1:
            attempts.append([])
        attempts[-1].append(item)
    return attempts


def _in_order(found: list[Found]) -> list[Found]:
    """The longest subsequence in the script's order. Of a repeat it takes the later one, a correction."""
    # A lone syllable that seems repeated is more often a chance fit at the edge of other speech.
    found = [max(same, key=attrgetter("evidence")) for _, same in groupby(found, attrgetter("syllable"))]
    syllables = np.array([item.syllable for item in found])
    longest_from = np.ones(len(found), int)
    for index in reversed(range(len(found))):
        later = slice(index + 1, None)
        longest_from[index] += longest_from[later][syllables[later] > syllables[index]].max(initial=0)
    chosen, candidates = [], np.arange(len(found))
    while len(candidates):
        index = candidates[longest_from[candidates] == longest_from[candidates].max()][-1]
        chosen.append(found[index])
        candidates = candidates[(candidates > index) & (syllables[candidates] > syllables[index])]
    return chosen


def other_speech(reading: list[Found], speech: Floats, script_length: int) -> Bools:
    """(frames,): where something other than `reading` is said. `speech` is each frame's chance of it.

    Silence is never marked unless such speech encloses it. Speech that fills the place of syllables that were
    not found is taken to be those syllables, so the worst of a bad voice is kept. But a clear voice that is
    not found at either end of the script began late or stopped early.
    """
    outside = np.zeros(len(speech), bool)
    usual_length = np.median([item.end - item.start for item in reading])
    first, last = -1, script_length
    if is_clear([item.evidence for item in reading]):
        first, last = reading[0].syllable - 1, reading[-1].syllable + 1
    for before, after in pairwise(
        [Found(first, 0, 0, 0), *reading, Found(last, len(speech), len(speech), 0)]
    ):
        missing = after.syllable - before.syllable - 1
        spoken: Ints = before.end + np.flatnonzero(speech[before.end : after.start] > 0.5)
        if len(spoken) > _NO_WORD + missing * _SLOWEST * usual_length:
            outside[max(spoken[0] - _MARGIN, before.end) : min(spoken[-1] + 1 + _MARGIN, after.start)] = True
    return outside
