"""Weighted graphs: a chain model's denominator graph, and its phone language model."""

from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats, Ints

_STEPS = 100


@dataclass(frozen=True)
class Graph:
    """One entry per arc, except for `occupancy`, which has one per state."""

    source: Ints
    target: Ints
    label: Ints  # counted from 0: a pdf, or a phone id - 1
    probability: Floats
    occupancy: Floats

    def label_frequencies(self, num_labels: int) -> Floats:
        taken = self.occupancy[self.source] * self.probability
        return np.bincount(self.label, taken, num_labels).astype(float)

    def fits(self, num_labels: int) -> bool:
        """Whether every arc is whole, and refers to states and labels that exist."""
        states = len(self.occupancy)
        return all(
            values.shape == self.probability.shape and values.min() >= 0 and values.max() < limit
            for values, limit in ((self.source, states), (self.target, states), (self.label, num_labels))
        )


def parse_graph(text: str) -> Graph:
    """Read the one-entry text archive that fstcopy prints.

    `occupancy` is the mean distribution over a walk's first 100 states, as Kaldi defines a chain model's
    initial probabilities.
    """
    # Arcs are "source target input output [cost]", final states "state [cost]". The start state comes first.
    lines = [fields for line in text.splitlines()[1:] if (fields := line.split())]
    arcs = np.array([[*fields, "0"][:5] for fields in lines if len(fields) > 2], dtype=float)
    finals = np.array([[*fields, "0"][:2] for fields in lines if len(fields) <= 2], dtype=float).reshape(
        -1, 2
    )
    source, target, label = arcs[:, :3].astype(np.int32).T
    probability = np.exp(-arcs[:, 4])
    num_states = int(max(source.max(), target.max())) + 1

    leaving = np.bincount(source, probability, num_states)
    leaving += np.bincount(finals[:, 0].astype(int), np.exp(-finals[:, 1]), num_states)
    step = probability / leaving[source]
    current, occupancy = np.zeros(num_states), np.zeros(num_states)
    current[int(lines[0][0])] = 1
    for _ in range(_STEPS):
        occupancy += current / _STEPS
        current = np.bincount(target, current[source] * step, num_states).astype(float)
        current /= current.sum()
    return Graph(source, target, label - 1, probability.astype(np.float32), occupancy.astype(np.float32))
