"""A pretrained encoder's view of the speech, for `recommended_with_encoder`.

As in the profile, the recording's gain and the silence around the speech are left out.
"""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.manifest import SPEECH
from vcd_mandarin.features.recording import Recording
from vcd_mandarin.features.voice import RATE

if TYPE_CHECKING:
    from vcd_mandarin.encoder.network import Network

_MARGIN_SECONDS, _WINDOW_SECONDS = 0.1, 30


def extract(recording: Recording) -> dict[str, Block]:
    if recording.encoder is None:
        return {}
    network, digest = _load(str(recording.encoder))
    states = _states_of_speech(network, recording)
    _, layers, units = states.shape
    columns = tuple(f"layer{layer + 1}_{unit}" for layer in range(layers) for unit in range(units))
    frames = states.reshape(-1, len(columns))
    overall = np.full((2, len(columns)), np.nan)
    if len(frames):
        overall[:] = frames.mean(axis=0, dtype=np.float64), frames.std(axis=0, dtype=np.float64)
    blocks = {f"encoder_{recording.task}": Block(columns, overall, ("mean", "sd"), weights=digest)}
    if recording.task == SPEECH:
        families = recording.parts["family"]
        departures = families.pool(frames) - overall[0]
        blocks["encoder_by_family"] = Block(columns, departures, families.names, weights=digest)
    return blocks


@cache
def _load(folder: str) -> tuple["Network", str]:
    from vcd_mandarin.encoder.network import Network

    network = Network(folder)
    return network, network.digest()


def _states_of_speech(network: "Network", recording: Recording) -> Floats:
    """(frames of speech, layers, units)."""
    margin = round(_MARGIN_SECONDS * RATE)
    centres = ((np.flatnonzero(recording.is_speech) + 1) * recording.shift * RATE).astype(int)
    if not len(centres):
        return network.run(np.zeros(margin, np.float32))[:0]
    samples = recording.samples.astype(np.float32)
    samples = np.pad(samples - samples.mean(), margin)[centres[0] : centres[-1] + 2 * margin]
    samples /= max(samples.std(), 1e-3)
    windows = np.array_split(samples, -(-len(samples) // (_WINDOW_SECONDS * RATE)))
    states = np.concatenate([network.run(window) for window in windows])
    return np.asarray(states[(centres - centres[0] + margin) * len(states) // len(samples)])
