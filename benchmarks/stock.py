"""Stage 4 as plain scikit-learn and torch: the reference for the benchmark and the tests."""

import numpy as np
import torch
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC

from vcd_mandarin.protocol.network import draw_start


def stock_svm(task, settings):
    """The best inner accuracy and the test predictions, from GridSearchCV."""
    grid = {
        "C": list(settings.svm_c),
        "gamma": [gamma if gamma == "scale" else float(gamma) for gamma in settings.svm_gamma],
        "kernel": list(settings.svm_kernel),
    }
    search = GridSearchCV(SVC(), grid, cv=PredefinedSplit(task.inner_fold), error_score="raise")
    search.fit(task.train, task.labels)
    return search.best_score_, search.predict(task.test)


def stock_network(task, num_classes, settings):
    """The test logits of one torch model, from the same initial weights and batch order as stage 4's."""
    start = draw_start(task, num_classes, settings)
    layers = []
    for weight, bias in zip(start.weights, start.biases, strict=True):
        linear = torch.nn.Linear(*weight.shape)
        linear.load_state_dict({"weight": torch.from_numpy(weight.T), "bias": torch.from_numpy(bias[0])})
        layers += [linear, torch.nn.ReLU()]
    model = torch.nn.Sequential(*layers[:-1])

    x, labels = torch.from_numpy(task.train.astype(np.float32)), torch.from_numpy(task.labels)
    optimiser = torch.optim.Adam(model.parameters(), lr=settings.nn_learning_rate)
    for order in torch.from_numpy(start.order):
        for batch in order.split(settings.nn_batch_size):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(model(x[batch]), labels[batch]).backward()
            optimiser.step()
    with torch.no_grad():
        return model(torch.from_numpy(task.test.astype(np.float32))).numpy()
