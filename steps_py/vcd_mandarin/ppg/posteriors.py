"""From the network's output to a posteriorgram."""

from collections.abc import Iterable, Iterator

import numpy as np

from vcd_mandarin.arrays import Floats

# Smaller posteriors would lead to subnormal numbers, which many processors multiply slowly.
_LOG_FLOOR = -60


def first_frames(outputs: Iterable[Floats], frames: int, num_pdfs: int) -> Iterator[Floats]:
    """A recording's outputs, in pieces, without the frames that only fill its last chunk."""
    for output in outputs:
        if output.shape[1] != num_pdfs:
            raise ValueError(f"has {output.shape[1]} values a frame, not {num_pdfs}")
        yield output[:frames]
        frames = max(frames - len(output), 0)
    if frames:
        raise ValueError(f"is {frames} frames short")


def from_log_posteriors(outputs: Iterable[Floats]) -> Iterator[Floats]:
    for output in outputs:
        floored: Floats = np.maximum(output, _LOG_FLOOR)
        yield np.exp(floored, out=floored)


def to_phones(pdf_posteriors: Floats, shares: Floats) -> Floats:
    """(frames, phones), rows summing to 1, from (frames, pdfs) on any scale and `shares` (pdfs, phones)."""
    ppg = pdf_posteriors @ shares
    ppg /= ppg.sum(axis=1, keepdims=True)
    return ppg
