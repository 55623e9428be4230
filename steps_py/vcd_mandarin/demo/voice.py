"""Voice qualities and recording conditions, applied to 16 kHz samples."""

from collections.abc import Callable
from dataclasses import astuple, dataclass

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.demo.readings import SAMPLE_RATE

_FADE_SECONDS = 0.02
# FFTs are quick at multiples of this, and the padding keeps a filter's tail from wrapping round.
_FFT_STEP = 2**15
_ENVELOPE_SAMPLES = 320
_LOW_CUT_HZ = (62, 80)


@dataclass(frozen=True)
class Quality:
    """`tilt` is the gain of the upper harmonics against the lowest, in dB: negative in a breathy voice and
    positive in a pressed one. `aspiration` is the amplitude of breath noise against the voice's. `roughness`
    is the depth of irregular cycle-to-cycle changes in amplitude.
    """

    tilt: float = 0.0
    aspiration: float = 0.0
    roughness: float = 0.0

    def __add__(self, other: "Quality") -> "Quality":
        return Quality(*(one + two for one, two in zip(astuple(self), astuple(other), strict=True)))

    def __mul__(self, factor: float) -> "Quality":
        return Quality(*(float(factor) * value for value in astuple(self)))


def change_voice(samples: Floats, quality: Quality, rng: np.random.Generator) -> Floats:
    """`samples` with that voice quality, at the same overall level."""
    voice = _filter(samples, lambda hz: 10 ** (quality.tilt / 20 * hz**2 / (hz**2 + 800**2)))
    flutter = _noise(len(voice), lambda hz: (hz > 40) & (hz < 130), rng)
    breath = _noise(len(voice), lambda hz: hz**2 / (hz**2 + 1500**2) / np.sqrt(1 + (hz / 3500) ** 2), rng)
    changed = voice * (1 + quality.roughness * flutter) + quality.aspiration * _envelope(voice) * breath
    return changed * (rms(samples) / rms(changed))


def change_voice_during(samples: Floats, times: Floats, quality: Quality, rng: np.random.Generator) -> Floats:
    """The same inside each span of `times` (spans, 2; seconds), fading in and out; the rest is untouched."""
    changed = samples.copy()
    for start, end in np.round(times * SAMPLE_RATE).astype(int):
        piece = samples[start:end]
        distance = np.minimum(np.arange(len(piece)), np.arange(len(piece))[::-1])
        fade = np.minimum(distance / (_FADE_SECONDS * SAMPLE_RATE), 1)
        changed[start:end] += fade * (change_voice(piece, quality, rng) - piece)
    return changed


def record(samples: Floats, rng: np.random.Generator) -> Floats:
    """`samples` through a random microphone, with room noise 28 to 40 dB down, at a random level."""
    bands = np.geomspace(80, SAMPLE_RATE / 2, 14)
    gains_db = rng.normal(0, 1.5, len(bands))
    # Without a low cut, a rough voice's rumble would pass for a difference between the recorders.
    heard = _filter(
        samples, lambda hz: 10 ** (np.interp(hz, bands, gains_db) / 20) * np.interp(hz, _LOW_CUT_HZ, (0, 1))
    )
    room = _noise(len(heard), lambda hz: 1 / np.sqrt(hz + 100), rng)
    heard = heard / rms(heard) + room * 10 ** (-rng.uniform(28, 40) / 20)
    return np.asarray(heard * 10 ** (-rng.uniform(27, 33) / 20))


def rms(samples: Floats) -> float:
    return float(np.sqrt(np.mean(samples**2)))


def _filter(samples: Floats, gain: Callable[[Floats], np.ndarray]) -> Floats:
    step = _FFT_STEP if len(samples) > _FFT_STEP else _FFT_STEP // 16
    size = (len(samples) // step + 2) * step
    spectrum = np.fft.rfft(samples.astype(np.float32), size)
    spectrum *= gain(np.linspace(0, SAMPLE_RATE / 2, len(spectrum), dtype=np.float32))
    return np.fft.irfft(spectrum, size)[: len(samples)]


def _noise(length: int, gain: Callable[[Floats], np.ndarray], rng: np.random.Generator) -> Floats:
    """Noise of unit power with that spectrum."""
    noise = _filter(rng.standard_normal(length, np.float32), gain)
    return noise / rms(noise)


def _envelope(samples: Floats) -> Floats:
    starts = np.arange(0, len(samples), _ENVELOPE_SAMPLES)
    levels = np.sqrt(np.add.reduceat(samples**2, starts) / _ENVELOPE_SAMPLES)
    return np.asarray(np.interp(np.arange(len(samples)), starts + _ENVELOPE_SAMPLES / 2, levels), np.float32)
