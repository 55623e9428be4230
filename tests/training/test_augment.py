import numpy as np
import pytest
from scipy.signal import lfilter

from tests.training.test_training_maths import kaldi, vowel
from vcd_mandarin.training import batches, rooms, voices
from vcd_mandarin.training.augment import augment
from vcd_mandarin.training.features import FRAME_WIDTH, NUM_MELS, RAW_LOG_PITCH, SPECTRUM, Track, mel_power
from vcd_mandarin.training.pitch_tracks import degrade
from vcd_mandarin.training.store import Stored
from vcd_mandarin.training.units import COLUMN, UNITS


def kaldi_power(folder, samples):
    data = 16000, samples.astype(np.int16)
    return mel_power(kaldi(folder, "compute-spectrogram-feats", "--dither=0", data=data))


def test_mixed_spectra_vary_as_the_spectra_of_mixed_sounds_do(tmp_path):
    rng = np.random.default_rng(1)
    sound, noise = (lfilter([1], [1, -0.5], rng.normal(0, 1000, 320000)) for _ in range(2))
    power, real = kaldi_power(tmp_path, sound), kaldi_power(tmp_path, sound + noise)
    mixed = rooms.mix(power, np.broadcast_to(kaldi_power(tmp_path, noise).mean(axis=0), power.shape), rng)
    np.testing.assert_allclose(mixed.mean(axis=0), real.mean(axis=0), rtol=0.1)
    np.testing.assert_allclose(mixed.std(axis=0), real.std(axis=0), rtol=0.15)


def test_an_echo_has_the_energy_and_the_decay_that_were_asked_for(monkeypatch):
    monkeypatch.setattr(rooms, "REVERBERATION_SECONDS", (0.5, 0.5))
    click = np.zeros((100, NUM_MELS), np.float32)
    click[10] = 1
    rng = np.random.default_rng(0)
    heard = np.mean([rooms.add_echo(click, 0, rng)[:, :10] for _ in range(200)], axis=(0, 2))
    assert not heard[:10].any()
    assert heard.sum() == pytest.approx(2, rel=0.1)
    assert 10 * np.log10(heard[15] / heard[25]) == pytest.approx(60 * 0.1 / 0.5, abs=1.5)


def test_noise_is_as_far_below_the_sound_as_was_asked_for():
    power = np.outer(np.ones(400), 1e6 * rooms.PRE_EMPHASIS)
    rng = np.random.default_rng(0)
    added = [((rooms.add_noise(power, 10, rng) - power) / rooms.PRE_EMPHASIS).mean() for _ in range(40)]
    assert np.median(added) == pytest.approx(1e5, rel=0.2)


def test_breath_is_heard_only_with_the_voice():
    power = np.zeros((60, NUM_MELS))
    power[20:40, :10] = 1e6
    breathy = voices.add_breath(power, 1.0, np.random.default_rng(0))
    assert breathy[20:40, 25:].all() and not breathy[:19].any() and not breathy[41:].any()


@pytest.mark.parametrize("track", [Track.NEAR, Track.FAR, Track.HOARSE])
def test_kaldi_finds_a_degraded_copy_less_periodic(tmp_path, track):
    rate, samples = vowel(125, 700)
    copy = degrade(samples.astype(float), track, np.random.default_rng(0)).astype(np.int16)
    clean, degraded = (kaldi(tmp_path, "compute-kaldi-pitch-feats", data=(rate, x)) for x in (samples, copy))
    assert degraded.shape == clean.shape
    assert degraded[:, 0].mean() < clean[:, 0].mean()


@pytest.mark.filterwarnings("error")
def test_speech_beside_digital_silence_gives_finite_features():
    rng = np.random.default_rng(0)
    frames = np.zeros((60, FRAME_WIDTH), np.float32)
    silent = np.arange(60) >= 30
    frames[:, SPECTRUM] = np.where(silent[:, None], -15.9, rng.normal(22, 2, (60, 257)))
    frames[:, RAW_LOG_PITCH] = np.log(150)
    assert all(np.isfinite(augment(frames, silent, rng)).all() for _ in range(150))


def test_a_row_never_parts_two_third_tones():
    units = np.array([COLUMN[name] for name in ["sil", "n", "i3", "h", "ao3", "m", "a5", "sil"]])
    labels = np.repeat(units, 8).astype(np.uint8)
    utterance = Stored("0", "a", False, units[1:-1], np.zeros((len(labels), FRAME_WIDTH), np.float16), labels)
    rng = np.random.default_rng(0)
    rows = [batches.splice_row([utterance], rng)[1] for _ in range(20)]
    assert {UNITS[unit] for row in rows for unit in row[1:][row[:-1] == COLUMN["i3"]]} == {"i3", "h"}
