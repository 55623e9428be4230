"""Echo, microphones and noise, applied to mel power (frames, mels)."""

from functools import cache

import numba
import numpy as np
from numpy.random import Generator

from vcd_mandarin.arrays import Floats
from vcd_mandarin.training.features import FRAME_SECONDS, MEL, MEL_HZ, NUM_MELS, POWER_FLOOR, SAMPLE_RATE
from vcd_mandarin.training.random_shapes import curves, drift, log_uniform

REVERBERATION_SECONDS = (0.2, 1.0)  # the time in which the echo falls by 60 dB

# The gain in power of Kaldi's pre-emphasis. Levels in dB are those of the sound before it.
PRE_EMPHASIS = np.abs(1 - 0.97 * np.exp(2j * np.pi * MEL_HZ / SAMPLE_RATE)).astype(np.float32) ** 2
_WHITE = MEL.sum(axis=0) * PRE_EMPHASIS


def mix(power: Floats, expected: Floats, rng: Generator, slowness: float = 1.0) -> Floats:
    """`power` together with a random sound whose mean power is `expected`.

    Sounds add as waves, so they can also cancel. With `slowness` above 1 the low bands fluctuate that many
    times more slowly than noise does, as the echo of a steady harmonic does.
    """
    fluctuation, interference = _white_noise()
    speed = 1 / (1 + (slowness - 1) / (1 + (MEL_HZ / 1000) ** 2))
    frames = rng.integers(len(fluctuation)) + np.outer(np.arange(len(power)), speed).astype(int)
    cells = frames % len(fluctuation) * NUM_MELS + np.arange(NUM_MELS)
    crossed = 2 * np.sqrt(power * expected) * interference.take(cells)
    mixed: Floats = np.maximum(power + expected * fluctuation.take(cells) + crossed, 0)
    return mixed


@cache
def _white_noise() -> tuple[Floats, Floats]:
    """Successive frames of white noise: its mel power over the mean, and its product with another noise
    on the same scale."""
    samples = np.random.default_rng(0).normal(size=(2, 80 * SAMPLE_RATE))
    windows = np.lib.stride_tricks.sliding_window_view(samples, 400, axis=1)[:, ::160]
    noise, other = np.fft.rfft(windows * np.hanning(400) ** 0.85, 512)
    power, other_power = np.abs(noise) ** 2 @ MEL, np.abs(other) ** 2 @ MEL
    product = (noise * other.conj()).real @ MEL / np.sqrt(power.mean(axis=0) * other_power)
    return (power / power.mean(axis=0)).astype(np.float32), product.astype(np.float32)


def add_echo(power: Floats, echo_db: float, rng: Generator) -> Floats:
    """`power` in a random room, whose echo is about `echo_db` louder than the direct sound."""
    seconds = log_uniform(rng, *REVERBERATION_SECONDS) * np.exp(0.15 * curves(rng, 1, MEL_HZ)[0])
    seconds /= 1 + rng.uniform(0, 1) ** 2 * MEL_HZ / 6000  # walls and air absorb high frequencies first
    tail = _decaying(power, 1e-6 ** (FRAME_SECONDS / seconds))
    delay = int(rng.integers(3))
    tail = np.pad(tail, ((delay, 0), (0, 0)), mode="edge")[: len(power)]
    # A room's response is jagged, and a narrow band holds too few of its peaks to average them out.
    colour = 0.3 * curves(rng, 1, MEL_HZ)[0] + rng.normal(size=NUM_MELS) * 0.4 / (1 + MEL_HZ / 1500)
    gain = (10 ** (echo_db / 10) * np.exp(colour)).astype(np.float32)
    return mix(power, tail * gain, rng, slowness=rng.uniform(1, 2.5))


@numba.njit(cache=True)
def _decaying(power: Floats, decay: Floats) -> Floats:
    """Each frame's power spread over the frames from there on, falling by `decay` (mels,) a frame."""
    tail = power.copy()
    for frame in range(1, len(power)):
        for band in range(power.shape[1]):
            tail[frame, band] += decay[band] * (tail[frame - 1, band] - power[frame, band])
    return tail


def microphone_gain(rng: Generator) -> Floats:
    """(mels,): an uneven response, which may end early at either side."""
    gain = np.exp(curves(rng, 1, MEL_HZ)[0])
    if rng.random() < 0.2:
        gain /= 1 + (MEL_HZ / rng.uniform(3400, 7500)) ** rng.uniform(8, 40)
    if rng.random() < 0.25:
        gain /= 1 + (rng.uniform(80, 350) / MEL_HZ) ** rng.uniform(4, 8)
    floored: Floats = np.maximum(gain, 1e-5)
    return floored


def add_noise(power: Floats, snr_db: float, rng: Generator) -> Floats:
    """`power` with noise, steady or not, that is anything from a hiss to a rumble or a murmur of voices."""
    average = power.mean(axis=0) + POWER_FLOOR
    colour = _WHITE / (MEL_HZ + 100) ** rng.uniform(-0.3, 2) if rng.random() < 0.75 else average
    colour = colour * np.exp(rng.uniform(0, 1.2) * curves(rng, 1, MEL_HZ)[0])
    level = (average / PRE_EMPHASIS).sum() / (colour / PRE_EMPHASIS).sum() * 10 ** (-snr_db / 10)
    swell = np.exp(drift(rng, len(power), int(rng.integers(4, 60))) * rng.uniform(0, 1.1) ** 3)
    return mix(power, np.outer(swell, colour * level), rng)
