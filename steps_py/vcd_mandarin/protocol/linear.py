"""Two-class linear SVMs by a primal-dual interior-point method (Mehrotra's predictor-corrector).

Where classes overlap, SMO needs up to a million steps for a linear kernel. Here a step solves one
system of (coefficients + 1) unknowns, and about ten steps do, whatever the cost and the number of rows.
"""

import numpy as np
from numba import njit

from vcd_mandarin.arrays import Floats

MAX_STEPS = 60
MAX_GAP = 1e-8  # Per row. Decision values then err far less than libsvm's.
MAX_IMBALANCE = 1e-5
TO_BOUNDARY = 0.995


def linear_decisions(train: Floats, signs: Floats, held_out: Floats, costs: Floats) -> Floats:
    """Decision values (costs, held-out rows) for classes `signs` (+1 or -1); nan if not converged."""
    signed = np.column_stack([train, np.ones(len(train))]) * signs[:, None]
    weights = np.array([_solve(signed, cost, MAX_STEPS) for cost in costs])[:, :-1]
    # Every bias between these two breakpoints of the hinge loss is optimal; libsvm takes the middle.
    breakpoints = np.sort(signs - weights @ train.T, axis=1)
    positives = np.count_nonzero(signs > 0)
    bias = (breakpoints[:, positives - 1] + breakpoints[:, positives]) / 2
    return np.asarray(weights @ held_out.T + bias[:, None])


@njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract", "arcp"})
def _solve(signed: Floats, cost: float, max_steps: int) -> Floats:
    """Minimise |w[:-1]|²/2 + cost × sum(loss), where signed @ w + loss - surplus = 1.

    `alpha` and `room` (cost - alpha) are the multipliers of surplus ≥ 0 and loss ≥ 0. The start
    satisfies the constraint, and every step keeps it.
    """
    n, d = signed.shape
    w = np.zeros(d)
    alpha, room = np.full(n, cost / 2), np.full(n, cost / 2)
    surplus, loss = np.full(n, 1.0), np.full(n, 2.0)
    d_alpha, d_surplus, d_loss = np.zeros(n), np.zeros(n), np.zeros(n)
    weight, pull, scaled = np.zeros(n), np.zeros(n), np.zeros((n, d))

    for _ in range(max_steps):
        imbalance = np.dot(alpha, signed)
        worst = 0.0
        for k in range(d):
            imbalance[k] -= w[k] if k < d - 1 else 0.0
            worst = max(worst, abs(imbalance[k]))
        gap = np.dot(alpha, surplus) + np.dot(room, loss)
        if gap < MAX_GAP * n * min(cost, 1.0) and worst < MAX_IMBALANCE:
            return w

        for t in range(n):
            weight[t] = 1 / (surplus[t] / alpha[t] + loss[t] / room[t])
        for t in range(n):
            for k in range(d):
                scaled[t, k] = weight[t] * signed[t, k]
        factor = np.dot(signed.T, scaled)
        for k in range(d - 1):
            factor[k, k] += 1
        _cholesky(factor)

        d_w, target, length = w, 0.0, 0.0
        for corrector in range(2):
            for t in range(n):
                d_surplus[t] = (target - corrector * d_alpha[t] * d_surplus[t]) / alpha[t] - surplus[t]
                d_loss[t] = (target + corrector * d_alpha[t] * d_loss[t]) / room[t] - loss[t]
                pull[t] = weight[t] * (d_surplus[t] - d_loss[t])
            d_w = np.dot(pull, signed)
            for k in range(d):
                d_w[k] += imbalance[k]
            _substitute(factor, d_w)
            moved = np.dot(scaled, d_w)
            for t in range(n):
                d_alpha[t] = pull[t] - moved[t]
                d_surplus[t] -= surplus[t] / alpha[t] * d_alpha[t]
                d_loss[t] += loss[t] / room[t] * d_alpha[t]
                pull[t] = max(
                    -d_alpha[t] / alpha[t],
                    d_alpha[t] / room[t],
                    -d_surplus[t] / surplus[t],
                    -d_loss[t] / loss[t],
                )
            length = TO_BOUNDARY / max(pull.max(), TO_BOUNDARY)
            reached = 0.0
            for t in range(n):
                reached += (alpha[t] + length * d_alpha[t]) * (surplus[t] + length * d_surplus[t])
                reached += (room[t] - length * d_alpha[t]) * (loss[t] + length * d_loss[t])
            target = (reached / gap) ** 3 * gap / (2 * n)

        for k in range(d):
            w[k] += length * d_w[k]
        for t in range(n):
            alpha[t] += length * d_alpha[t]
            room[t] -= length * d_alpha[t]
            surplus[t] += length * d_surplus[t]
            loss[t] += length * d_loss[t]
    return np.full(d, np.nan)


@njit(error_model="numpy", fastmath={"reassoc", "contract"})
def _cholesky(matrix: Floats) -> None:
    """Leave the factor in the lower triangle; nan if rounding has made `matrix` indefinite."""
    for j in range(len(matrix)):
        inverse = 0.0
        for i in range(j, len(matrix)):
            total = matrix[i, j]
            for k in range(j):
                total -= matrix[i, k] * matrix[j, k]
            if i == j:
                inverse = 1 / np.sqrt(total)
            matrix[i, j] = total * inverse


@njit(error_model="numpy", fastmath={"reassoc", "contract"})
def _substitute(factor: Floats, x: Floats) -> None:
    """Solve factor @ factor.T @ solution = x in place."""
    for i in range(len(x)):
        total = x[i]
        for k in range(i):
            total -= factor[i, k] * x[k]
        x[i] = total / factor[i, i]
    for i in range(len(x) - 1, -1, -1):
        x[i] = solved = x[i] / factor[i, i]
        for k in range(i):
            x[k] -= factor[i, k] * solved
