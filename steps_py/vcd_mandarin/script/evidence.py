"""Which parts of a path through the script are really readings of it.

The search has to be lenient, or it would lose a hoarse voice, so it also fits scraps of the script to any
other sound. Those are told apart afterwards. A syllable's evidence is the mean log score of its initial plus
that of its final, which does not depend on how slowly it was spoken: about 6 for a clear voice, 2 for a very
hoarse one, and under 1 for a chance fit.
"""

import numpy as np

from vcd_mandarin.arrays import Bools, Floats
from vcd_mandarin.script.viterbi import Chain, best_path

_CHANCE_EVIDENCE = 0.9
# What an unbroken stretch needs above chance. A very short script cannot gather that much.
_STRETCH_EVIDENCE = 18.0
_SHORT_SCRIPT_EVIDENCE = 1.5
# Syllables are misread if they fall below this share of the stretch's upper quartile, by this much in all.
_MISREAD_SHARE = 0.4
_MISREAD_SHORTFALL = 5.0
# The model follows a voice with this much evidence well, so what it did not find was not read.
_CLEAR_EVIDENCE = 3.0


def confirm_stretch(evidence: Floats, script_length: int) -> Bools:
    """Which syllables of an unbroken stretch of the path were read, given the `evidence` for each."""
    needed = min(_STRETCH_EVIDENCE, _SHORT_SCRIPT_EVIDENCE * script_length)
    if (evidence - _CHANCE_EVIDENCE).sum() < needed:
        return np.zeros(len(evidence), bool)
    shortfall = _MISREAD_SHARE * np.quantile(evidence, 0.75) - evidence
    free, barred = np.zeros(1), np.full(1, np.inf)
    misread = Chain(np.zeros(1, int), barred, barred, join=np.full(1, _MISREAD_SHORTFALL), leave=free)
    return best_path(misread, shortfall[:, None], np.zeros(len(evidence))) < 0


def needs_second_hearing(confirmed: list[float], script_length: int) -> bool:
    """Whether an unclear voice may be why little was found, given the `confirmed` syllables' evidence."""
    return 2 * len(confirmed) < script_length and not is_clear(confirmed)


def is_clear(confirmed: list[float]) -> bool:
    return sum(confirmed) > _CLEAR_EVIDENCE * len(confirmed)
