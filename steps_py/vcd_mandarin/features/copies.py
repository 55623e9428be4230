"""Copies of a study's recordings through simulated rooms and microphones.

What changes from a recording to its copy is no part of the voice, so `recommended` learns from these to
ignore it. No diagnosis is involved. Several recordings share each condition: their mean change shows the
condition's own effect, without the accidents of one recording.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.dataset.manifest import SPEECH, VOWEL
from vcd_mandarin.dataset.storage import mean_of_known
from vcd_mandarin.features.voice import RATE

NUM_CONDITIONS = 128
# A vowel has only two directions to learn.
SHARE_OF_COPIES = {SPEECH: 1.0, VOWEL: 0.2}
_MAX_PER_CONDITION = 10
# A longer recording is copied only if there is none shorter.
_MAX_SECONDS = 120


@dataclass(frozen=True)
class Copy:
    original: str
    condition: int
    number: int

    @property
    def name(self) -> str:
        return f"{self.original}-{self.condition:03}-{self.number:04}"

    @classmethod
    def from_name(cls, name: str) -> "Copy":
        original, condition, number = name.rsplit("-", 2)
        return cls(original, int(condition), int(number))


def plan_copies(seconds: Mapping[str, float], budget: float, fewest: int) -> Iterator[Copy]:
    """About `budget` seconds of copies, of recordings whose lengths are given in the order to take them."""
    longest = max(_MAX_SECONDS, min(seconds.values()))
    originals = [key for key, length in seconds.items() if length <= longest]
    affordable = int(budget / np.mean([seconds[key] for key in originals]))
    count = min(max(affordable, fewest), NUM_CONDITIONS * _MAX_PER_CONDITION)
    for number, original in enumerate(islice(cycle(originals), count)):
        yield Copy(original, number * NUM_CONDITIONS // count, number)


def degrade(samples: Floats, copy: Copy) -> Floats:
    """`samples` under the copy's condition, with the same peak.

    A condition is some of: a room, steady noise, a coloured microphone, a low cut, a high cut, and pauses
    before and after.
    """
    condition, accident = np.random.default_rng([1, copy.condition]), np.random.default_rng([2, copy.number])
    peak, energy = np.abs(samples).max(), np.sum(samples**2) / len(samples)
    if is_padded := condition.random() < 0.15:
        samples = np.pad(samples, (condition.uniform(0, 2.5, 2) * RATE).astype(int))
    size = _fast_size(len(samples) + RATE)
    hertz = np.maximum(np.fft.rfftfreq(size, 1 / RATE), 20).astype(np.float32)
    spectrum = np.fft.rfft(samples.astype(np.float32), size)

    if condition.random() < 0.6:
        echo = np.fft.rfft(_reverberation(condition, accident), size)
        spectrum *= 1 + echo * _colouring(condition, hertz, 2)
    if (is_noisy := condition.random() < 0.5) or is_padded:
        noise = np.fft.rfft(accident.standard_normal(size, np.float32))
        noise *= _colouring(condition, hertz, 3) * hertz ** -condition.uniform(0, 1)
        below_db = condition.uniform(12, 42) if is_noisy else condition.uniform(35, 55)
        spectrum += noise * (size * np.sqrt(energy / 2) / np.linalg.norm(noise) * 10 ** (-below_db / 20))
    if condition.random() < 0.7:
        spectrum *= _colouring(condition, hertz, 3.5)
    if condition.random() < 0.5:
        spectrum /= np.hypot(1, (condition.uniform(50, 400) / hertz) ** condition.integers(1, 5))
    if condition.random() < 0.35:
        spectrum /= np.hypot(1, (hertz / condition.uniform(3200, 7500)) ** condition.integers(2, 24))
    result = np.fft.irfft(spectrum, size)[: len(samples)]
    return np.asarray(result * peak / np.abs(result).max())


def _fast_size(length: int) -> int:
    """The FFT is fast for a small multiple of a power of two."""
    step = 1 << (length.bit_length() - 3)
    return -(-length // step) * step


def _reverberation(condition: np.random.Generator, accident: np.random.Generator) -> Floats:
    """A room's response without the direct sound: a few early reflections, then a dense, decaying tail."""
    seconds, direct_db = condition.uniform(0.15, 0.8), condition.uniform(-5, 12)
    time = np.arange(int(seconds * RATE)) / RATE
    is_echo = (time > condition.uniform(0.001, 0.008)) & (
        accident.random(len(time)) < 0.01 + (time / 0.06) ** 2
    )
    tail = accident.normal(size=len(time)) * is_echo * 10 ** (-3 * time / seconds)
    return np.asarray(tail * 10 ** (-direct_db / 20) / np.linalg.norm(tail), np.float32)


def _colouring(condition: np.random.Generator, hertz: Floats, sd_db: float) -> Floats:
    """A gain for each frequency: a tilt, with bumps about an octave wide."""
    octaves = np.arange(3.5, 15, condition.uniform(0.5, 1.5))
    gain_db = condition.normal(0, sd_db, len(octaves)) + condition.normal(0, sd_db / 4) * (octaves - 10)
    return np.asarray(np.exp(np.interp(np.log2(hertz), octaves, gain_db * np.log(10) / 20)), np.float32)


def mean_shifts(originals: Mapping[str, Floats], copies: Mapping[str, Floats]) -> Floats:
    """(conditions, ...): the mean of copy less original under each condition; 0 where none has a value."""
    by_condition: dict[int, list[Floats]] = {}
    for name, values in copies.items():
        copy = Copy.from_name(name)
        by_condition.setdefault(copy.condition, []).append(values - originals[copy.original])
    return np.stack(
        [np.nan_to_num(mean_of_known(by_condition[condition])) for condition in sorted(by_condition)]
    )
