"""The clinical measures, against vowels whose true values are known and against Praat run by hand."""

import numpy as np
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call

from tests.features.synthetic import RATE, vowel
from vcd_mandarin.features.praat import measure_speech, measure_vowel
from vcd_mandarin.features.steady import steady_middle


@pytest.mark.parametrize("hertz", [62, 110, 230, 420])
def test_f0_is_the_known_pitch(hertz):
    measures = measure_vowel(vowel(hertz, seconds=1))
    assert measures["f0_hz"] == pytest.approx(hertz, rel=0.002)
    assert measures["f0_sd_hz"] < 0.5 and measures["jitter_local"] < 0.001


@pytest.mark.parametrize("jitter", [0.003, 0.01, 0.02])
def test_jitter_is_the_known_fraction(jitter):
    assert measure_vowel(vowel(jitter=jitter))["jitter_local"] == pytest.approx(jitter, rel=0.1)


@pytest.mark.parametrize("shimmer", [0.03, 0.1])
def test_shimmer_is_the_known_fraction(shimmer):
    assert measure_vowel(vowel(shimmer=shimmer))["shimmer_local"] == pytest.approx(shimmer, rel=0.1)


def test_hnr_is_the_known_ratio_and_cpps_falls_with_it():
    found = [measure_vowel(vowel(hnr_db=hnr, seconds=1)) for hnr in (5, 15, 25)]
    assert [measures["hnr_db"] for measures in found] == pytest.approx([5, 15, 25], abs=1)
    assert (np.diff([measures["cpps_db"] for measures in found]) > 1).all()


def test_only_the_steady_middle_of_a_vowel_counts():
    held, hiss = vowel(150, hnr_db=20, seconds=2), np.random.default_rng(1).normal(0, 10, RATE)
    cough = np.random.default_rng(2).normal(0, 9000, 1200)
    onset = vowel(110, jitter=0.04, seconds=0.15)
    measures = measure_vowel(np.concatenate([hiss, cough, hiss, onset, held, onset, hiss]))
    assert measures["f0_hz"] == pytest.approx(150, rel=0.002) and measures["f0_sd_hz"] < 1
    assert measures["hnr_db"] == pytest.approx(20, abs=1)
    middle = steady_middle(vowel(seconds=9))
    assert (middle.start / RATE, middle.stop / RATE) == pytest.approx((3, 6), abs=0.05)


def test_only_the_voiced_parts_of_speech_count_and_its_syllables_give_the_rate():
    syllable = vowel(150, hnr_db=15, seconds=0.3)
    syllable *= np.hanning(len(syllable)) ** 0.25
    hiss = np.random.default_rng(1).normal(0, 300, 8000 - len(syllable))
    measures = measure_speech(np.tile(np.r_[syllable, hiss], 8))
    assert measures["f0_hz"] == pytest.approx(150, rel=0.005)
    assert measures["hnr_db"] == pytest.approx(15, abs=2.5)
    assert measures["syllables_per_s"] == pytest.approx(8 / 3.8, rel=0.02)


def test_what_cannot_be_measured_is_missing_and_never_zero():
    noise = np.random.default_rng(0).normal(0, 1000, RATE)
    assert measure_vowel(noise).keys() == {"hnr_db", "cpps_db"}
    assert not measure_speech(noise)
    for samples in np.zeros(RATE), vowel(seconds=0.1), np.ones(10):
        assert not measure_vowel(samples) and not measure_speech(samples)


def test_real_vowels_get_the_numbers_that_praat_gives_with_its_usual_settings(shared):
    for file in sorted((shared / "svd/vowels").iterdir())[::80]:
        samples = soundfile.read(file)[0]
        sound, measures = parselmouth.Sound(samples[steady_middle(samples)], RATE), measure_vowel(samples)
        pulses = call(sound, "To PointProcess (periodic, cc)", 75, 600)
        jitter = call(pulses, "Get jitter (local)", 0, 0, 0.0001, 0.02, 1.3)
        hnr = call(call(sound, "To Harmonicity (cc)", 0.01, 75, 0.1, 1.0), "Get mean", 0, 0)
        settings = "no", 0.01, 0.001, 60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust"
        cpps = call(call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50), "Get CPPS", *settings)
        assert (measures["jitter_local"], measures["hnr_db"]) == pytest.approx((jitter, hnr))
        assert measures["cpps_db"] == pytest.approx(cpps, abs=0.2)
