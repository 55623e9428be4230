"""Many small networks trained at once, each as if it were alone.

One network is too small for torch: nearly all its time goes into Python and autograd. So the networks
of different folds are stacked along a first axis, and the gradients are written out as batched
matrix products into buffers that are allocated once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.protocol.task import Task

STACK_SIZE = 50


@dataclass(frozen=True)
class Start:
    """Everything random in training one network."""

    weights: list[Floats]  # (inputs, outputs) for each layer
    biases: list[Floats]  # (1, outputs)
    order: Ints  # (epochs, training rows)


def draw_start(task: Task, num_classes: int, settings: ProtocolSettings) -> Start:
    """Weights distributed as torch.nn.Linear's, and a new shuffle for every epoch, from `task.seed`."""
    random = np.random.default_rng(task.seed)
    layers = list(pairwise([task.train.shape[1], *settings.nn_hidden, num_classes]))

    def uniform(rows: int, inputs: int, outputs: int) -> Floats:
        return np.asarray((2 * random.random((rows, outputs), dtype=np.float32) - 1) * inputs**-0.5)

    return Start(
        weights=[uniform(inputs, inputs, outputs) for inputs, outputs in layers],
        biases=[uniform(1, inputs, outputs) for inputs, outputs in layers],
        order=random.permuted(np.tile(np.arange(len(task.train)), (settings.nn_epochs, 1)), axis=1),
    )


def train_and_score(tasks: Sequence[Task], num_classes: int, settings: ProtocolSettings) -> list[Floats]:
    """For each task, the logits (test rows, classes) of a network trained on it."""
    steps = np.array([-(-len(task.train) // settings.nn_batch_size) for task in tasks])
    logits: dict[int, Floats] = {}
    # Adam moves even without a gradient, so only networks with equally many steps can share a stack.
    for count in np.unique(steps):
        alike = np.flatnonzero(steps == count)
        for indices in np.array_split(alike, -(-len(alike) // STACK_SIZE)):
            stacked = [tasks[index] for index in indices]
            with torch.inference_mode():
                stack = _train(stacked, num_classes, settings)
                logits |= {index: stack.logits(n, tasks[index].test) for n, index in enumerate(indices)}
    return [logits[index] for index in range(len(tasks))]


def _train(tasks: Sequence[Task], num_classes: int, settings: ProtocolSettings) -> "_Stack":
    starts = [draw_start(task, num_classes, settings) for task in tasks]
    stack = _Stack(starts, settings.nn_learning_rate)
    x = torch.from_numpy(np.concatenate([task.train for task in tasks])).float()
    targets = torch.eye(num_classes)[np.concatenate([task.labels for task in tasks])]

    # A network with fewer rows fills its last batch with a row of its own, which gets no share of the loss.
    sizes = np.array([len(task.train) for task in tasks])
    order = np.zeros((settings.nn_epochs, len(tasks), sizes.max()), dtype=np.int32)
    for n, start in enumerate(starts):
        order[:, n, : sizes[n]] = start.order
    order += (np.cumsum(sizes) - sizes)[:, None]
    batch_size = settings.nn_batch_size
    is_real = torch.from_numpy(np.arange(sizes.max()) < sizes[:, None])
    shares = [real / real.sum(dim=1, keepdim=True) for real in torch.split(is_real, batch_size, dim=1)]

    for epoch in torch.from_numpy(order):
        for batch, share in zip(torch.split(epoch, batch_size, dim=1), shares, strict=True):
            rows, shape = batch.flatten(), (*batch.shape, -1)
            stack.step(x.index_select(0, rows).view(shape), targets.index_select(0, rows).view(shape), share)
    return stack


class _Stack:
    """Networks of one shape. Their parameters are views of one vector, so Adam is a single call."""

    def __init__(self, starts: Sequence[Start], learning_rate: float) -> None:
        parts = [np.stack(part) for part in zip(*(s.weights + s.biases for s in starts), strict=True)]
        self._parameters = torch.cat([torch.from_numpy(part).flatten() for part in parts])
        self._gradient, self._mean, self._square = (torch.zeros_like(self._parameters) for _ in range(3))
        self._steps, self._learning_rate = torch.zeros(()), learning_rate

        def views(vector: Tensor) -> tuple[list[Tensor], list[Tensor]]:
            pieces = vector.split_with_sizes([part.size for part in parts])
            shaped = [piece.view(part.shape) for piece, part in zip(pieces, parts, strict=True)]
            return shaped[: len(parts) // 2], shaped[len(parts) // 2 :]

        self._weights, self._biases = views(self._parameters)
        self._weight_gradients, self._bias_gradients = views(self._gradient)

    def step(self, x: Tensor, targets: Tensor, share: Tensor) -> None:
        """One Adam step on `x` (networks, rows, inputs); `share` (networks, rows) weighs each row's loss."""
        inputs = [x]
        for weight, bias in zip(self._weights[:-1], self._biases[:-1], strict=True):
            inputs.append(torch.baddbmm(bias, inputs[-1], weight).relu_())
        # With the classes first, softmax runs along the rows and can use SIMD.
        logits = torch.baddbmm(self._biases[-1].mT, self._weights[-1].mT, inputs[-1].mT)
        error = logits.softmax(dim=1).mT.sub_(targets).mul_(share.unsqueeze(2))

        for layer in reversed(range(len(inputs))):
            torch.bmm(inputs[layer].mT, error, out=self._weight_gradients[layer])
            torch.sum(error, dim=1, keepdim=True, out=self._bias_gradients[layer])
            if layer:
                error = torch.bmm(error, self._weights[layer].mT)
                torch.ops.aten.threshold_backward.grad_input(error, inputs[layer], 0, grad_input=error)

        # The kernel behind torch.optim.Adam(fused=True), whose own set-up takes over a second per job.
        self._steps += 1
        torch._fused_adam_(
            [self._parameters],
            [self._gradient],
            [self._mean],
            [self._square],
            [],
            [self._steps],
            lr=self._learning_rate,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            weight_decay=0.0,
            amsgrad=False,
            maximize=False,
        )

    def logits(self, network: int, rows: Floats) -> Floats:
        x = torch.from_numpy(rows).float()
        for layer, (weight, bias) in enumerate(zip(self._weights, self._biases, strict=True)):
            x = torch.addmm(bias[network], x.relu() if layer else x, weight[network])
        return x.numpy()
