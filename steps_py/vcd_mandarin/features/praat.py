"""The measures that a voice clinic reports, from Praat itself. docs/vowels.md states the settings.

Samples are at 16 kHz, on any scale. What Praat cannot measure is NaN.
"""

import numpy as np
import parselmouth
from parselmouth.praat import call

from vcd_mandarin.arrays import Bools, Floats
from vcd_mandarin.features.steady import steady_middle
from vcd_mandarin.features.voice import RATE

_STEP = 0.01
_PITCH_FLOOR, _LOW_PITCH_FLOOR, _PITCH_CEILING = 75.0, 50.0, 600.0
# The whole sound; the shortest and longest period; the largest ratio of neighbouring periods.
_PERIODS = (0, 0, 0.0001, 0.02, 1.3)
_AMPLITUDE_FACTOR = 1.6
# Praat's usual step of 2 ms takes over twice as long, for the same CPPS within 0.1 dB.
_CEPSTROGRAM = (60, 0.005, 5000, 50)
_CPPS = ("no", 0.01, 0.001, 60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust")
# Praat's windows need this much sound, and less voice than this is the pitch tracker's mistake.
_MIN_SECONDS, _MIN_VOICED_SECONDS = 0.15, 0.1
_MAX_PIECE_SECONDS = 30  # bounds the memory that a cepstrogram takes
_SYLLABLE_DIP_DB, _SYLLABLE_RANGE_DB = 2.0, 25.0


def measure_vowel(samples: Floats) -> dict[str, float]:
    """On its steady middle. HNR and CPPS need no pitch, so even a voice without one has them."""
    middle = samples[steady_middle(samples)]
    if len(middle) < _MIN_SECONDS * RATE:
        return {}
    sound = _sound(middle)
    pitch, floor = _track_pitch(sound)
    return _measure_periods(sound, pitch) | _measure_noise(middle, floor)


def measure_speech(samples: Floats, count_syllables: bool = True) -> dict[str, float]:
    """On its voiced parts, which are joined for HNR and CPPS."""
    if len(samples) < _MIN_SECONDS * RATE:
        return {}
    sound = _sound(samples)
    pitch, floor = _track_pitch(sound)
    if not (periods := _measure_periods(sound, pitch)):
        return {}
    starts = np.rint((pitch.xs() - _STEP / 2) * RATE).astype(int)[_is_voiced(pitch)]
    voiced = np.concatenate([samples[start : start + round(_STEP * RATE)] for start in starts])
    rate = {"syllables_per_s": _syllable_rate(sound, pitch)} if count_syllables else {}
    return periods | _measure_noise(voiced, floor) | rate


def _sound(samples: Floats) -> parselmouth.Sound:
    return parselmouth.Sound(samples.astype(np.float64) / 32768, RATE)


def _is_voiced(pitch: parselmouth.Pitch) -> Bools:
    return np.asarray(pitch.selected_array["frequency"] > 0)


def _track_pitch(sound: parselmouth.Sound) -> tuple[parselmouth.Pitch, float]:
    """With Praat's usual floor, unless most of the voice lies below it. Also returns the floor."""
    usual, low = (
        sound.to_pitch_ac(_STEP, floor, pitch_ceiling=_PITCH_CEILING)
        for floor in (_PITCH_FLOOR, _LOW_PITCH_FLOOR)
    )
    is_low = 2 * usual.count_voiced_frames() < low.count_voiced_frames()
    return (low, _LOW_PITCH_FLOOR) if is_low else (usual, _PITCH_FLOOR)


def _measure_periods(sound: parselmouth.Sound, pitch: parselmouth.Pitch) -> dict[str, float]:
    if pitch.count_voiced_frames() * _STEP < _MIN_VOICED_SECONDS:
        return {}
    pulses = call([sound, pitch], "To PointProcess (cc)")
    return {
        "f0_hz": call(pitch, "Get quantile", 0, 0, 0.5, "Hertz"),
        "f0_sd_hz": call(pitch, "Get standard deviation", 0, 0, "Hertz"),
        "jitter_local": call(pulses, "Get jitter (local)", *_PERIODS),
        "shimmer_local": call([sound, pulses], "Get shimmer (local)", *_PERIODS, _AMPLITUDE_FACTOR),
    }


def _measure_noise(samples: Floats, pitch_floor: float) -> dict[str, float]:
    if len(samples) < _MIN_SECONDS * RATE or not np.ptp(samples.astype(float)):
        return {}
    hnr, cpps = [], []
    for piece in np.array_split(samples, -(-len(samples) // (_MAX_PIECE_SECONDS * RATE))):
        sound = _sound(piece)
        hnr.append(call(sound.to_harmonicity_cc(_STEP, pitch_floor), "Get mean", 0, 0))
        cpps.append(call(call(sound, "To PowerCepstrogram", *_CEPSTROGRAM), "Get CPPS", *_CPPS))
    return {"hnr_db": float(np.mean(hnr)), "cpps_db": float(np.mean(cpps))}


def _syllable_rate(sound: parselmouth.Sound, pitch: parselmouth.Pitch) -> float:
    """Voiced peaks of intensity per second, from the first voiced moment to the last."""
    from scipy.signal import find_peaks

    intensity = sound.to_intensity(time_step=_STEP)
    levels, voiced = intensity.values[0], _is_voiced(pitch)
    height = np.percentile(levels, 99) - _SYLLABLE_RANGE_DB
    peaks = intensity.xs()[find_peaks(levels, height, prominence=_SYLLABLE_DIP_DB)[0]]
    count = np.count_nonzero(np.interp(peaks, pitch.xs(), voiced) > 0.5)
    return float(count / (np.ptp(pitch.xs()[voiced]) + _STEP)) if count else np.nan
