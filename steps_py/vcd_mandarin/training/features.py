"""The network's input, and the stored frame that it is made from.

A stored frame is Kaldi's log power spectrum, the three pitch features of each Track, and the raw log pitch.
Filterbanks are taken only after augmentation, by a matrix that equals Kaldi's under FBANK_CONF.
"""

from enum import IntEnum

import numpy as np

from vcd_mandarin.arrays import Floats

SAMPLE_RATE = 16000
NYQUIST = SAMPLE_RATE / 2
FRAME_SECONDS = 0.01
NUM_BINS = 257
NUM_MELS = 40
NUM_PITCH = 3
LOW_HZ, HIGH_HZ = 40, 7600
SUBSAMPLING = 3
POWER_FLOOR = float(np.finfo(np.float32).eps)  # what Kaldi takes the log of in digital silence


class Track(IntEnum):
    """What the pitch tracker was given: a copy of the recording, or the recording itself."""

    NEAR = 0  # a little echo, and noise
    FAR = 1  # much echo, and noise
    HOARSE = 2
    CLEAN = 3

    @property
    def columns(self) -> slice:
        """Its place in a stored frame: voicing, normalised log pitch, and the slope of that."""
        return slice(NUM_BINS + self * NUM_PITCH, NUM_BINS + (self + 1) * NUM_PITCH)


SPECTRUM = slice(0, NUM_BINS)
PITCH_SLOPES = [track.columns.stop - 1 for track in Track]
RAW_LOG_PITCH = Track.CLEAN.columns.stop
FRAME_WIDTH = RAW_LOG_PITCH + 1

PITCH_CONF = f"--sample-frequency={SAMPLE_RATE}\n"
FBANK_CONF = (
    f"{PITCH_CONF}--num-mel-bins={NUM_MELS}\n--low-freq={LOW_HZ}\n--high-freq={HIGH_HZ}\n--dither=0\n"
)
CMVN_OPTS = "--norm-means=true --norm-vars=false\n"

BIN_HZ = np.linspace(0, NYQUIST, NUM_BINS)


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
