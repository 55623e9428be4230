"""Recording conditions for tests and benchmarks, made otherwise than the recipe's own degraded copies.

Those use random smooth responses and decaying noise. These use biquad and Butterworth filters, image-source
rooms and a companding codec. Each takes and gives samples at 16 kHz, at one level.
"""

import numpy as np
import soundfile
from scipy import signal

RATE = 16000
SPEED_OF_SOUND = 343


def _rms(samples):
    return np.sqrt(np.mean(samples**2))


def _as_loud(changed, samples):
    changed = changed * _rms(samples) / _rms(changed)
    return changed / max(1, np.abs(changed).max() / 0.99)


def _with_noise(samples, noise, below_db):
    return _as_loud(samples + noise * _rms(samples) / _rms(noise) * 10 ** (-below_db / 20), samples)


def _peak(samples, hertz, gain_db, quality):
    band = signal.lfilter(*signal.iirpeak(hertz, quality, RATE), samples)
    return samples + (10 ** (gain_db / 20) - 1) * band


def _filtered(samples, order, edges, kind):
    return signal.sosfilt(signal.butter(order, edges, kind, fs=RATE, output="sos"), samples)


def _pink(count, random):
    spectrum = np.fft.rfft(random.normal(size=count))
    return np.fft.irfft(spectrum / np.sqrt(np.maximum(np.fft.rfftfreq(count, 1 / RATE), 20)), count)


def _impulse_response(size, distance, seconds, random):
    """A shoebox of `size` metres by the image-source method, with Sabine's reverberation time `seconds`."""
    size = np.array(size)
    surface = 2 * (size * np.roll(size, 1)).sum()
    reflection = np.sqrt(1 - 0.161 * size.prod() / (surface * seconds))
    mouth = size * random.uniform(0.35, 0.55, 3)
    microphone = mouth + np.array([distance, 0, 0])
    orders = [np.arange(-reach, reach + 1) for reach in (seconds * SPEED_OF_SOUND / size).astype(int)]
    cells = np.stack(np.meshgrid(*orders), axis=-1).reshape(-1, 3)
    metres = np.linalg.norm(cells * size + np.where(cells % 2, size - mouth, mouth) - microphone, axis=1)
    delays = np.rint((metres - distance) / SPEED_OF_SOUND * RATE).astype(int)
    response = np.bincount(delays, reflection ** np.abs(cells).sum(axis=1) / metres)[: int(seconds * RATE)]
    # The images all add up at 0 Hz, which no real room does.
    return _filtered(response, 2, 40, "highpass")


def microphone(samples, random):
    """A dynamic vocal microphone: less bass, a dip and a presence peak."""
    coloured = _peak(_peak(_filtered(samples, 2, 140, "highpass"), 700, -3, 0.9), 4000, 5, 1.1)
    return _as_loud(coloured, samples)


def close_microphone(samples, random):
    """A headset: more bass, and a duller top."""
    return _as_loud(_filtered(_peak(samples, 160, 5, 0.8), 1, 5000, "lowpass"), samples)


def room(samples, random):
    """An office of 0.3 s, at 40 cm."""
    response = _impulse_response((4.4, 3.4, 2.7), 0.4, 0.3, random)
    return _as_loud(signal.fftconvolve(samples, response)[: len(samples)], samples)


def lively_room(samples, random):
    """A tiled consulting room of 0.5 s, at 50 cm."""
    response = _impulse_response((5.5, 4.8, 2.9), 0.5, 0.5, random)
    return _as_loud(signal.fftconvolve(samples, response)[: len(samples)], samples)


def mild_noise(samples, random):
    return _with_noise(samples, _pink(len(samples), random), 30)


def loud_noise(samples, random):
    return _with_noise(samples, _pink(len(samples), random), 15)


def hum(samples, random):
    time = np.arange(len(samples)) / RATE
    mains = sum(np.sin(2 * np.pi * (60 * k * time + random.random())) / k for k in range(1, 8))
    return _with_noise(samples, mains, 30)


def narrow_band(samples, random):
    return _as_loud(_filtered(samples, 6, 5500, "lowpass"), samples)


def smartphone(samples, random):
    """Held at 25 cm in an office, with a small microphone's low cut, resonance and hiss."""
    response = _impulse_response((4.2, 3.6, 2.8), 0.25, 0.3, random)
    heard = signal.fftconvolve(samples, response)[: len(samples)]
    heard = _peak(_filtered(heard, 2, (220, 6800), "bandpass"), 2800, 4, 1.3)
    return _as_loud(_with_noise(heard, _pink(len(samples), random), 33), samples)


def telephone(samples, random):
    """300 to 3,400 Hz, in 8 bits of mu-law."""
    band = _filtered(samples, 4, (300, 3400), "bandpass")
    narrow = signal.resample_poly(band / np.abs(band).max() / 2, 1, 2)
    coded = np.round(127 * np.sign(narrow) * np.log1p(255 * np.abs(narrow)) / np.log(256)) / 127
    return _as_loud(signal.resample_poly(np.sign(coded) * (256 ** np.abs(coded) - 1) / 255, 2, 1), samples)


def said_twice(samples, random):
    return np.concatenate([samples, samples])


def padded(samples, random):
    """With 2 s on each side of noise as loud as the recording's quietest 20 ms."""
    quietest = np.sqrt(np.convolve(samples**2, np.ones(320) / 320, "valid").min())
    before, after = (noise * quietest / _rms(noise) for noise in (_pink(2 * RATE, random) for _ in range(2)))
    return np.concatenate([before, samples, after])


def padded_with_zeros(samples, random):
    return np.pad(samples, 2 * RATE)


def clean(samples, random):
    return samples


def record(source, condition, target):
    """Writes the audio file `source` under `condition`, with noise and echoes of its own."""
    if not target.exists():
        samples = soundfile.read(source)[0]
        target.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(target, condition(samples, np.random.default_rng(len(samples))), RATE, "PCM_16")
    return target
