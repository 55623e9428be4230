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
HEAVY = 10.0
NEGLIGIBLE = 1e-5


def linear_decisions(train: Floats, signs: Floats, held_out: Floats, costs: Floats) -> Floats:
    """Decision values (costs, held-out rows) for classes `signs` (+1 or -1).

    They are nan from the first cost that did not converge.
    """
    signed = np.column_stack([train, np.ones(len(train))]) * signs[:, None]
    weights = np.full((len(costs), train.shape[1]), np.nan)
    w, share, slack = np.zeros(signed.shape[1]), np.full(len(signed), 0.5), np.sqrt(2)
    for index, cost in enumerate(costs):
        alpha = cost * share
        if not _solve(signed, cost, w, alpha, slack, MAX_STEPS):
            break
        weights[index] = w[:-1]
        # The next cost starts from this solution, drawn back from its bounds.
        share, slack = 0.1 + 0.8 / cost * alpha, 0.3
    # Every bias between these two breakpoints of the hinge loss is optimal; libsvm takes the middle.
    breakpoints = np.sort(signs - weights @ train.T, axis=1)
    positives = np.count_nonzero(signs > 0)
    bias = (breakpoints[:, positives - 1] + breakpoints[:, positives]) / 2
    return np.asarray(weights @ held_out.T + bias[:, None])


@njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract", "arcp"})
def _solve(signed: Floats, cost: float, w: Floats, alpha: Floats, slack: float, max_steps: int) -> bool:
    """Minimise |w[:-1]|²/2 + cost × sum(loss), where signed @ w + loss - surplus = 1.

    `alpha` and `room` (cost - alpha) are the multipliers of surplus ≥ 0 and loss ≥ 0. `w` and `alpha` are
    the start, and are improved in place. It satisfies the constraint with surplus × loss = slack², and every
    step keeps the constraint. Returns whether it converged.
    """
    n, d = signed.shape
    margin, room, surplus, loss = np.dot(signed, w), np.zeros(n), np.zeros(n), np.zeros(n)
    for t in range(n):
        half = (margin[t] - 1) / 2
        root = np.sqrt(half * half + slack * slack)
        room[t], surplus[t], loss[t] = cost - alpha[t], root + half, root - half
    d_alpha, d_surplus, d_loss = np.zeros(n), np.zeros(n), np.zeros(n)
    weight, pull = np.zeros(n), np.zeros(n)
    light, heavy = np.empty((n, d), np.float32), np.empty((n, d))

    for _ in range(max_steps):
        imbalance = np.dot(alpha, signed)
        worst = 0.0
        for k in range(d):
            imbalance[k] -= w[k] if k < d - 1 else 0.0
            worst = max(worst, abs(imbalance[k]))
        gap = np.dot(alpha, surplus) + np.dot(room, loss)
        if gap < MAX_GAP * n * min(cost, 1.0) and worst < MAX_IMBALANCE:
            return True

        for t in range(n):
            weight[t] = 1 / (surplus[t] / alpha[t] + loss[t] / room[t])
        factor = _weighted_gram(signed, weight, light, heavy)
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
            moved = np.dot(signed, d_w)
            for t in range(n):
                d_alpha[t] = pull[t] - weight[t] * moved[t]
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
    return False


@njit()
def _weighted_gram(rows: Floats, weight: Floats, light: Floats, heavy: Floats) -> Floats:
    """The lower triangle of rows.T @ diag(weight) @ rows, as nearly as a step needs it.

    This takes most of the time. Near the solution only the rows on the margin have weight, and only heavy
    rows need double precision; the next step corrects the error. `light` and `heavy` are scratch space.
    """
    lights = heavies = 0
    for t in range(len(rows)):
        root = np.sqrt(weight[t])
        if weight[t] > HEAVY:
            for k in range(rows.shape[1]):
                heavy[heavies, k] = root * rows[t, k]
            heavies += 1
        elif weight[t] > NEGLIGIBLE:
            for k in range(rows.shape[1]):
                light[lights, k] = root * rows[t, k]
            lights += 1
    total: Floats = np.dot(heavy[:heavies].T, heavy[:heavies])
    rest = np.dot(light[:lights].T, light[:lights])
    for i in range(len(total)):
        for k in range(i + 1):
            total[i, k] += rest[i, k]
    return total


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
