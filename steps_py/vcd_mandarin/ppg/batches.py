"""Cutting a recording into batches of chunks for the network.

nnet3-compute evaluates one chunk of about 50 frames at a time, too few rows for fast matrix products.
The same chunks, with the same edge padding and i-vectors, are evaluated here many at once. A batch never
mixes recordings, so a recording's result does not depend on any other.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.ppg.chunking import Chunking

_BATCH_FRAMES = 1600


@dataclass(frozen=True)
class Batch:
    features: Floats  # (chunks, input times, dimensions)
    ivectors: Floats | None  # (chunks, dimensions)
    input_times: Ints
    output_times: Ints


def make_batches(
    features: Floats, ivectors: Floats | None, ivector_period: int, chunking: Chunking
) -> Iterator[Batch]:
    """Batches whose outputs, in order, cover `features` (frames, dimensions) and run on to a whole chunk.

    `ivectors` has a row per `ivector_period` frames. Whole chunks keep the number of distinct shapes,
    each of which Kaldi has to compile, small.
    """
    last_output = (chunking.output_frames(len(features)) - 1) * chunking.subsampling
    all_starts = np.arange(0, last_output + 1, chunking.frames)
    num_batches = min(math.ceil(len(features) / _BATCH_FRAMES), len(all_starts))
    for group in np.array_split(all_starts, num_batches):
        starts, length = (
            (group[:1], len(group) * chunking.frames) if chunking.joined else (group, chunking.frames)
        )
        output_times = np.arange(0, length, chunking.subsampling)
        input_times = np.arange(-chunking.left_context, output_times[-1] + chunking.right_context + 1)
        # Kaldi gives a chunk the i-vector at the middle of its real outputs.
        middles = (starts + np.minimum(starts + output_times[-1], last_output)) // 2
        yield Batch(
            features.take(starts[:, None] + input_times, axis=0, mode="clip"),
            None if ivectors is None else ivectors.take(middles // ivector_period, axis=0, mode="clip"),
            input_times,
            output_times,
        )
