"""Phone labels for training, from a flat start.

Each toneless unit has three states with one full-covariance Gaussian each. That is too weak to recognise
speech, but given the transcript it places boundaries well, and it trains in seconds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numba
import numpy as np
from scipy.fft import dct
from scipy.ndimage import correlate1d

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.training.features import MEL_HZ, NUM_MELS, mel_power
from vcd_mandarin.training.units import BASE_OF_UNIT, BASES, IS_FINAL, SILENCE

STATES_PER_UNIT = 3
NUM_CEPSTRA = 13
DYNAMIC_RANGE = 1e6  # quieter than this below the peak is all one silence, whatever the corpus's noise floor
SPEECH_RANGE = 300.0  # the flat start spreads the phones between the first and last frame this near the peak
PRIOR_FRAMES = 100.0  # a rare state's covariance leans on the shared one
PAUSE_COST = 10.0  # nats; keeps the closure of a stop from being taken for a pause
VOWEL_RANGE = 500.0  # a final pays FAINT_COST for each frame further than this below the loud vowels,
FAINT_COST = 10.0  # or it would swallow the echo and breath that follow it
SLOPE = np.array([-2, -1, 0, 1, 2]) / 10


@dataclass(frozen=True)
class Example:
    features: Floats  # (frames, 3 * NUM_CEPSTRA)
    speech: slice  # a rough guess at the frames between the leading and trailing silence
    faint: Bools  # (frames,) too quiet at low frequencies to be a vowel
    unit_of_state: Ints  # the transcript's states, with a silence that may be skipped around each syllable

    @property
    def gaussian_of_state(self) -> Ints:
        position = np.arange(len(self.unit_of_state)) % STATES_PER_UNIT
        gaussians: Ints = BASE_OF_UNIT[self.unit_of_state] * STATES_PER_UNIT + position
        return gaussians


@dataclass(frozen=True)
class Gaussians:
    """Log density = offset - |x @ whitening - centre|^2 / 2, for each Gaussian along the first axis."""

    whitening: Floats
    centre: Floats
    offset: Floats

    def log_density(self, features: Floats, which: Ints) -> Floats:
        """(frames, len(which))."""
        residual = features @ self.whitening[which] - self.centre[which, None]
        density: Floats = self.offset[which] - 0.5 * np.einsum("gtd,gtd->tg", residual, residual)
        return density


def make_example(log_spectrum: Floats, units: Ints) -> Example | None:
    """None if there are too few frames for the transcript."""
    if len(log_spectrum) < STATES_PER_UNIT * len(units):
        return None
    power = mel_power(log_spectrum)
    energy = power.sum(axis=1)
    loud = np.flatnonzero(energy * SPEECH_RANGE >= np.quantile(energy, 0.95))
    speech = slice(loud[0], loud[-1] + 1)
    cepstra = dct(np.log(power + energy.max() / NUM_MELS / DYNAMIC_RANGE), norm="ortho")[:, :NUM_CEPSTRA]
    cepstra -= cepstra[speech].mean(axis=0)
    slope = correlate1d(cepstra, SLOPE, axis=0, mode="nearest")
    features = np.hstack([cepstra, slope, correlate1d(slope, SLOPE, axis=0, mode="nearest")])
    with_pauses = np.insert(units, [0, *(np.flatnonzero(IS_FINAL[units]) + 1)], SILENCE)
    low_energy = power[:, : NUM_MELS // 2] @ MEL_HZ[: NUM_MELS // 2] ** -2  # undoes the pre-emphasis
    faint = low_energy * VOWEL_RANGE < np.quantile(low_energy, 0.9)
    return Example(features, speech, faint, np.repeat(with_pauses, STATES_PER_UNIT))


def train_gaussians(examples: Sequence[Example], iterations: int) -> Gaussians:
    """Viterbi training. Covariances start shared and are freed gradually, which avoids early bad optima."""
    features = np.concatenate([example.features for example in examples])
    paths = [_flat_path(example) for example in examples]
    for remaining in reversed(range(iterations)):
        owner = np.concatenate([e.gaussian_of_state[path] for e, path in zip(examples, paths, strict=True)])
        gaussians = _estimate(features, owner, PRIOR_FRAMES * 2.0**remaining)
        if remaining:
            paths = [_state_path(example, gaussians) for example in examples]
    return gaussians


def align(example: Example, gaussians: Gaussians) -> Ints:
    """The unit of each frame."""
    return example.unit_of_state[_state_path(example, gaussians)]


def _flat_path(example: Example) -> Ints:
    path = np.arange(len(example.features)) % STATES_PER_UNIT  # the leading silence's states
    spoken = np.flatnonzero(example.unit_of_state != SILENCE)
    length = len(path[example.speech])
    path[example.speech] = spoken[np.arange(length) * len(spoken) // length]
    return path


def _estimate(features: Floats, owner: Ints, prior_frames: float) -> Gaussians:
    counts, means, scatters = [], [], []
    for gaussian in range(len(BASES) * STATES_PER_UNIT):
        own = features[owner == gaussian].astype(np.float64)
        counts.append(len(own))
        means.append(own.sum(axis=0) / max(len(own), 1))
        scatters.append((own - means[-1]).T @ (own - means[-1]))
    shared = np.sum(scatters, axis=0) / len(features) + 1e-4 * np.eye(features.shape[1])
    covariance = (np.array(scatters) + prior_frames * shared) / (np.array(counts) + prior_frames)[
        :, None, None
    ]
    whitening = np.linalg.cholesky(np.linalg.inv(covariance))
    centre = np.einsum("gd,gde->ge", means, whitening)
    offset = np.log(np.diagonal(whitening, axis1=1, axis2=2)).sum(axis=1)
    return Gaussians(whitening.astype(np.float32), centre.astype(np.float32), offset.astype(np.float32))


def _state_path(example: Example, gaussians: Gaussians) -> Ints:
    used, column = np.unique(example.gaussian_of_state, return_inverse=True)
    scores = gaussians.log_density(example.features, used)[:, column]
    scores[np.ix_(example.faint, IS_FINAL[example.unit_of_state])] -= FAINT_COST
    return _viterbi(scores, example.unit_of_state == SILENCE)


@numba.njit(cache=True)
def _viterbi(scores: Floats, silent: Bools) -> Ints:
    """Best left-to-right path through (frames, states), which may jump over any silence."""
    frames, states = scores.shape
    jump = STATES_PER_UNIT + 1
    best = np.full(states, -np.inf)
    best[0], best[STATES_PER_UNIT] = scores[0, 0], scores[0, STATES_PER_UNIT]
    moved = np.zeros((frames, states), np.int8)
    for frame in range(1, frames):
        for state in range(states - 1, -1, -1):
            score = best[state]
            if state > 0:
                entered = best[state - 1] - (PAUSE_COST if silent[state] and not silent[state - 1] else 0.0)
                if entered > score:
                    score, moved[frame, state] = entered, 1
            if state >= jump and silent[state - 1] and not silent[state] and best[state - jump] > score:
                score, moved[frame, state] = best[state - jump], jump
            best[state] = score + scores[frame, state]
    path = np.empty(frames, np.int64)
    path[-1] = states - 1 if best[-1] > best[-jump] else states - jump
    for frame in range(frames - 1, 0, -1):
        path[frame - 1] = path[frame] - moved[frame, path[frame]]
    return path
