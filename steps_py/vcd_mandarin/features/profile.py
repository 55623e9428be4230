"""A recording's voice profile: the features of the `recommended` method.

Each frame of speech is described by its MFCCs and its voice measures. The profile holds their mean and
spread, and how each phone, family of phones and position in the text departs from that mean. The
recording's gain and the silence around the speech are left out.
"""

import numpy as np

from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.features.recording import Recording
from vcd_mandarin.features.voice import MEASURES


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
    }
    for kind, parts in recording.parts.items():
        blocks[f"profile_by_{kind}"] = Block(columns, parts.pool(contrast), parts.names)
    return blocks
