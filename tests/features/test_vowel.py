"""What `recommended` sees of a held vowel."""

import numpy as np
import pytest
import soxr

from tests.features.synthetic import RATE, vowel
from vcd_mandarin.features.vowel import COLUMNS, describe_vowel

VOICE = {"jitter": 0.005, "shimmer": 0.04, "hnr_db": 20}


def columns(samples, prefix):
    return describe_vowel(samples)[np.char.startswith(COLUMNS, prefix)]


def test_neither_gain_nor_silence_nor_length_nor_sample_rate_matters():
    samples = vowel(**VOICE, seconds=4)
    expected = describe_vowel(samples)
    assert describe_vowel(samples / 8) == pytest.approx(expected, abs=0.001)
    telephone = soxr.resample(soxr.resample(samples, RATE, 8000), 8000, RATE)
    for changed in np.pad(samples, RATE), samples[: 2 * RATE], telephone:
        assert describe_vowel(changed) == pytest.approx(expected, abs=0.7)


def test_noise_lowers_harmonicity_and_shimmer_raises_flux():
    clear = vowel(**VOICE)
    assert (columns(vowel(**VOICE | {"hnr_db": 0}), "harmonicity") < columns(clear, "harmonicity")).all()
    assert (columns(vowel(**VOICE | {"shimmer": 0.2}), "flux")[:5] > columns(clear, "flux")[:5]).all()


def test_the_harmonics_of_a_sawtooth_fall_by_their_number():
    time = np.arange(RATE) / RATE
    levels = columns(3000 * sum(np.sin(2 * np.pi * k * 187.5 * time) / k for k in range(1, 12)), "harmonic_")
    assert levels - levels[0] == pytest.approx(-20 * np.log10([1, 2, 3, 4]), abs=0.2)


def test_a_glide_changes_the_pitch_by_its_known_rate():
    phase = 2 * np.pi * np.cumsum(150 * 2 ** (np.arange(2 * RATE) / RATE * 2 / 12)) / RATE
    changes = np.exp(columns(3000 * sum(np.sin(k * phase) / k for k in range(1, 12)), "pitch_change"))
    assert changes == pytest.approx(2 * np.array([0.01, 0.03, 0.08, 0.16]), abs=0.01)


def test_a_vowel_too_short_to_describe_is_unknown():
    assert np.isnan(describe_vowel(vowel(seconds=0.1))).all()
