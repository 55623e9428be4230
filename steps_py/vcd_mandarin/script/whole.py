"""A second hearing for a voice so unclear that no stretch of it stands out from chance.

The script is forced on the recording from its first syllable to its last, and so are decoys: the same
syllables in other orders. All of them fit a vague posteriorgram alike, unless the script was really read.
"""

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.script.viterbi import Chain, best_path

_NUM_DECOYS = 20
# The script must beat the decoys by this many of their standard deviations.
_MIN_LEAD = 6.0
# Each third of the script must hold this much of an even share of the lead, or only a part was read.
_MIN_SHARE = 0.15
# Below this, the decoys differ too little from the script.
_MIN_SYLLABLES = 12
# A cost in nats that no gain can repay.
_PROHIBITIVE = 1e6


def path_of_whole_reading(chain: Chain, gains: Floats) -> Ints | None:
    """The state of each frame (-1 before and after) if the whole of `chain` was read in order, else None.

    `chain` has three states a syllable. `gains` (frames, columns) are log scores less the background's.
    """
    syllables = chain.column.reshape(-1, 3)
    if len(syllables) < _MIN_SYLLABLES or len(gains) < 2 * len(syllables):
        return None
    path, gain = _force(chain, syllables, gains)
    random, decoys = np.random.default_rng(0), []
    for _ in range(_NUM_DECOYS):
        decoys.append(_force(chain, random.permutation(syllables), gains)[1].sum())
        if decoys[-1] >= gain.sum():
            return None
    lead = gain - np.mean(decoys) / len(syllables)
    weakest_third = min(third.mean() for third in np.array_split(lead, 3))
    is_reading = lead.sum() > _MIN_LEAD * np.std(decoys, ddof=1) and weakest_third > _MIN_SHARE * lead.mean()
    return path if is_reading else None


def _force(chain: Chain, syllables: Ints, gains: Floats) -> tuple[Ints, Floats]:
    """The best path that passes once through all of `syllables`, and its gain in each."""
    # A state of no gain at either end takes what comes before and after, so the path never goes outside.
    gains = np.pad(gains, ((0, 0), (0, 1)))
    column = np.pad(syllables.ravel(), 1, constant_values=gains.shape[1] - 1)
    join, leave = np.full((2, len(column)), np.inf)
    join[:2], leave[-3:] = _PROHIBITIVE, 0
    once = Chain(column, np.pad(chain.step, 1), np.r_[np.inf, chain.skip, 0], join, leave)
    path = best_path(once, gains, np.full(len(gains), -2 * _PROHIBITIVE))
    by_state = np.bincount(path, gains[np.arange(len(path)), column[path]], len(column))
    return np.where(path <= syllables.size, path - 1, -1), by_state[1:-1].reshape(-1, 3).sum(axis=1)
