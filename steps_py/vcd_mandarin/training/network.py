"""The network: convolutions over time and frequency, then residual time-delay layers at 30 ms.

Every layer has a twin in nnet3; `export` writes them out. Weights are kept as matrices in nnet3's order.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vcd_mandarin.training.features import NUM_MELS, NUM_PITCH, SUBSAMPLING
from vcd_mandarin.training.units import BASE_OF_UNIT, BASES, TONE_OF_UNIT

WIDTH = 256
PITCH_WIDTH = 64
DILATIONS = (1, 1, 2, 2, 3, 3)
DROPOUT = 0.1


class Dense(nn.Module):
    """Frames at `offsets`, side by side, through a matrix, batch normalisation and ReLU."""

    def __init__(self, inputs: int, outputs: int, offsets: tuple[int, ...] = (0,), stride: int = 1) -> None:
        super().__init__()
        self.offsets, self.stride = offsets, stride
        self.linear = nn.Linear(inputs * len(offsets), outputs, bias=False)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        """(batch, time, inputs) to (batch, time / stride, outputs)."""
        if reach := max(self.offsets):
            length, padded = x.shape[1], functional.pad(x, (0, 0, reach, reach))
            x = torch.cat([padded.narrow(1, reach + at, length)[:, :: self.stride] for at in self.offsets], 2)
        return functional.relu(self.norm(self.linear(x.flatten(0, 1)))).view(*x.shape[:2], -1)


class Convolution(nn.Module):
    """Sharing weights across frequency is what carries a few training voices over to new ones."""

    def __init__(self, inputs: int, outputs: int, size: int, stride: tuple[int, int]) -> None:
        super().__init__()
        self.inputs, self.size, self.stride = inputs, size, stride
        self.linear = nn.Linear(size * size * inputs, outputs, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        """On (batch, channels, time, frequency)."""
        kernel = self.linear.weight.view(-1, self.size, self.size, self.inputs).permute(0, 3, 1, 2)
        return functional.relu(self.norm(functional.conv2d(x, kernel, None, self.stride, self.size // 2)))


class Block(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.context = Dense(WIDTH, WIDTH, (-dilation, 0, dilation))
        self.mix = nn.Linear(WIDTH, WIDTH, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.mix(_drop_channels(self.context(x), self.training))
        return x + change


class Network(nn.Module):
    factors: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            Convolution(1, 32, 5, (SUBSAMPLING, 2)),
            Convolution(32, 32, 3, (1, 1)),
            Convolution(32, 64, 3, (1, 2)),
            Convolution(64, 64, 3, (1, 1)),
        )
        # Added to its own input, and faintly at first, so that it does not upset a network that lacked it.
        last = Convolution(64, 64, 3, (1, 1))
        nn.init.constant_(last.norm.weight, 0.05)
        self.refinement = nn.Sequential(Convolution(64, 64, 3, (1, 1)), last)
        self.pitch = Dense(NUM_PITCH, PITCH_WIDTH, (-6, -4, -2, -1, 0, 1, 2, 4, 6), SUBSAMPLING)
        self.merge = Dense(64 * NUM_MELS // 4 + PITCH_WIDTH, WIDTH)
        self.blocks = nn.Sequential(*map(Block, DILATIONS))
        self.head = Dense(WIDTH, WIDTH)
        # A unit's score is its toneless unit's plus its tone's, so a rare toned final borrows from the rest.
        factors = np.hstack([np.eye(len(BASES))[BASE_OF_UNIT], np.eye(6)[TONE_OF_UNIT]])
        self.register_buffer("factors", torch.tensor(factors, dtype=torch.float32))
        self.output = nn.Linear(WIDTH, factors.shape[1])

    def layers(self) -> dict[str, Convolution | Dense | Block]:
        """Every hidden layer, by its name in the exported network."""
        stacks = {"conv": self.convolutions, "refinement": self.refinement, "block": self.blocks}
        stacked = {
            f"{name}{number}": layer
            for name, stack in stacks.items()
            for number, layer in enumerate(stack, 1)
            if isinstance(layer, Convolution | Block)
        }
        return {**stacked, "pitch": self.pitch, "merge": self.merge, "head": self.head}

    def forward(self, features: Tensor) -> Tensor:
        """(batch, frames, mels + pitch) to log posteriors (batch, frames / SUBSAMPLING, units)."""
        image = features[:, :, :NUM_MELS, None].contiguous().permute(0, 3, 1, 2)
        image = self.convolutions(image)
        spectral = (image + self.refinement(image)).permute(0, 2, 3, 1).flatten(2)
        x = self.merge(torch.cat([spectral, self.pitch(features[:, :, NUM_MELS:])], 2))
        x = _drop_channels(self.head(self.blocks(x)), self.training)
        with torch.autocast(x.device.type, enabled=False):
            return functional.log_softmax(self.output(x.float()) @ self.factors.T, dim=2)


def _drop_channels(x: Tensor, training: bool) -> Tensor:
    """Dropout with one mask for all of a sequence's frames, which is far cheaper to draw on a CPU."""
    return x * functional.dropout(torch.ones_like(x[:, :1]), DROPOUT) if training else x
