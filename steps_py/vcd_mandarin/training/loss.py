"""The training loss: frame cross-entropy, a sequence loss over a loop of syllables, and a consistency loss.

Cross-entropy keeps each posterior on its phone for the phone's whole length, which pooling needs. The
sequence loss forgives a boundary that is a little off, and punishes stray phones. The consistency loss
asks for the same posteriors from the same speech in two voices and rooms.
"""

import numba
import numpy as np
import torch
from torch import Tensor

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.training.batches import VIEWS
from vcd_mandarin.training.features import SUBSAMPLING
from vcd_mandarin.training.units import IS_FINAL, IS_INITIAL, SILENCE, SWITCH

TOLERANCE = 2  # output frames by which a phone may stray from its label
SEQUENCE_WEIGHT = 1.0
FRAME_WEIGHT = 0.5
CONSISTENCY_WEIGHT = 0.25
LABEL_SMOOTHING = 0.05


def training_loss(log_posteriors: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """A value with the loss's gradient, and the cross-entropy alone.

    `log_posteriors` is (batch, frames, units), and `labels` is (batch, frames * SUBSAMPLING).
    """
    targets = labels[:, ::SUBSAMPLING].to(log_posteriors.device)
    frame_losses = -log_posteriors.gather(2, targets[:, :, None])[:, :, 0]
    frame_loss = frame_losses.mean()
    smoothed = (1 - LABEL_SMOOTHING) * frame_loss - LABEL_SMOOTHING * log_posteriors.mean()
    posteriors = log_posteriors.detach().clamp(min=-40).exp().cpu().numpy()
    gradient = np.stack([sequence_gradient(*row) for row in zip(posteriors, labels.numpy(), strict=True)])
    sequence_loss = (log_posteriors * torch.from_numpy(gradient).to(log_posteriors)).sum(dim=2).mean()
    total = FRAME_WEIGHT * smoothed + SEQUENCE_WEIGHT * sequence_loss
    return total + CONSISTENCY_WEIGHT * consistency_loss(log_posteriors, frame_losses), frame_loss.detach()


def consistency_loss(log_posteriors: Tensor, frame_losses: Tensor) -> Tensor:
    """Cross-entropy of each row's worst view against the posteriors of its best, which are held fixed.

    The other way round, a view that is drowned in noise would teach a clear one to be unsure.
    """
    views = log_posteriors.view(-1, VIEWS, *log_posteriors.shape[1:])
    misfit = frame_losses.mean(dim=1).view(-1, VIEWS)
    rows = torch.arange(len(views))
    best, worst = views[rows, misfit.argmin(dim=1)], views[rows, misfit.argmax(dim=1)]
    return -(best.detach().exp() * worst).sum(dim=-1).mean()


def sequence_gradient(posteriors: Floats, labels: Ints) -> Floats:
    """Gradient, by the log posteriors, of log(weight of all paths / weight of the labelled paths).

    It is zero if the labelled phones do not fit in the frames.
    """
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    first = -(-starts // SUBSAMPLING) - TOLERANCE
    last = (np.append(starts[1:], len(labels)) - 1) // SUBSAMPLING + TOLERANCE
    frame = np.arange(len(posteriors))[:, None]
    units = labels[starts]
    labelled = _chain_occupancy(posteriors[:, units] * ((first <= frame) & (frame <= last)))
    if not labelled.any():
        return np.zeros_like(posteriors)
    gradient: Floats = _loop_occupancy(posteriors, IS_INITIAL, IS_FINAL)
    np.subtract.at(gradient.T, units, labelled.T.astype(gradient.dtype))
    return gradient


@numba.njit(cache=True)
def _chain_occupancy(emissions: Floats) -> Floats:
    """Forward-backward through (frames, states) in order; a path may start and end in any state."""
    frames, states = emissions.shape
    forward = emissions.astype(np.float64)
    for frame in range(1, frames):
        total = 0.0
        for state in range(states):
            entering = SWITCH * forward[frame - 1, state - 1] if state else 0.0
            forward[frame, state] *= forward[frame - 1, state] + entering
            total += forward[frame, state]
        if total == 0:
            return np.zeros_like(forward)
        forward[frame] /= total
    backward = np.ones(states)
    for frame in range(frames - 1, -1, -1):
        forward[frame] *= backward
        total = forward[frame].sum()
        forward[frame] /= total
        backward *= emissions[frame] / total
        backward[:-1] += SWITCH * backward[1:]
        backward /= backward.max()
    return forward


@numba.njit(cache=True, fastmath=True)
def _loop_occupancy(emissions: Floats, is_initial: Bools, is_final: Bools) -> Floats:
    """Forward-backward over every path in which an initial leads to a final, and a final or silence
    to an initial or silence. Each frame costs one pass over the units, not one over their pairs."""
    forward = emissions.astype(np.float64)
    for frame in range(1, len(emissions)):
        forward[frame] *= _spread(forward[frame - 1], is_initial, is_final)
    backward: Floats = np.ones(emissions.shape[1])
    occupancy = np.empty_like(emissions)
    for frame in range(len(emissions) - 1, -1, -1):
        both = forward[frame] * backward
        occupancy[frame] = both / both.sum()
        backward = _spread(backward * emissions[frame], is_final, is_initial)
    return occupancy


@numba.njit(cache=True, fastmath=True)
def _spread(weights: Floats, sources: Bools, targets: Bools) -> Floats:
    """One step, rescaled: `targets` are entered from `sources`, and all other units from the rest."""
    total, inside, outside = 0.0, 0.0, 0.0
    for unit in range(len(weights)):
        total += weights[unit]
        inside += weights[unit] if sources[unit] else 0.0
        outside += 0.0 if sources[unit] else weights[unit]
    spread = np.empty_like(weights)
    for unit in range(len(weights)):
        spread[unit] = (weights[unit] + SWITCH * (inside if targets[unit] else outside)) / total
    spread[SILENCE] -= SWITCH * weights[SILENCE] / total  # staying silent is no change of phone
    return spread
