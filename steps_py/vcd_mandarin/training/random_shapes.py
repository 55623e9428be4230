"""Smooth random functions of frequency and of time, from which voices and rooms are made."""

import numpy as np
from numpy.random import Generator

from vcd_mandarin.arrays import Floats
from vcd_mandarin.training.features import NYQUIST


def curves(rng: Generator, count: int, hz: Floats) -> Floats:
    """`count` random curves over `hz`, smooth on the mel scale, with a standard deviation of about 1."""
    orders = np.arange(8)
    position = np.log1p(hz / 700) / np.log1p(NYQUIST / 700)
    weights = rng.normal(size=(count, len(orders))) * 0.7 / np.sqrt(1 + orders)
    drawn: Floats = (weights @ np.cos(np.outer(orders, np.pi * position))).astype(np.float32)
    return drawn


def drift(rng: Generator, length: int, period: int) -> Floats:
    """`length` random values that wander over about `period` steps."""
    knots = rng.normal(size=length // period + 2)
    return np.interp(np.arange(length) / period, np.arange(len(knots)), knots).astype(np.float32)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
