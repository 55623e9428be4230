"""The network's input, and the stored frame that it is made from.

A stored frame is Kaldi's log power spectrum, its three pitch features and the raw log pitch. Filterbanks
are taken only after augmentation, by a matrix that equals Kaldi's under FBANK_CONF.
"""

import numpy as np

from vcd_mandarin.arrays import Floats

SAMPLE_RATE = 16000
NUM_BINS = 257
NUM_MELS = 40
NUM_PITCH = 3
LOW_HZ, HIGH_HZ = 40, 7600
SUBSAMPLING = 3
POWER_FLOOR = float(np.finfo(np.float32).eps)  # what Kaldi takes the log of in digital silence

SPECTRUM = slice(0, NUM_BINS)
PITCH = slice(NUM_BINS, NUM_BINS + NUM_PITCH)  # voicing, normalised log pitch, its slope
RAW_LOG_PITCH = NUM_BINS + NUM_PITCH
FRAME_WIDTH = RAW_LOG_PITCH + 1

PITCH_CONF = f"--sample-frequency={SAMPLE_RATE}\n"
FBANK_CONF = (
    f"{PITCH_CONF}--num-mel-bins={NUM_MELS}\n--low-freq={LOW_HZ}\n--high-freq={HIGH_HZ}\n--dither=0\n"
)
CMVN_OPTS = "--norm-means=true --norm-vars=false\n"

BIN_HZ = np.linspace(0, SAMPLE_RATE / 2, NUM_BINS)


def _mel_matrix() -> Floats:
    """Triangles of equal width on the mel scale, as (bins, mels)."""
    mel_of_bin = np.log1p(BIN_HZ / 700)
    edges, width = np.linspace(np.log1p(LOW_HZ / 700), np.log1p(HIGH_HZ / 700), NUM_MELS + 2, retstep=True)
    weights: Floats = np.maximum(0, 1 - np.abs(mel_of_bin[:, None] - edges[1:-1]) / width).astype(np.float32)
    return weights


MEL = _mel_matrix()
MEL_HZ = BIN_HZ @ MEL / MEL.sum(axis=0)


def mel_power(log_spectrum: Floats) -> Floats:
    """(frames, bins) to (frames, mels)."""
    power: Floats = np.exp(log_spectrum) @ MEL
    return power


def floored_log(power: Floats) -> Floats:
    logs: Floats = np.log(np.maximum(power, POWER_FLOOR))
    return logs
