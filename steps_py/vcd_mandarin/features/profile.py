"""A recording's voice profile: the features of the `recommended` method.

Each frame of speech is described by its MFCCs and its voice measures. The profile holds their mean and
spread, and how each phone, family of phones, position in the text and edge of the speech departs from
that mean. The recording's gain and the silence around the speech are left out.
"""

import numpy as np

from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.features.recording import Parts, Recording
from vcd_mandarin.features.voice import MEASURES
from vcd_mandarin.phones import toneless

# The speech starts and ends with its first and last frame within this many dB of its loud ones.
_EDGE_DB = -20
_EDGE_SECONDS, _EDGES_A_SIDE = 0.15, 4


def extract(recording: Recording) -> dict[str, Block]:
    columns = recording.mfcc_names + MEASURES
    frames = np.hstack([recording.mfcc, recording.measures])[recording.is_speech].astype(np.float64)
    overall, timing = np.full((2, len(columns)), np.nan), np.full(1, np.nan)
    if len(frames):
        overall[:] = frames.mean(axis=0), frames.std(axis=0)
        timing[0] = np.log(len(frames) * recording.shift)
    contrast = frames - overall[0]
    overall[0, columns.index("mfcc_0")] = np.nan  # the microphone's gain

    blocks = {
        "timing": Block(("log_speech_seconds",), timing),
        "profile": Block(columns, overall, ("mean", "sd")),
        "posteriors": _mean_posteriors(recording),
    }
    for kind, parts in (recording.parts | {"edge": _edges(recording)}).items():
        blocks[f"profile_by_{kind}"] = Block(columns, parts.pool(contrast), parts.names)
    return blocks


def _edges(recording: Recording) -> Parts:
    """Short stretches from the start of the speech onwards, and from its end backwards."""
    time = np.flatnonzero(recording.is_speech) * recording.shift
    level = recording.measures[recording.is_speech, MEASURES.index("level")]
    loud = time[level > np.percentile(level, 95) + _EDGE_DB] if len(time) else np.zeros(1)
    steps = {"start": (time - loud[0]) // _EDGE_SECONDS, "end": (loud[-1] - time) // _EDGE_SECONDS}
    weights = {f"{side}_{step}": steps[side] == step for side in steps for step in range(_EDGES_A_SIDE)}
    return Parts(tuple(weights), np.stack(list(weights.values()), axis=1))


def _mean_posteriors(recording: Recording) -> Block:
    """How much of the speech sounds like each phone, whatever its tone. The root evens out their spreads."""
    units, unit_of_phone = np.unique([toneless(phone) for phone in recording.phones], return_inverse=True)
    frames = np.bincount(recording.ppg_frame[recording.is_speech], minlength=len(recording.ppg))
    shares = np.bincount(unit_of_phone, frames @ recording.ppg) / (frames.sum() or np.nan)
    return Block(tuple(units.tolist()), np.sqrt(np.maximum(shares, 0)))
