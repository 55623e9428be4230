"""Audio as recorders and editors save it."""

import os
import struct

import av
import numpy as np
import pytest
import soundfile
from scipy.signal import lfilter

from tests.cohort.clinic import prepare_files, table, voice


def read(path, *options):
    return prepare_files(path.parent / "out", path, *options)[str(path)]


def error_db(samples, expected):
    """Away from the edges, where a resampler rings."""
    inner = slice(400, len(expected) - 400)
    return 10 * np.log10(np.mean((samples[inner] - expected[inner]) ** 2) / np.mean(expected**2))


def write_m4a(path, samples, rate):
    with av.open(str(path), "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("aac", rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), format="fltp", layout="mono")
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])


def write_nsp(path, samples, rate):
    data = np.rint(samples * 32768).astype("<i2").tobytes()
    header = b"Jan  1 00:00:00 2020" + struct.pack("<IIhh", rate, len(samples), 32767, -1)
    chunks = b"HEDR" + struct.pack("<I", len(header)) + header + b"SDA_" + struct.pack("<I", len(data)) + data
    path.write_bytes(b"FORMDS16" + struct.pack("<I", len(chunks)) + chunks)


def write(path, samples, rate=16000, **options):
    {".m4a": write_m4a, ".nsp": write_nsp}.get(path.suffix.lower(), soundfile.write)(
        path, samples, rate, **options
    )
    return path


@pytest.mark.parametrize(
    ("name", "rate", "options", "max_error_db"),
    [
        ("a.wav", 16000, {"subtype": "PCM_U8"}, -20),
        ("a.WAV", 8000, {"subtype": "PCM_16"}, -55),
        ("a.wav", 96000, {"subtype": "PCM_24"}, -55),
        ("a.wav", 44100, {"subtype": "PCM_32"}, -55),
        ("a.wav", 22050, {"subtype": "FLOAT"}, -55),
        ("a.wav", 16000, {"subtype": "DOUBLE"}, -55),
        ("a.wav", 8000, {"subtype": "ULAW"}, -30),
        ("a.wav", 48000, {"subtype": "PCM_24", "format": "WAVEX"}, -55),
        ("a.wav", 48000, {"format": "RF64"}, -55),
        ("a.flac", 44100, {"subtype": "PCM_24"}, -55),
        ("a.aiff", 44100, {}, -55),
        ("a.NSP", 50000, {}, -55),
        ("a.mp3", 44100, {}, -20),
        ("a.ogg", 44100, {}, -20),
        ("a.ogg", 48000, {"subtype": "OPUS"}, -15),
        ("a.m4a", 44100, {}, -15),
        ("really mp3.wav", 44100, {"format": "MP3"}, -20),
    ],
)
def test_every_format_and_rate_gives_the_same_wave(tmp_path, name, rate, options, max_error_db):
    samples = read(write(tmp_path / name, voice(0, rate), rate, **options))
    assert len(samples) == pytest.approx(16000, abs=400)
    assert error_db(samples, voice(0)) < max_error_db


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_16_bit_samples_at_16_khz_pass_unchanged(tmp_path, name):
    samples = np.random.default_rng(0).integers(-32768, 32768, 70001).astype(np.int16)
    samples[:2] = -32768, 32767
    assert np.array_equal(read(write(tmp_path / name, samples)) * 32768, samples)


def test_a_tone_above_8_khz_does_not_alias(tmp_path):
    whistle = 0.3 * np.sin(2 * np.pi * 11000 * np.arange(48000) / 48000)
    assert error_db(read(write(tmp_path / "a.wav", voice(0, 48000) + whistle, 48000)), voice(0)) < -55


@pytest.mark.parametrize("gain", [6, 32768])
def test_float_audio_above_full_scale_is_not_clipped(tmp_path, gain):
    samples = read(write(tmp_path / "a.wav", gain * voice(0), subtype="FLOAT"))
    assert error_db(samples, voice(0) / np.abs(voice(0)).max()) < -60


@pytest.mark.parametrize("gains", [(1, 1), (1, 0), (0, 1), (1, -1), (1, 0.5), (0, 0, 1, 1, 0, 0, 0, 0)])
def test_channels_that_hold_one_signal_give_that_signal(tmp_path, gains):
    hiss = np.random.default_rng(0).normal(0, 3e-5, (16000, len(gains)))
    assert error_db(read(write(tmp_path / "a.wav", np.outer(voice(0), gains) + hiss)), voice(0)) < -55


def test_two_spaced_microphones_need_no_choice(tmp_path):
    left = voice(0, 48000)
    path = write(tmp_path / "a.wav", np.c_[left, np.roll(left, 50)], 48000)
    assert error_db(read(path), voice(0)) < -55


def test_a_microphone_beside_an_electroglottograph_needs_a_channel(clinic):
    contact = 0.5 * ((np.arange(16000) % 128) / 128 - 0.5)
    microphone = 0.1 * lfilter([1, -1], [1, -1.85, 0.95], contact)
    clinic.record("01.wav", np.c_[contact, microphone])
    assert "--channel" in clinic.refusal(exclude_bad_recordings=True)
    assert "no channel 3" in clinic.refusal("--channel", 3)
    clinic.prepare("--channel", 2)
    samples, _ = soundfile.read(clinic.out / "wav" / f"{clinic.cohort()['01.wav']['utterance']}.wav")
    assert error_db(samples, microphone) < -55


@pytest.mark.parametrize("suffix", ["wav", "rf64", "aiff", "flac", "mp3", "ogg", "m4a", "nsp"])
def test_a_truncated_file_is_never_used(tmp_path, suffix):
    path = write(tmp_path / f"a.{suffix}", voice(0, seconds=6))
    whole = path.read_bytes()
    for size in len(whole) * 2 // 3, 44 + 4096:
        path.write_bytes(whole[:size])
        assert str(read(path)) in ("truncated", "unreadable")


@pytest.mark.parametrize("size", [0, 0x7FFFF000, 0xFFFFFFFF])
def test_a_wav_written_through_a_pipe_is_whole(tmp_path, size):
    data = bytearray(write(tmp_path / "a.wav", voice(0)).read_bytes())
    data[4:8] = data[40:44] = struct.pack("<I", size)
    (tmp_path / "a.wav").write_bytes(data)
    assert len(read(tmp_path / "a.wav")) == 16000


def test_tags_in_big5_do_not_spoil_a_file(tmp_path):
    mp3 = write(tmp_path / "a.mp3", voice(0))
    mp3.write_bytes(mp3.read_bytes() + (b"TAG" + "王小明".encode("big5")).ljust(128, b"\0"))
    wav = write(tmp_path / "a.wav", voice(0))
    tag = b"INFOINAM" + struct.pack("<I", 6) + "王小明".encode("big5")
    wav.write_bytes(wav.read_bytes() + b"LIST" + struct.pack("<I", len(tag)) + tag)
    assert len(read(mp3)) == len(read(wav)) == 16000


def test_each_bad_file_gets_its_reason_and_the_good_one_goes_on(tmp_path):
    folder = tmp_path / "new"
    folder.mkdir()
    write(folder / "good.wav", voice(0))
    write(folder / "zeros.wav", np.zeros(16000))
    write(folder / "offset.wav", np.full(16000, 0.2))
    write(folder / "click.wav", voice(0, seconds=0.02))
    write(folder / "header.wav", np.zeros(0))
    write(folder / "long.wav", voice(0, seconds=3))
    write(folder / "slow.wav", voice(0, 4000), 4000)
    write(folder / "nan.wav", np.r_[voice(0), np.nan], subtype="FLOAT")
    (folder / "empty.wav").touch()
    (folder / "text.wav").write_text("not audio\n" * 50)
    (folder / "playlist.wav").write_text("ffconcat version 1.0\nfile good.wav\n")
    found = prepare_files(tmp_path / "out", folder, folder / "gone.wav", "--set=max-seconds=2")
    assert len(found.pop(f"{folder}/good.wav")) == 16000
    assert {name.removeprefix(f"{folder}/").removesuffix(".wav"): why for name, why in found.items()} == {
        **dict.fromkeys(["zeros", "offset"], "silent"),
        **dict.fromkeys(["click", "header"], "too short"),
        **dict.fromkeys(["slow", "nan", "empty", "text", "playlist"], "unreadable"),
        "long": "too long",
        "gone": "file missing",
    }


def test_level_and_clipping_are_measured_before_resampling(tmp_path):
    sine = np.sin(2 * np.pi * 100 * np.arange(48000) / 48000)
    read(write(tmp_path / "a.wav", 0.1 * sine, 48000, subtype="PCM_24"))
    (row,) = table(tmp_path / "out/cohort.tsv")
    assert (row["sample_rate"], row["codec"], row["level_db"], row["clipped"]) == (
        "48000",
        "pcm_s24le",
        "-23.01",
        "0.0",
    )
    read(write(tmp_path / "a.wav", (2 * sine).clip(-1, 1), 48000))
    assert float(table(tmp_path / "out/cohort.tsv")[0]["clipped"]) == pytest.approx(2 / 3, abs=0.01)


def test_a_file_name_that_is_not_utf8_is_read(tmp_path):
    path = write(tmp_path / "a.wav", voice(0)).rename(tmp_path / os.fsdecode("王.wav".encode("big5")))
    assert len(read(path)) == 16000
