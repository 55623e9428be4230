"""Finds recordings that are one sound saved twice: in another coding, at another gain or rate, or trimmed.

The fine detail of a recording's long-term spectrum is a pattern of its own, which survives all of those.
It finds the few likely pairs among thousands. The two waves then decide: in a copy, one is the other
through a fixed filter, which no second take is.
"""

import wave
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.cohort.records import SAMPLE_RATE
from vcd_mandarin.tables import read_keyed

FINGERPRINTS = "fingerprints"
# Every coding, the telephone's too, keeps the wave between these frequencies.
_RATE, _LOW_HZ, _HIGH_HZ = 4000, 150, 1850
_FINGERPRINT_WINDOW, _COHERENCE_WINDOW, _FADE, _SHORTEST = 2048, 256, 100, 1200  # samples at _RATE
_SMOOTHING_BINS = 5
# The fingerprints of unrelated recordings correlate by 0, with an SD of 0.04.
_MIN_SIMILARITY, _MAX_CANDIDATES = 0.12, 4
# The share of the energy that two waves have in common, and the same with all frequencies counting alike.
# A shared noise or beep passes only the second test, and two vowels of one pitch only the first.
_MIN_SHARED_ENERGY, _MIN_COHERENCE = 0.7, 0.4
_BLOCK = 256


class Take(NamedTuple):
    fingerprint: str
    wav: Path  # as stage 0 writes it


def fingerprint(samples: Ints) -> str:
    """For each 2 Hz of the long-term spectrum, whether it is above its neighbours: bits, in hexadecimal."""
    padded = np.pad(_narrow(samples), _FINGERPRINT_WINDOW)
    magnitude = sum(np.abs(block).sum(axis=0) for block in _spectra(padded, _FINGERPRINT_WINDOW))
    level = np.log(magnitude + 1e-9)
    around = np.convolve(level, np.full(_SMOOTHING_BINS, 1 / _SMOOTHING_BINS), "same")
    return np.packbits(level > around).tobytes().hex()


def copies_among(takes: Sequence[Take]) -> list[tuple[int, int]]:
    """Pairs of indices, the lower first, of takes that are one sound."""
    pairs = {(min(pair), max(pair)) for pair in _candidates(takes, takes) if pair[0] != pair[1]}
    return [(i, j) for i, j in sorted(pairs) if _same_sound(takes[i].wav, takes[j].wav)]


def training_copies(new_dir: Path, study_dir: Path) -> dict[str, str] | None:
    """For each utterance of one data directory that is a copy of one in the other, that other utterance.

    None if `study_dir` no longer has the fingerprints and the audio that it takes to tell.
    """
    if not (study_dir / FINGERPRINTS).is_file():
        return None
    new, known = _read_takes(new_dir), _read_takes(study_dir)
    if not all(take.wav.is_file() for take in known.values()):
        return None
    names, known_names = list(new), list(known)
    return {
        names[i]: known_names[j]
        for i, j in _candidates(list(new.values()), list(known.values()))
        if _same_sound(new[names[i]].wav, known[known_names[j]].wav)
    }


def _read_takes(data_dir: Path) -> dict[str, Take]:
    table = read_keyed(data_dir / FINGERPRINTS)
    return {utterance: Take(bits, data_dir / "wav" / f"{utterance}.wav") for utterance, bits in table.items()}


def _candidates(takes: Sequence[Take], others: Sequence[Take]) -> Iterator[tuple[int, int]]:
    """Each take with the few others whose fingerprints are most like its own."""
    if not (takes and others):
        return
    signs, other_signs = _signs(takes), _signs(others)
    for start in range(0, len(takes), _BLOCK):
        for index, similarity in enumerate(signs[start : start + _BLOCK] @ other_signs.T, start):
            alike = np.flatnonzero(similarity >= _MIN_SIMILARITY * signs.shape[1])
            for other in alike[np.argsort(-similarity[alike], kind="stable")[:_MAX_CANDIDATES]]:
                yield index, int(other)


def _signs(takes: Sequence[Take]) -> Floats:
    packed = np.array([np.frombuffer(bytes.fromhex(take.fingerprint), np.uint8) for take in takes])
    return np.unpackbits(packed, axis=1).astype(np.float32) * 2 - 1


def _same_sound(first: Path, second: Path) -> bool:
    """Whether at least half of the shorter recording is in the longer one."""
    short, long = sorted((_narrow(_read_wav(first)), _narrow(_read_wav(second))), key=len)
    if np.array_equal(short, long):
        return True
    needed, lag = max(_SHORTEST, len(short) / 2), _lag(short, long)
    short, long = short[max(0, -lag) :], long[max(0, lag) :]
    overlap = min(len(short), len(long))
    if overlap < needed:
        return False
    one, other = (np.vstack(list(_spectra(part[:overlap], _COHERENCE_WINDOW))) for part in (short, long))
    power, other_power = (np.sum(np.abs(part) ** 2, axis=0, dtype=np.float64) + 1e-9 for part in (one, other))
    coherence = np.abs(np.sum(one * other.conj(), axis=0, dtype=np.complex128)) ** 2 / (power * other_power)
    shared_energy = max(np.average(coherence, weights=weights) for weights in (power, other_power))
    return bool(shared_energy >= _MIN_SHARED_ENERGY and coherence.mean() >= _MIN_COHERENCE)


def _lag(short: Floats, long: Floats) -> int:
    """Where in `long` the start of `short` lies. Whitening keeps a vowel's next period from fitting too."""
    size = 1 << (len(short) + len(long)).bit_length()
    cross = np.fft.rfft(long, size) * np.fft.rfft(short, size).conj()
    cross /= np.abs(cross) ** 0.8 + 1e-9
    lag = int(np.abs(np.fft.irfft(cross)).argmax())
    return lag if lag < len(long) else lag - size


def _read_wav(path: Path) -> Ints:
    with path.open("rb") as file, wave.open(file) as reader:
        return np.frombuffer(reader.readframes(reader.getnframes()), "<i2")


def _narrow(samples: Ints) -> Floats:
    """At _RATE, and faded in and out: the click of a cut would be the same in unrelated recordings."""
    narrow: Floats = soxr.resample(samples.astype(np.float32), SAMPLE_RATE, _RATE)
    narrow -= narrow.mean()
    fade = np.hanning(2 * _FADE)[: min(_FADE, len(narrow))]
    narrow[: len(fade)] *= fade
    narrow[len(narrow) - len(fade) :] *= fade[::-1]
    return narrow


def _spectra(narrow: Floats, width: int) -> Iterator[NDArray[Any]]:
    """Blocks of (frames, frequencies), complex."""
    hertz, window = np.fft.rfftfreq(width, 1 / _RATE), np.hanning(width).astype(np.float32)
    frames = sliding_window_view(narrow, width)[:: width // 4]
    for start in range(0, len(frames), _BLOCK):
        yield np.fft.rfft(frames[start : start + _BLOCK] * window)[:, (hertz >= _LOW_HZ) & (hertz < _HIGH_HZ)]
