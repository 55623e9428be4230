"""A recording's voice profile: the features of the `recommended` method.

Each frame of speech is described by its MFCCs and its voice measures. The profile holds their mean and
spread, and how each phone and each position in the text departs from that mean. None of it depends on
the recording's gain or on how much silence surrounds the speech.
"""

from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.pooling.frames import Pooled, pool_by_phone

# Without a script, the positions are this many equal stretches of the speech.
NUM_STRETCHES = 10
NOWHERE = -1


@dataclass(frozen=True)
class Profile:
    """Rows have one value per MFCC, then one per voice measure. NaN stands for "not heard"."""

    overall: Floats  # (3, descriptors): the mean, the SD, and the log seconds of speech in column 0
    by_phone: Floats  # (phones, descriptors)
    by_position: Floats  # (positions, descriptors)


def equal_stretches(is_speech: Bools) -> Ints:
    """Each frame's stretch of the speech, or NOWHERE."""
    rank = np.cumsum(is_speech) - 0.5
    return np.where(is_speech, rank * NUM_STRETCHES // max(is_speech.sum(), 1), NOWHERE).astype(np.int32)


def make_profile(
    descriptors: Floats,
    is_speech: Bools,
    phones: tuple[Ints, int],
    positions: tuple[Ints, int],
    frame_shift: float,
) -> Profile:
    """`descriptors` is (frames, descriptors). `phones` and `positions` are frame labels and their number."""
    overall = np.full((3, descriptors.shape[1]), np.nan)
    if is_speech.any():
        overall[0], overall[1] = descriptors[is_speech].mean(axis=0), descriptors[is_speech].std(axis=0)
        overall[2, 0] = np.log(is_speech.sum() * frame_shift)
    contrast = descriptors - overall[0]
    overall[0, 0] = np.nan  # the mean of C0 is the microphone's gain

    def pool(labels: Ints, count: int) -> Floats:
        used = is_speech & (labels != NOWHERE)
        return _with_gaps(pool_by_phone(contrast[used], labels[used], count))

    return Profile(overall, pool(*phones), pool(*positions))


def _with_gaps(pooled: Pooled) -> Floats:
    return np.where(pooled.counts[:, None] > 0, pooled.means, np.nan)
