"""Turning a row of stored frames into another speaker, in another room, on another microphone.

It all happens on spectra, so every update hears new voices at a fraction of the network's own cost.
"""

import numpy as np
from numpy.random import Generator

from vcd_mandarin.arrays import Bools, Floats
from vcd_mandarin.training import rooms, voices
from vcd_mandarin.training.features import (
    MEL_HZ,
    NUM_MELS,
    POWER_FLOOR,
    RAW_LOG_PITCH,
    SPECTRUM,
    Track,
    floored_log,
    mel_power,
)
from vcd_mandarin.training.pitch_tracks import ECHO_DB
from vcd_mandarin.training.random_shapes import curves, drift

HOARSE_SHARE = 0.15
ROOM_SHARES = {Track.CLEAN: 0.5, Track.NEAR: 0.18, Track.FAR: 0.32}
NOISY_SNR_DB, QUIET_SNR_DB = (8.0, 25.0), (25.0, 55.0)


def augment(frames: Floats, silent: Bools, rng: Generator) -> Floats:
    """Stored frames (frames, FRAME_WIDTH) to mean-normalised network input (frames, mels + pitch)."""
    hoarseness = rng.uniform(0.2, 1.0) if rng.random() < HOARSE_SHARE else 0.0
    room = Track(rng.choice(list(ROOM_SHARES), p=list(ROOM_SHARES.values())))
    noisy = rng.random() < (0.2 if room == Track.CLEAN and not hoarseness else 0.55)

    power = _speak(frames, silent, hoarseness, rng)
    if room != Track.CLEAN:
        power = rooms.add_echo(power, rng.uniform(*ECHO_DB[room]), rng)
    power *= rooms.microphone_gain(rng)
    power = rooms.add_noise(power, rng.uniform(*(NOISY_SNR_DB if noisy else QUIET_SNR_DB)), rng)
    pitch = voices.change_pitch(frames[:, _nearest_track(room, hoarseness, noisy).columns], rng)

    features = np.hstack([floored_log(power), pitch])
    if rng.random() < 0.04:  # a noise gate, or an editor's padding
        features[silent, :NUM_MELS] = np.log(POWER_FLOOR)
        features[silent, NUM_MELS] = 0
    features -= _recording_mean(features, silent, rng)
    features[:, :NUM_MELS] *= rng.uniform(0.85, 1.15)
    _mask(features, rng)
    return features.astype(np.float32)


def _speak(frames: Floats, silent: Bools, hoarseness: float, rng: Generator) -> Floats:
    """The mel power of a new voice, whose loudness wanders."""
    spectrum = frames[:, SPECTRUM]
    if rng.random() < 0.9 and not silent.all():
        pitch_hz = float(np.exp(np.median(frames[~silent, RAW_LOG_PITCH])))
        spectrum = voices.change_voice(spectrum, pitch_hz, hoarseness, rng)
    power: Floats = mel_power(spectrum) * np.exp(rng.uniform(0, 0.6) * drift(rng, len(frames), 25))[:, None]
    return voices.add_breath(power, hoarseness, rng) if hoarseness else power


def _nearest_track(room: Track, hoarseness: float, noisy: bool) -> Track:
    if hoarseness > 0.4 and room != Track.FAR:
        return Track.HOARSE
    return Track.NEAR if room == Track.CLEAN and noisy else room


def _recording_mean(features: Floats, silent: Bools, rng: Generator) -> Floats:
    """The mean that CMVN would take from a whole recording, which may be mostly pauses, or have none."""
    mean: Floats = features.mean(axis=0)
    if silent.any() and not silent.all() and rng.random() < 0.5:
        share = rng.uniform(0, 0.8)
        mean = share * features[silent].mean(axis=0) + (1 - share) * features[~silent].mean(axis=0)
    if rng.random() < 0.05:
        share = rng.uniform(0, 0.5)
        mean[:NUM_MELS] = share * np.log(POWER_FLOOR) + (1 - share) * mean[:NUM_MELS]
    mean[:NUM_MELS] += 0.35 * curves(rng, 1, MEL_HZ)[0]
    return mean


def _mask(features: Floats, rng: Generator) -> None:
    """Hide two bands and three stretches of time, and now and then the pitch."""
    for band in rng.integers(NUM_MELS, size=2):
        features[:, band : min(band + rng.integers(6), NUM_MELS)] = 0
    for start in rng.integers(len(features), size=3):
        features[start : start + rng.integers(8)] = 0
    if rng.random() < 0.04:
        features[:, NUM_MELS:] = 0
