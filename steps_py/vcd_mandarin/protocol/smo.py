"""Two-class SVMs by sequential minimal optimisation (Fan, Chen and Lin, JMLR 6, 2005).

libsvm stops short of the optimum, and with a narrow RBF kernel that decides many predictions.
So this solver takes libsvm's path: the same start, pair selection, tolerance and float32 kernel.
It is faster because the kernel is computed once, and every loop over rows is branch-free SIMD.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from vcd_mandarin.arrays import Floats, Ints

TOLERANCE = 1e-3
MIN_CURVATURE = 1e-12
FAR = 1e300
LANES = 16  # Rows are padded to a multiple of this, so that SIMD loops leave no remainder.

Kernel = NDArray[np.float32]


@njit(cache=True, error_model="numpy")
def smo_decisions(
    kernel: Kernel, rows: Ints, signs: Floats, held_out: Ints, costs: Floats, max_steps: int
) -> Floats:
    """Train on `rows` of `kernel` with classes `signs` (+1 or -1), once for each of `costs`.

    Returns decision values (costs, held_out). They are nan from the first cost that did not converge.
    """
    own = _submatrix(kernel, rows, rows)
    across = _submatrix(kernel, rows, held_out)
    decisions = np.full((len(costs), len(held_out)), np.nan)
    for c in range(len(costs)):
        weight, bias = _solve(own, signs, costs[c], max_steps)
        if np.isnan(bias):
            break
        total = np.zeros(across.shape[1])
        for a in range(len(rows)):
            for h in range(len(total)):
                total[h] += weight[a] * across[a, h]
        for h in range(len(held_out)):
            decisions[c, h] = total[h] + bias
    return decisions


@njit()
def _submatrix(kernel: Kernel, rows: Ints, columns: Ints) -> Kernel:
    part = np.zeros((len(rows), -(-len(columns) // LANES) * LANES), dtype=np.float32)
    for a in range(len(rows)):
        row = np.uint64(rows[a])  # An unsigned index needs no test for wrapping around.
        for b in range(len(columns)):
            part[a, b] = kernel[row, np.uint64(columns[b])]
    return part


@njit(error_model="numpy")
def _solve(kernel: Kernel, signs: Floats, cost: float, max_steps: int) -> tuple[Floats, float]:
    """The signed dual weights and the bias, which is nan if `max_steps` were too few."""
    n = kernel.shape[1]
    weight, lower, upper = np.zeros(n), np.zeros(n), np.zeros(n)
    residual, diagonal, ranks = np.zeros(n), np.zeros(n), np.zeros(n, dtype=np.int64)
    for t in range(len(signs)):
        lower[t], upper[t] = min(signs[t] * cost, 0.0), max(signs[t] * cost, 0.0)
        residual[t], diagonal[t] = signs[t], kernel[t, t]

    i = j = np.uint64(0)
    change_i = change_j = 0.0
    for _ in range(max_steps):
        top, bottom = _rank(-FAR), _rank(FAR)
        for t in range(n):
            residual[t] -= kernel[i, t] * change_i + kernel[j, t] * change_j
            rank = _rank(residual[t])
            ranks[t] = rank if weight[t] < upper[t] else _rank(-FAR)
            top = max(top, ranks[t])
            bottom = min(bottom, rank if weight[t] > lower[t] else _rank(FAR))
        highest, lowest = _value(top), _value(bottom)
        if highest - lowest < TOLERANCE:
            return weight, _bias(weight, lower, upper, residual, (highest + lowest) / 2)
        i = _last_equal(ranks, top)

        top, own = 0, diagonal[i]
        for t in range(n):
            gap = highest - residual[t]
            gain = gap * gap / _positive(own + diagonal[t] - 2.0 * kernel[i, t])
            ranks[t] = _rank(gain) if (weight[t] > lower[t]) & (gap > 0) else 0
            top = max(top, ranks[t])
        j = _last_equal(ranks, top)

        step = (highest - residual[j]) / _positive(own + diagonal[j] - 2.0 * kernel[i, j])
        total, new_i, new_j = weight[i] + weight[j], weight[i] + step, weight[j] - step
        if total > upper[i] + lower[j]:
            if new_i > upper[i]:
                new_i, new_j = upper[i], total - upper[i]
        elif new_j < lower[j]:
            new_i, new_j = total - lower[j], lower[j]
        change_i, change_j = new_i - weight[i], new_j - weight[j]
        weight[i], weight[j] = new_i, new_j
    return weight, np.nan


@njit()
def _rank(value: float) -> int:
    """An integer that sorts as `value` does. LLVM vectorises the maximum of integers, not of floats."""
    bits = int(np.float64(value).view(np.int64))
    return bits ^ ((bits >> 63) & (2**63 - 1))


@njit()
def _value(rank: int) -> float:
    return float(np.int64(rank ^ ((rank >> 63) & (2**63 - 1))).view(np.float64))


@njit()
def _positive(curvature: float) -> float:
    return curvature if curvature > 0 else MIN_CURVATURE


@njit(inline="always")
def _last_equal(ranks: Ints, wanted: int) -> np.uint64:
    last = 0
    for t in range(len(ranks)):
        last = max(last, t if ranks[t] == wanted else 0)
    return np.uint64(last)


@njit(error_model="numpy")
def _bias(weight: Floats, lower: Floats, upper: Floats, residual: Floats, otherwise: float) -> float:
    """The mean residual of the rows on the margin, or `otherwise` if there are none."""
    total, count = 0.0, 0
    for t in range(len(weight)):
        if lower[t] < weight[t] < upper[t]:
            total += residual[t]
            count += 1
    return total / count if count else otherwise
