"""The paper's features: the mean MFCCs of each phone, and of the whole recording."""

import numpy as np

from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.features.recording import Recording


def extract(recording: Recording) -> dict[str, Block]:
    """An absent phone has count 0, and zeros for its means.

    With --pooling=posterior, frames are weighted by their posteriors. A phone that labels no frame is
    absent even then, or every patient would have every phone.
    """
    audible, phones, columns = recording.audible, recording.phones, recording.mfcc_names
    mfcc, phone_of_frame = recording.mfcc[audible], recording.phone_of_frame[audible]
    present = np.unique(phone_of_frame)
    if recording.settings.pooling == "posterior":
        weights = recording.ppg[:, present][recording.ppg_frame[audible]].astype(np.float64)
    else:
        weights = (phone_of_frame[:, None] == present).astype(np.float64)
    counts, means = np.zeros(len(phones)), np.zeros((len(phones), len(columns)))
    counts[present] = weights.sum(axis=0)
    means[present] = weights.T @ mfcc / np.maximum(counts[present, None], np.finfo(float).tiny)
    return {
        "pooled": Block(columns, means, phones),
        "counts": Block(phones, counts),
        "whole": Block(columns, mfcc.mean(axis=0, dtype=np.float64)),
    }
