"""The long-term average spectrum, for the report's figures. No method sees it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vcd_mandarin.arrays import Floats
from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.manifest import SPEECH
from vcd_mandarin.features.frames import power_spectra
from vcd_mandarin.features.recording import Recording
from vcd_mandarin.features.voice import RATE

_WIDTH = 400  # Kaldi's default frame, of 25 ms
_BINS_PER_BAND = 5
_NUM_BANDS = _WIDTH // 2 // _BINS_PER_BAND
# Each band is 200 Hz wide, and named for its centre in Hz.
BANDS = tuple(str(round((band + 0.5) * RATE / 2 / _NUM_BANDS)) for band in range(_NUM_BANDS))


def extract(recording: Recording) -> dict[str, Block]:
    """Each band's share of the energy, in dB: over all the voice, and within each phone of speech."""
    starts = np.rint(np.flatnonzero(recording.is_speech) * recording.shift * RATE).astype(int)
    padded = np.pad(recording.samples.astype(np.float32), (0, _WIDTH))
    frames = sliding_window_view(padded, _WIDTH)[np.minimum(starts, len(recording.samples))]
    power = power_spectra(frames)[:, :-1].reshape(-1, _NUM_BANDS, _BINS_PER_BAND).sum(axis=2)
    whole = power.mean(axis=0, dtype=np.float64) if len(power) else np.full(_NUM_BANDS, np.nan)
    blocks = {f"spectrum_{recording.task}": Block(BANDS, _shares_in_db(whole))}
    if recording.task == SPEECH:
        phones = recording.parts["phone"]
        blocks["spectrum_by_phone"] = Block(BANDS, _shares_in_db(phones.pool(power)), phones.names)
    return blocks


def _shares_in_db(power: Floats) -> Floats:
    return np.asarray(10 * np.log10(power / power.sum(axis=-1, keepdims=True)))
