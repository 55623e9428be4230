"""Praat's measures as feature blocks. Praat is slow to start, so it is loaded only when they are wanted."""

import numpy as np

from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.features.recording import Recording

COLUMNS = ("f0_hz", "jitter_local", "shimmer_local", "hnr_db", "cpps_db", "f0_sd_hz", "syllables_per_s")


def extract_vowel(recording: Recording) -> dict[str, Block]:
    from vcd_mandarin.features.praat import measure_vowel

    return {"praat_vowel": _block(COLUMNS[:-1], measure_vowel(recording.samples))}


def extract_speech(recording: Recording) -> dict[str, Block]:
    if not recording.settings.measures:
        return {}
    from vcd_mandarin.features.praat import measure_speech

    is_reading = recording.checks["is_reading"]  # empty without a script
    measures = measure_speech(recording.samples, count_syllables=not is_reading)
    if is_reading == "yes" and len(frames := np.flatnonzero(recording.position_of_frame >= 0)):
        syllables = np.unique(recording.position_of_frame[frames])
        measures["syllables_per_s"] = len(syllables) / ((np.ptp(frames) + 1) * recording.shift)
    return {"praat_speech": _block(COLUMNS, measures)}


def _block(columns: tuple[str, ...], measures: dict[str, float]) -> Block:
    return Block(columns, np.array([measures.get(column, np.nan) for column in columns]))
