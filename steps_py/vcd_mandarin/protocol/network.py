"""The protocol's small network, trained as torch would train it.

It is too small for torch, where nearly all its time goes into Python and autograd. Here the gradients are
written out as BLAS products, in one compiled loop whose arrays stay in the processor's cache.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numba import njit

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.protocol.task import Task

# torch.optim.Adam's defaults.
BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8
# The mean gradient of a unit that has stopped firing decays into subnormal numbers, which are slow.
NEGLIGIBLE = 1e-25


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


def train_and_score(task: Task, num_classes: int, settings: ProtocolSettings) -> Floats:
    """The logits (test rows, classes) of a network trained on `task`."""
    start = draw_start(task, num_classes, settings)
    widths = np.array([task.train.shape[1], *settings.nn_hidden, num_classes])
    parameters = np.concatenate(
        [part for layer in zip(start.weights, start.biases, strict=True) for part in layer], None
    )
    train, test = (np.ascontiguousarray(rows, np.float32) for rows in (task.train, task.test))
    _train(
        parameters, widths, train, task.labels, start.order, settings.nn_batch_size, settings.nn_learning_rate
    )
    layers = _layers(parameters, widths)
    for layer in layers[:-1]:
        test = np.maximum(test @ layer[:-1] + layer[-1], 0)
    return np.asarray(test @ layers[-1][:-1] + layers[-1][-1])


@njit(cache=True)
def _layers(vector: Floats, widths: Ints) -> list[Floats]:
    """A view (inputs + 1, outputs) of `vector` for each layer: its weights, then its bias."""
    layers, end = [], 0
    for inputs, outputs in zip(widths[:-1], widths[1:]):  # noqa: B905, RUF007 - numba has neither
        start, end = end, end + (inputs + 1) * outputs
        layers.append(vector[start:end].reshape(inputs + 1, outputs))
    return layers


@njit(cache=True, error_model="numpy")
def _train(
    parameters: Floats,
    widths: Ints,
    x: Floats,
    labels: Ints,
    order: Ints,
    batch_size: int,
    learning_rate: float,
) -> None:
    """Change `parameters` by an Adam step on the cross-entropy of each batch of `order` (epochs, rows)."""
    gradient, mean, square = np.zeros_like(parameters), np.zeros_like(parameters), np.zeros_like(parameters)
    layers, gradients = _layers(parameters, widths), _layers(gradient, widths)
    values = [np.empty((min(batch_size, len(x)), width), np.float32) for width in widths]
    errors = [np.empty_like(value) for value in values]
    step = 0
    for epoch in order:
        for first in range(0, len(epoch), batch_size):
            rows = epoch[first : first + batch_size]
            size, inputs = len(rows), values[0]
            for row in range(size):
                for column in range(x.shape[1]):
                    inputs[row, column] = x[rows[row], column]
            for depth, layer in enumerate(layers):
                floor = np.float32(0 if depth + 1 < len(layers) else -np.inf)
                _forward(values[depth][:size], layer, floor, values[depth + 1][:size])
            _loss_gradient(values[-1][:size], labels[rows], errors[-1])
            for depth in range(len(layers) - 1, -1, -1):
                _layer_gradient(values[depth][:size], errors[depth + 1][:size], gradients[depth])
                if depth:
                    _backward(errors[depth + 1][:size], layers[depth], values[depth], errors[depth][:size])
            step += 1
            _adam(parameters, gradient, mean, square, step, learning_rate)


@njit()
def _forward(inputs: Floats, layer: Floats, floor: np.float32, out: Floats) -> None:
    np.dot(inputs, layer[:-1], out)
    bias = layer[-1]
    for row in range(len(out)):
        for unit in range(out.shape[1]):
            total = out[row, unit] + bias[unit]
            out[row, unit] = total if total > floor else floor


@njit(error_model="numpy")
def _loss_gradient(logits: Floats, labels: Ints, out: Floats) -> None:
    for row in range(len(logits)):
        highest, total = logits[row].max(), np.float32(0)
        for label in range(logits.shape[1]):
            out[row, label] = np.exp(logits[row, label] - highest)
            total += out[row, label]
        for label in range(logits.shape[1]):
            out[row, label] = (out[row, label] / total - np.float32(label == labels[row])) / np.float32(
                len(logits)
            )


@njit()
def _layer_gradient(inputs: Floats, errors: Floats, out: Floats) -> None:
    np.dot(inputs.T, errors, out[:-1])
    bias = out[-1]
    bias[:] = 0
    for row in range(len(errors)):
        for unit in range(len(bias)):
            bias[unit] += errors[row, unit]


@njit()
def _backward(errors: Floats, layer: Floats, inputs: Floats, out: Floats) -> None:
    np.dot(errors, layer[:-1].T, out)
    for row in range(len(out)):
        for unit in range(out.shape[1]):
            out[row, unit] *= np.float32(inputs[row, unit] > 0)


@njit(error_model="numpy", fastmath={"contract"})
def _adam(parameters: Floats, gradient: Floats, mean: Floats, square: Floats, step: int, rate: float) -> None:
    single = np.float32
    correction = np.sqrt(1 - BETA_2**step)
    length, epsilon = single(rate * correction / (1 - BETA_1**step)), single(EPSILON * correction)
    for index in range(len(parameters)):
        slope = gradient[index]
        average = mean[index] + single(1 - BETA_1) * (slope - mean[index])
        mean[index] = average = average if abs(average) > single(NEGLIGIBLE) else single(0)
        square[index] = power = single(BETA_2) * square[index] + single(1 - BETA_2) * slope * slope
        parameters[index] -= length * average / (np.sqrt(power) + epsilon)
