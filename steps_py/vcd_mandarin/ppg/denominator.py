"""Pdf posteriors of a chain model, by forward-backward over its denominator graph.

The result is that of nnet3-chain-compute-post. Arcs that enter a state with the same pdf are summed as
one bundle, so that each pass is one sparse product per frame, and the rest is work per bundle.
"""

from typing import NamedTuple

import numba
import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.ppg.graph import Graph

# Kaldi's values: the chance of jumping to any state at each frame, and the limit on the network's output.
_LEAK = np.float32(0.1)
_OUTPUT_LIMIT = 30


class _Sparse(NamedTuple):
    """A sparse matrix with its rows ordered by length, which makes the loops over them predictable."""

    row: Ints
    bounds: Ints
    column: Ints
    value: Floats


def _sparse(row: Ints, column: Ints, value: Floats) -> _Sparse:
    lengths = np.bincount(row)
    rows = np.argsort(lengths, kind="stable")
    order = np.lexsort((column, row, lengths[row]))
    bounds = np.concatenate([[0], np.cumsum(lengths[rows])])
    return _Sparse(
        rows.astype(np.uint32), bounds.astype(np.uint32), column[order].astype(np.uint32), value[order]
    )


@numba.njit(cache=True, inline="always")
def _multiply(matrix: _Sparse, vector: Floats, product: Floats) -> None:
    for index in range(len(matrix.row)):
        total = np.float32(0)
        for entry in range(matrix.bounds[index], matrix.bounds[index + 1]):
            total += matrix.value[entry] * vector[matrix.column[entry]]
        product[matrix.row[index]] = total


@numba.njit(cache=True, fastmath=True)
def _forward(entering: _Sparse, state: Ints, pdf: Ints, initial: Floats, likelihood: Floats) -> Floats:
    """The forward probability of each bundle at each frame, on an arbitrary scale per frame."""
    arrived = np.empty((len(likelihood), len(state)), np.float32)
    alpha = initial.copy()
    for frame in range(len(likelihood)):
        now, emitted = arrived[frame], likelihood[frame]
        scale = np.float32(1) / alpha.sum()
        for index in range(len(alpha)):
            alpha[index] = alpha[index] * scale + _LEAK * initial[index]
        _multiply(entering, alpha, now)
        alpha[:] = 0
        for bundle in range(len(state)):
            now[bundle] *= emitted[pdf[bundle]]
            alpha[state[bundle]] += now[bundle]
    return arrived


@numba.njit(cache=True, fastmath=True)
def _backward(
    leaving: _Sparse, state: Ints, pdf: Ints, initial: Floats, likelihood: Floats, arrived: Floats
) -> Floats:
    occupancy = np.zeros_like(likelihood)
    beta = np.ones_like(initial)
    onward = np.empty(len(state), np.float32)
    for frame in range(len(likelihood) - 1, -1, -1):
        now, emitted, occupied = arrived[frame], likelihood[frame], occupancy[frame]
        total = np.float32(0)
        for index in range(len(beta)):
            total += beta[index] * initial[index]
        scale = np.float32(1) / total
        for bundle in range(len(state)):
            future = beta[state[bundle]] * scale + _LEAK
            occupied[pdf[bundle]] += now[bundle] * future
            onward[bundle] = emitted[pdf[bundle]] * future
        beta[:] = 0
        _multiply(leaving, onward, beta)
    return occupancy


class Denominator:
    def __init__(self, graph: Graph) -> None:
        num_pdfs = int(graph.label.max()) + 1
        bundles, bundle = np.unique(
            graph.target.astype(np.int64) * num_pdfs + graph.label, return_inverse=True
        )
        state, pdf = np.divmod(bundles, num_pdfs)
        self._bundles = (state.astype(np.uint32), pdf.astype(np.uint32), graph.occupancy)
        self._entering = _sparse(bundle, graph.source, graph.probability)
        self._leaving = _sparse(graph.source, bundle, graph.probability)

    def occupancy(self, output: Floats) -> Floats:
        """Pdf posteriors (frames, pdfs), on an arbitrary scale per frame, from the network's `output`."""
        likelihood = np.exp(output.clip(-_OUTPUT_LIMIT, _OUTPUT_LIMIT))
        arrived = _forward(self._entering, *self._bundles, likelihood)
        occupancy: Floats = _backward(self._leaving, *self._bundles, likelihood, arrived)
        return occupancy
