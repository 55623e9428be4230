"""The training loop. Its whole state is one dictionary, so an interrupted run continues exactly."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader

from vcd_mandarin.training.batches import Batches
from vcd_mandarin.training.loss import training_loss
from vcd_mandarin.training.network import Network
from vcd_mandarin.training.warm_start import load_nnet3_text

LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.1
WARM_UP = 50  # updates
AVERAGED_SHARE = 0.03  # of the run; the shipped weights are a moving average over about this much


class Trainer:
    def __init__(self, updates: int, device: torch.device) -> None:
        torch.manual_seed(0)
        self.updates, self.done, self.device = updates, 0, device
        self.network = Network().to(device)
        decay = 1 - 1 / max(AVERAGED_SHARE * updates, 1)
        moving_average = get_ema_multi_avg_fn(decay)  # type: ignore[no-untyped-call]
        self.average = AveragedModel(self.network, multi_avg_fn=moving_average, use_buffers=True)
        named = dict(self.network.named_parameters())
        hidden = [name for name, weight in named.items() if weight.ndim == 2 and name != "output.weight"]
        matrices = [named.pop(name) for name in hidden]
        self.optimizers: list[torch.optim.Optimizer] = [
            torch.optim.Muon(matrices, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(named.values(), weight_decay=0.0),
        ]

    def start_from(self, nnet3_text: str, batches: Batches) -> None:
        load_nnet3_text(self.network, nnet3_text, batches[0][0].to(self.device))

    def train(self, batches: Batches, workers: int) -> Iterator[float]:
        """Do the remaining updates, yielding each one's cross-entropy."""
        remaining = range(self.done, self.updates)
        for features, labels in DataLoader(batches, batch_size=None, sampler=remaining, num_workers=workers):
            yield self._update(features, labels)

    def state(self) -> dict[str, Any]:
        return {
            "updates": self.updates,
            "done": self.done,
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.done = state["done"]
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        for optimizer, saved in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)

    def _update(self, features: Tensor, labels: Tensor) -> float:
        torch.manual_seed(self.done)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=_has_bfloat16(self.device)):
            log_posteriors = self.network(features.to(self.device))
        loss, cross_entropy = training_loss(log_posteriors, labels)
        torch.autograd.backward(loss)
        rate = LEARNING_RATE * min((self.done + 1) / WARM_UP, 1, 2 * (1 - self.done / self.updates))
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
            optimizer.zero_grad()
        self.average.update_parameters(self.network)
        self.done += 1
        return float(cross_entropy)


def averaged_network(state: dict[str, Any]) -> Network:
    """The network to ship, from a Trainer's state."""
    network = Network()
    weights = {k.removeprefix("module."): v for k, v in state["average"].items() if k.startswith("module.")}
    network.load_state_dict(weights)
    return network.eval()


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in it; emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
