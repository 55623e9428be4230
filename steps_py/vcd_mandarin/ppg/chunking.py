"""The chunks in which a network sees a recording."""

import math
from dataclasses import dataclass

from vcd_mandarin.ppg.network import Network

_KALDI_CHUNK = 50
# As in the decoding commands of Kaldi's LSTM recipes.
_RECURRENT_CHUNK = 150
_RECURRENT_CONTEXT = 50


@dataclass(frozen=True)
class Chunking:
    """Lengths are in input frames."""

    frames: int
    left_context: int
    right_context: int
    subsampling: int
    joined: bool  # neighbouring chunks can share their context without changing the result

    def output_frames(self, input_frames: int) -> int:
        # Kaldi rounds the subsampled length up.
        return -(-input_frames // self.subsampling)


def choose_chunking(network: Network, subsampling: int) -> Chunking:
    step = math.lcm(subsampling, network.modulus)
    wanted = _RECURRENT_CHUNK if network.looks_back or network.looks_ahead else _KALDI_CHUNK
    return Chunking(
        frames=math.ceil(wanted / step) * step,
        left_context=network.left_context + _RECURRENT_CONTEXT * network.looks_back,
        right_context=network.right_context + _RECURRENT_CONTEXT * network.looks_ahead,
        subsampling=subsampling,
        joined=network.has_fixed_context,
    )
