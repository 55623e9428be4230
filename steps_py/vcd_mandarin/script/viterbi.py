"""The best path through a chain of states that may be left and rejoined."""

from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats, Ints

_BLOCK = 2048
_STAY, _STEP, _SKIP, _JOIN = range(4)


@dataclass(frozen=True)
class Chain:
    """States in a row, each scored by one column; costs (states,) are in nats, and infinite where barred.

    A state is reached from itself for nothing, from the one before at its `step` cost, from two before at its
    `skip` cost, or from outside at its `join` cost. It is left for the outside at its `leave` cost.
    """

    column: Ints
    step: Floats
    skip: Floats
    join: Floats
    leave: Floats


@dataclass(frozen=True)
class _Totals:
    inside: Floats
    outside: float


def best_path(chain: Chain, scores: Floats, outside_scores: Floats) -> Ints:
    """The state of each frame, -1 outside, given log scores (frames, columns) and (frames,).

    The path starts and ends outside, and may go from one state to any other through the outside without
    spending a frame there. Back pointers are kept for one block of frames and recomputed for the others, so
    memory hardly grows with the recording's length.
    """
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(scores), _BLOCK)]
    checkpoints = [_Totals(np.full(len(chain.column), -np.inf), 0.0)]
    for block in blocks[:-1]:
        checkpoints.append(_advance(chain, checkpoints[-1], scores[block], outside_scores[block])[0])
    path = np.empty(len(scores), np.int64)
    state = -1
    for block, totals in reversed(list(zip(blocks, checkpoints, strict=False))):
        _, moves, left_from = _advance(chain, totals, scores[block], outside_scores[block])
        for frame in reversed(range(len(moves))):
            if state < 0:
                state = int(left_from[frame])
            path[block.start + frame] = state
            if state >= 0:
                move = int(moves[frame, state])
                state = -1 if move == _JOIN else state - move
    return path


def _advance(
    chain: Chain, totals: _Totals, scores: Floats, outside_scores: Floats
) -> tuple[_Totals, Ints, Ints]:
    """The totals after these frames, the move into each state (frames, states), and for each frame the state
    that the best path to the outside had just left (-1 if it was outside already).
    """
    inside, outside = totals.inside, totals.outside
    moves = np.empty((len(scores), len(inside)), np.int8)
    left_from = np.full(len(scores), -1)
    options = np.full((4, len(inside)), -np.inf)
    for frame, (row, outside_score) in enumerate(zip(scores, outside_scores.tolist(), strict=True)):
        options[_STAY] = inside
        options[_STEP, 1:] = inside[:-1] - chain.step[1:]
        options[_SKIP, 2:] = inside[:-2] - chain.skip[2:]
        options[_JOIN] = outside - chain.join
        moves[frame] = options.argmax(axis=0)
        inside = options.max(axis=0) + row[chain.column]
        leaving = inside - chain.leave
        best = leaving.argmax()
        outside += outside_score
        if leaving[best] > outside:
            outside, left_from[frame] = float(leaving[best]), best
    return _Totals(inside, outside), moves, left_from
