"""Starting from a model that `export` wrote, instead of from random weights."""

import re
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from vcd_mandarin.errors import UserError
from vcd_mandarin.training.network import Block, Convolution, Dense, Network

# Batch normalisation hides a matrix's scale. This is about where training holds it.
WEIGHT_RMS = 0.05

_COMPONENT = re.compile(
    r"<ComponentName> (\S+) (?:(?!<ComponentName>).)*?<LinearParams>\s*\[(.*?)\]\s*<BiasParams>\s*\[(.*?)\]",
    re.DOTALL,
)


@torch.no_grad()
def load_nnet3_text(network: Network, text: str, features: Tensor) -> None:
    """Give `network` the weights of an exported one. A refinement that it lacks is left as it is.

    The export has batch normalisation folded in; the statistics of the batch `features` unfold it.
    """
    saved = {name: (_numbers(weight), _numbers(bias)) for name, weight, bias in _COMPONENT.findall(text)}

    def parameters(name: str, shape: tuple[int, ...]) -> tuple[Tensor, Tensor]:
        if name not in saved or saved[name][0].numel() != np.prod(shape):
            raise UserError(f"the model to start from has no layer {name}; name one that train_am.sh made")
        return saved[name][0].view(shape), saved[name][1]

    hooks = []
    for name, layer in network.layers().items():
        if isinstance(layer, Block):
            layer.mix.weight.copy_(parameters(f"{name}.mix", layer.mix.weight.shape)[0])
        folded: Dense | Convolution = layer.context if isinstance(layer, Block) else layer
        component = f"{name}.conv" if isinstance(folded, Convolution) else f"{name}.affine"
        if name.startswith("refinement") and component not in saved:
            continue
        weight, bias = parameters(component, folded.linear.weight.shape)
        scale = weight.square().mean(dim=1).sqrt().clamp(min=1e-8) / WEIGHT_RMS
        folded.linear.weight.copy_(weight / scale[:, None])
        hooks.append(folded.norm.register_forward_pre_hook(partial(_unfold, scale, bias)))
    weight, bias = parameters("units", (len(network.factors), network.output.in_features))
    unfactor = torch.linalg.pinv(network.factors, rtol=1e-4)
    network.output.weight.copy_(unfactor @ weight)
    network.output.bias.copy_(unfactor @ bias)
    network.eval()(features)
    network.train()
    for hook in hooks:
        hook.remove()


def _unfold(scale: Tensor, bias: Tensor, norm: nn.BatchNorm1d, inputs: tuple[Tensor]) -> None:
    """Make `norm` hold its input's statistics, and compute scale * input + bias."""
    norm.running_var, norm.running_mean = torch.var_mean(inputs[0].transpose(0, 1).flatten(1), dim=1)
    norm.weight.copy_(scale * torch.sqrt(norm.running_var + norm.eps))
    norm.bias.copy_(bias + scale * norm.running_mean)


def _numbers(text: str) -> Tensor:
    return torch.from_numpy(np.array(text.split(), np.float32))
