"""From the network's output to a posteriorgram."""

import numpy as np

from vcd_mandarin.arrays import Floats

# Smaller posteriors would lead to subnormal numbers, which many processors multiply slowly.
_LOG_FLOOR = -60


def from_log_posteriors(output: Floats) -> Floats:
    floored: Floats = np.maximum(output, _LOG_FLOOR)
    return np.exp(floored, out=floored)


def to_phones(pdf_posteriors: Floats, shares: Floats) -> Floats:
    """(frames, phones), rows summing to 1, from (frames, pdfs) on any scale and `shares` (pdfs, phones)."""
    ppg = pdf_posteriors @ shares
    ppg /= ppg.sum(axis=1, keepdims=True)
    return ppg
