"""A recording's voice profile: the features of the `recommended` method.

Each frame of speech is described by its MFCCs and its voice measures. The profile holds their mean and
spread, and how each phone, family of phones and position in the text departs from that mean. The
recording's gain and the silence around the speech are left out.
"""

from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints

# Without a script, the positions are this many equal stretches of the speech.
NUM_STRETCHES = 10
NOWHERE = -1


@dataclass(frozen=True)
class Profile:
    """Rows have one value per MFCC, then one per voice measure. NaN stands for "not heard"."""

    overall: Floats  # (3, descriptors): the mean, the SD, and the log seconds of speech in column 0
    by_phone: Floats  # (phones, descriptors)
    by_family: Floats  # (families, descriptors)
    by_position: Floats  # (positions, descriptors)


def equal_stretches(is_speech: Bools) -> Ints:
    """Each frame's stretch of the speech, or NOWHERE."""
    rank = np.cumsum(is_speech) - 0.5
    return np.where(is_speech, rank * NUM_STRETCHES // max(is_speech.sum(), 1), NOWHERE).astype(np.int32)


def memberships(labels: Ints, count: int) -> Bools:
    """(frames, count): true where a frame has that label."""
    return np.asarray(labels[:, None] == np.arange(count))


def make_profile(descriptors: Floats, frame_shift: float, parts: tuple[Bools, Floats, Bools]) -> Profile:
    """`descriptors` is (frames of speech, descriptors).

    `parts` holds each frame's weight in each phone, family and position, as (frames, parts).
    """
    overall = np.full((3, descriptors.shape[1]), np.nan)
    if len(descriptors):
        overall[0], overall[1] = descriptors.mean(axis=0), descriptors.std(axis=0)
        overall[2, 0] = np.log(len(descriptors) * frame_shift)
    contrast = descriptors - overall[0]
    overall[0, 0] = np.nan  # the mean of C0 is the microphone's gain

    def pool(weights: Bools | Floats) -> Floats:
        frames = weights.sum(axis=0, dtype=np.float64)[:, None]
        return np.asarray(weights.T @ contrast / np.where(frames > 0.5, frames, np.nan))

    return Profile(overall, pool(parts[0]), pool(parts[1]), pool(parts[2]))
