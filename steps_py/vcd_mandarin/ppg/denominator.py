"""Pdf posteriors of a chain model, by forward-backward over its denominator graph.

The result is that of nnet3-chain-compute-post. Arcs that enter a state with the same pdf are summed as
one bundle, so that each pass is one sparse product per frame, and the rest is work per bundle.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numba
import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.ppg.graph import Graph

# Kaldi's values: the chance of jumping to any state at each frame, and the limit on the network's output.
_LEAK = np.float32(0.1)
_OUTPUT_LIMIT = 30
# Frames are finished once this many follow them. Through the leak, later ones change only the rounding.
_LOOK_AHEAD = 150
# Up to this many frames wait, so that a usual reading is done in one piece and a long one in little memory.
_WINDOW = 1100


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
def _forward(
    entering: _Sparse,
    state: Ints,
    pdf: Ints,
    initial: Floats,
    likelihood: Floats,
    alpha: Floats,
    arrived: Floats,
) -> None:
    """Advance `alpha`, and fill `arrived` with each bundle's forward probability, on any scale per frame."""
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
    def __init__(self, graph: Graph, num_pdfs: int) -> None:
        bundles, bundle = np.unique(
            graph.target.astype(np.int64) * num_pdfs + graph.label, return_inverse=True
        )
        state, pdf = np.divmod(bundles, num_pdfs)
        self._bundles = (state.astype(np.uint32), pdf.astype(np.uint32), graph.occupancy)
        self._entering = _sparse(bundle, graph.source, graph.probability)
        self._leaving = _sparse(graph.source, bundle, graph.probability)
        self._likelihood = np.empty((_WINDOW, num_pdfs), np.float32)
        self._arrived = np.empty((_WINDOW, len(bundles)), np.float32)

    def occupancy(self, outputs: Iterable[Floats]) -> Iterator[Floats]:
        """Pdf posteriors (frames, pdfs), on any scale per frame, from the network's output for a recording.

        Both come in pieces of any length.
        """
        alpha, waiting = self._bundles[2].copy(), 0
        for output in outputs:
            while len(output):
                if waiting == _WINDOW:
                    yield self._finish(waiting)[:-_LOOK_AHEAD]
                    for buffer in (self._likelihood, self._arrived):
                        buffer[:_LOOK_AHEAD] = buffer[-_LOOK_AHEAD:]
                    waiting = _LOOK_AHEAD
                piece, output = np.split(output, [_WINDOW - waiting])
                new = slice(waiting, waiting + len(piece))
                likelihood = self._likelihood[new]
                np.exp(piece.clip(-_OUTPUT_LIMIT, _OUTPUT_LIMIT, out=likelihood), out=likelihood)
                _forward(self._entering, *self._bundles, likelihood, alpha, self._arrived[new])
                waiting = new.stop
        yield self._finish(waiting)

    def _finish(self, frames: int) -> Floats:
        return np.asarray(
            _backward(self._leaving, *self._bundles, self._likelihood[:frames], self._arrived[:frames])
        )
