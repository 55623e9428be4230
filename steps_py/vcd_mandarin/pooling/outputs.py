"""The archives of stage 3."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vcd_mandarin.pooling.recording import Analysis

ARCHIVES = {
    "ali": "the phone id of each MFCC frame",
    "pooled": "phones by coefficients: the mean MFCCs, with row = phone id - 1",
    "counts": "the frames behind each row; 0 if the phone is absent",
    "whole": "the mean MFCCs of the whole recording",
    "positions": "each frame's syllable of the script, or else its stretch of the speech; -1 if none",
    "profile": "the mean and SD of the MFCCs and voice measures, and the log seconds of speech",
    "profile_by_phone": "how each phone departs from that mean; NaN if it is absent",
    "profile_by_family": "the same for each family of phones, such as open vowels, weighted by posterior",
    "profile_by_position": "the same for each position",
}


def arrays_of(analysis: Analysis) -> dict[str, NDArray[Any]]:
    """A recording's entry in each of ARCHIVES."""
    whole_numbers = {"ali": analysis.phone_of_frame + 1, "positions": analysis.position_of_frame}
    reals = {
        "pooled": analysis.pooled.means,
        "counts": analysis.pooled.counts,
        "whole": analysis.whole,
        "profile": analysis.profile.overall,
        "profile_by_phone": analysis.profile.by_phone,
        "profile_by_family": analysis.profile.by_family,
        "profile_by_position": analysis.profile.by_position,
    }
    return {name: array.astype(np.int32) for name, array in whole_numbers.items()} | {
        name: array.astype(np.float32) for name, array in reals.items()
    }
