import numpy as np
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call

from vcd_mandarin.features.voice import MEASURES, measure_voice


def tone(hertz, noise_db=-60):
    time = np.arange(16000) / 16000
    wave = sum(np.sin(2 * np.pi * k * hertz * time) / k for k in range(1, 12))
    noise = np.random.default_rng(0).normal(size=len(time)) * wave.std() * 10 ** (noise_db / 20)
    return 3000 * (wave + noise)


def median(samples, measure):
    return np.median(measure_voice(samples)[:, MEASURES.index(measure)])


@pytest.mark.parametrize("hertz", [80, 123.4, 220, 410])
def test_pitch_is_that_of_a_known_tone(hertz):
    assert 100 * 2 ** (median(tone(hertz), "pitch") / 12) == pytest.approx(hertz, rel=0.005)


@pytest.mark.parametrize("noise_db", [0, -10, -20])
def test_harmonicity_is_the_known_ratio_to_noise(noise_db):
    assert median(tone(200, noise_db), "harmonicity") == pytest.approx(-noise_db, abs=1)


def test_the_first_harmonic_of_a_sawtooth_leads_by_six_decibels():
    assert median(tone(200), "first_harmonic") == pytest.approx(6, abs=0.5)


@pytest.mark.parametrize("samples", [np.zeros(1600), np.ones(100), np.r_[np.zeros(8000), tone(150)]])
def test_silence_gives_finite_values(samples):
    assert np.isfinite(measure_voice(samples)).all()


def test_measures_follow_praat_on_real_voices(shared):
    ours, praat, pitch_errors = [], [], []
    for path in sorted((shared / "svd" / "audio").iterdir())[::24]:
        samples = soundfile.read(path, dtype="int16")[0]
        sound, measures = parselmouth.Sound(samples / 32768, 16000), measure_voice(samples)
        times = 0.0125 + 0.01 * np.arange(len(measures))
        pitch, harmonicity = sound.to_pitch(0.01, 65, 500), sound.to_harmonicity_ac(0.01, 65, 0.1, 3)
        hertz = np.array([pitch.get_value_at_time(time) for time in times])
        voiced = ~np.isnan(hertz)
        pitch_errors += np.abs(12 * np.log2(hertz / 100) - measures[:, 0])[voiced].tolist()
        cepstrogram = call(sound, "To PowerCepstrogram", 65, 0.01, 8000, 50)
        cpps = call(
            cepstrogram,
            "Get CPPS",
            False,
            0.03,
            0.0003,
            65,
            500,
            0.05,
            "parabolic",
            0.001,
            0,
            "Straight",
            "Least squares",
        )
        praat.append([call(harmonicity, "Get mean", 0, 0), cpps])
        ours.append(
            [
                measures[voiced, MEASURES.index("harmonicity")].mean(),
                measures[:, MEASURES.index("cepstral_peak")].mean(),
            ]
        )
    assert np.mean(np.array(pitch_errors) < 1) > 0.9
    for own, reference in zip(np.transpose(ours), np.transpose(praat), strict=True):
        assert np.corrcoef(own, reference)[0, 1] > 0.9
