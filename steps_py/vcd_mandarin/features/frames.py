"""Frames: their pairing with those of the posteriorgram, their silence and their spectra."""

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints

_TICKS_PER_SECOND = 48_000 * 147  # a whole number of ticks per sample at every usual rate


def ppg_frame_of(num_frames: int, shift: float, num_ppg_frames: int, ppg_shift: float) -> Ints:
    """The PPG frame of each feature frame: floor(t * shift / ppg_shift), clamped to the last one.

    Shifts are in seconds. The division is in integers, since 0.09 / 0.03 is below 3 in floats.
    """
    step, ppg_step = round(shift * _TICKS_PER_SECOND), round(ppg_shift * _TICKS_PER_SECOND)
    return np.minimum(np.arange(num_frames) * step // ppg_step, num_ppg_frames - 1)


def digital_silence(mfcc: Floats) -> Bools:
    """The frames of `mfcc` (frames, coefficients) whose samples were all equal.

    Kaldi floors every band of such a frame at log(float epsilon), about -15.9, so one coefficient
    is at least that low (C0 is -101 with 40 bands) and the rest are zero, whatever the settings.
    """
    return np.asarray((mfcc.min(axis=1) < -15) & ((np.abs(mfcc) > 0.01).sum(axis=1) == 1))


def power_spectra(frames: Floats) -> Floats:
    """(frames, bins) from (frames, samples) on the 16-bit scale, with a Hann window. No bin is 0."""
    centred = frames - frames.mean(axis=1, keepdims=True, dtype=np.float32)
    spectra = np.fft.rfft(centred * np.hanning(frames.shape[1]).astype(np.float32))
    return np.asarray(spectra.real**2 + spectra.imag**2 + 1e-3)
