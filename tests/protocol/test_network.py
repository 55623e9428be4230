from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks.stock import stock_network
from tests.protocol.made_up import DEFAULTS, make_task, overlapping_classes
from vcd_mandarin.protocol.network import draw_start, train_and_score


def tasks_of(sizes, num_classes):
    random, tasks = np.random.default_rng(0), []
    for seed, size in enumerate(sizes):
        labels = random.integers(num_classes, size=size + 20)
        tasks.append(make_task(overlapping_classes(random, labels), labels, size, seed))
    return tasks


@pytest.mark.parametrize(
    ("num_classes", "settings"),
    [
        (3, DEFAULTS),
        (2, replace(DEFAULTS, nn_hidden=(), nn_epochs=5, nn_learning_rate=0.01)),
        (6, replace(DEFAULTS, nn_hidden=(16, 8, 5), nn_epochs=5, nn_batch_size=7)),
    ],
)
def test_the_network_gives_torchs_logits_whatever_its_last_batch(num_classes, settings):
    for task in tasks_of([64, 65, 33, 5, 96, 50, 32], num_classes):
        logits = train_and_score(task, num_classes, settings)
        assert logits == pytest.approx(stock_network(task, num_classes, settings), abs=1e-3)


def test_the_default_network_is_the_papers():
    (task,) = tasks_of([70], 3)
    start = draw_start(task, 3, DEFAULTS)
    assert [weight.shape for weight in start.weights] == [(40, 128), (128, 32), (32, 3)]
    assert (np.sort(start.order) == np.arange(70)).all()
    assert len({epoch.tobytes() for epoch in start.order}) == 50


def test_initial_weights_are_distributed_as_torchs():
    torch.manual_seed(0)
    quantiles = np.linspace(0, 1, 11)
    ours = draw_start(tasks_of([10], 3)[0], 3, DEFAULTS).weights[0]
    torchs = torch.nn.Linear(40, 128).weight.detach().numpy()
    assert np.quantile(ours, quantiles) == pytest.approx(np.quantile(torchs, quantiles), abs=0.01)
