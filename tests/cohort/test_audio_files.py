"""Audio as recorders and editors save it."""

import os
import struct
import subprocess
import sys
import tracemalloc

import numpy as np
import parselmouth
import pytest
import soundfile
from scipy.signal import lfilter

from tests.cohort.clinic import prepare_files, run_step, table, voice
from tests.cohort.recorders import chunk, nsp, write


def read(path, *options):
    return prepare_files(path.parent / "out", path, *options)[str(path)]


def error_db(samples, expected):
    """Away from the edges, where a resampler rings."""
    inner = slice(400, len(expected) - 400)
    return 10 * np.log10(np.mean((samples[inner] - expected[inner]) ** 2) / np.mean(expected**2))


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
    clinic.prepare("--channel", 2, task="speech")
    samples, _ = soundfile.read(clinic.out / "wav" / f"{clinic.cohort()['01.wav']['utterance']}.wav")
    assert error_db(samples, microphone) < -55


SUFFIXES = ("wav", "w64", "caf", "aiff", "flac", "mp3", "aac", "ogg", "m4a", "wma", "mka", "nsp")


@pytest.mark.parametrize("suffix", [*SUFFIXES, "rf64", "au", "nist", "wv", "webm", "avi"])
def test_a_truncated_file_is_never_used(tmp_path, suffix):
    path = write(tmp_path / f"a.{suffix}", voice(0, seconds=6))
    assert len(read(path)) == pytest.approx(96000, abs=2500)
    whole = path.read_bytes()
    for size in len(whole) * 2 // 3, len(whole) * 9 // 10, 44 + 4096:
        path.write_bytes(whole[:size])
        assert str(read(path)) in ("truncated", "unreadable")


def test_a_cut_mp3_without_a_length_header_is_refused(tmp_path):
    path = write(tmp_path / "a.mp3", voice(0, seconds=3))
    headless = path.read_bytes().replace(b"Xing", bytes(4))
    path.write_bytes(headless)
    assert len(read(path)) >= 48000
    path.write_bytes(headless[: len(headless) // 2])
    assert read(path) == "truncated"


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("tail", [bytes(3000), b"TAG" + b"a title".ljust(125)], ids=["zeros", "tag"])
def test_bytes_after_the_sound_change_nothing(tmp_path, suffix, tail):
    path = write(tmp_path / f"a.{suffix}", voice(0))
    expected = read(path)
    path.write_bytes(path.read_bytes() + tail)
    samples = read(path)
    assert len(samples) == pytest.approx(len(expected), abs=1200)
    assert np.array_equal(samples[:15000], expected[:15000])


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24"])
@pytest.mark.parametrize("error", [-5000, 8, 5000])
def test_only_the_size_of_the_sound_matters_in_a_wav_header(tmp_path, subtype, error):
    data = bytearray(write(tmp_path / "a.wav", voice(0), subtype=subtype).read_bytes())
    data[4:8] = struct.pack("<I", len(data) + error)
    (tmp_path / "a.wav").write_bytes(data + chunk(b"LIST", bytes(900))[:100])
    assert len(read(tmp_path / "a.wav")) == 16000


def test_a_header_that_hides_most_of_the_sound_is_refused(tmp_path):
    data = bytearray(write(tmp_path / "a.wav", voice(0)).read_bytes())
    data[40:44] = struct.pack("<I", 8192)
    (tmp_path / "a.wav").write_bytes(data)
    assert read(tmp_path / "a.wav") == "unreadable"


def test_a_hole_in_the_middle_is_no_harmless_flaw(tmp_path):
    path = write(tmp_path / "a.flac", voice(0, seconds=3))
    data = path.read_bytes()
    path.write_bytes(data[:9000] + bytes(8000) + data[17000:])
    assert str(read(path)) in ("truncated", "unreadable")


@pytest.mark.parametrize("names", [[b"SDA_"], [b"SD_B"], [b"SDA_", b"SD_B"]])
@pytest.mark.parametrize(
    "extra", [b"", chunk(b"NOTE", "王小明.".encode("big5")), chunk(b"MKA_", b"\x64\0\0\0marker.")]
)
def test_nsp_channels_are_those_that_praat_reads(tmp_path, names, extra):
    path = tmp_path / "a.nsp"
    path.write_bytes(nsp({name: voice(seed) for seed, name in enumerate(names)}, 16000, extra))
    (sound,) = parselmouth.praat.call("Read from file", str(path))
    assert sound.n_channels == len(names)
    for number, expected in enumerate(sound.values, 1):
        assert np.array_equal(read(path, "--channel", number), expected)


def test_two_nsp_channels_follow_the_rule_for_channels_and_must_both_be_there(tmp_path):
    path, apart = tmp_path / "a.nsp", nsp({b"SDA_": voice(0), b"SD_B": voice(1)}, 16000)
    for data in apart, nsp({b"SDAB": np.c_[voice(0), voice(1)]}, 16000):
        path.write_bytes(data)
        assert read(path) == "channel not chosen"
        assert error_db(read(path, "--channel", 2), voice(1)) < -55
    path.write_bytes(apart[: apart.index(b"SD_B")])
    assert read(path) == "truncated"


def test_the_odd_files_of_a_real_clinic_each_get_their_row(tmp_path, shared):
    folder = shared.parent / "cases/files"
    found = prepare_files(tmp_path / "out", folder, "--channel", 1)
    outcome = {
        name.removeprefix(f"{folder}/"): it if isinstance(it, str) else round(len(it) / 16000, 1)
        for name, it in found.items()
    }
    assert outcome == {
        **dict.fromkeys(["cut.caf", "cut.w64", "cut.wav"], "truncated"),
        **dict.fromkeys(["two_channels.nsp", "channel_b.nsp", "padded_note.nsp", "marker_first.nsp"], 2.0),
        **{"trailing_zeros.mp3": 2.1, "joined.mp3": 4.2, "riff_size_too_big.wav": 2.0},
        **{"video.avi": 1.7, "video.mkv": 2.3, "video.wmv": 2.0, "phone.3ga": 1.5},
    }


def test_a_folder_gives_every_file_that_holds_sound_whatever_its_name(tmp_path):
    folder = tmp_path / "new"
    folder.mkdir()
    write(folder / "a.wav", voice(0)).rename(folder / "REC001")
    write(folder / "a.mp3", voice(1)).rename(folder / "REC002.dat")
    (folder / "broken.avi").write_bytes(b"RIFF")
    (folder / "labels.csv").write_text("file,diagnosis\n" * 50)
    (folder / "photo.jpg").write_bytes(np.random.default_rng(0).bytes(50000))
    found = prepare_files(tmp_path / "out", folder)
    assert sorted(name.removeprefix(f"{folder}/") for name in found) == ["REC001", "REC002.dat", "broken.avi"]


def test_a_long_file_never_lies_in_memory_at_its_own_rate(tmp_path):
    stereo = np.tile(np.outer(voice(0, 96000), [1, 0.5]), (30, 1))
    path = write(tmp_path / "a.wav", stereo, 96000, subtype="PCM_24")
    tracemalloc.start()
    run_step("prepare-audio", tmp_path / "out", path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(table(tmp_path / "out/key.tsv")) == 1 and peak < stereo.size * 4


def test_a_plain_wav_is_read_without_ffmpeg(tmp_path):
    path = write(tmp_path / "a.wav", voice(0, 44100), 44100)
    argv = [sys.executable, "-X", "importtime", "-m", "vcd_mandarin", "prepare-audio", tmp_path / "out", path]
    lines = subprocess.run(argv, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "soxr" in imported and not imported & {"av", "scipy", "soundfile", "parselmouth"}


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
