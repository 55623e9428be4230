"""Data directories, folders and jobs."""

import shutil

import numpy as np
import pytest
import soundfile

from tests.ppg import builders, layouts
from tests.ppg.builders import kaldi, write_files
from tests.ppg.running import contents, import_am, make_ppg, refusal
from vcd_mandarin.ppg import denominator
from vcd_mandarin.ppg.graph import parse_graph
from vcd_mandarin.ppg.posteriors import to_phones


@pytest.fixture(scope="module")
def model(tmp_path_factory, parts):
    folder = tmp_path_factory.mktemp("model")
    write_files(folder / "s5", layouts.aishell(parts))
    import_am(folder / "s5" / layouts.TDNN, folder / "am", "--pitch", "offline", "--use-xent-output", "true")
    return folder / "am"


@pytest.fixture(scope="module")
def plain(tmp_path_factory, voices, model):
    return make_ppg(voices, model, tmp_path_factory.mktemp("plain"))


def test_a_posteriorgram_depends_neither_on_other_files_nor_on_the_jobs(tmp_path, voices, model, plain):
    builders.write_voice(tmp_path / "other.wav", 2, seed=5)
    wav_scp = f"a {voices}/short.wav\nb {tmp_path}/other.wav\nc {voices}/long.wav\n"
    write_files(tmp_path / "data", {"wav.scp": wav_scp, "utt2spk": "a s\nb s\nc s\n", "spk2utt": "s a b c\n"})
    found = make_ppg(tmp_path / "data", model, tmp_path / "ppg", nj=2)
    np.testing.assert_array_equal(found["a"], plain["short"])
    np.testing.assert_array_equal(found["c"], plain["long"])


def test_pipes_segments_and_relative_paths_work_in_odd_folders(tmp_path, voices, model, plain):
    home = tmp_path / "聲帶 study, JOB $1"
    shutil.copytree(model, home / "my model")
    samples = [soundfile.read(voices / f"{name}.wav", dtype="int16")[0] for name in ("short", "long")]
    soundfile.write(home / "both 一.wav", np.concatenate(samples), 16000)
    # The pipe swallows its standard input, as ffmpeg does.
    wav_scp = "file both 一.wav\npipe cat - >/dev/null; cat 'both 一.wav' |\n"
    write_files(home / "a,b", {"wav.scp": wav_scp, "segments": "王-1 file 0 0.9\n王-2:x pipe 0 0.9\n"})
    before = contents(home)

    found = make_ppg("a,b", "my model", "out, 結果", cwd=home, nj=9)
    assert list(found) == ["王-1", "王-2:x"]
    for ppg in found.values():
        np.testing.assert_array_equal(ppg, plain["short"])
    shutil.rmtree(home / "out, 結果")
    assert contents(home) == before


def test_audio_at_a_higher_rate_is_downsampled_and_at_a_lower_one_refused(tmp_path, model):
    for rate in (8000, 44100):
        builders.write_voice(tmp_path / f"{rate}.wav", 1, seed=0, rate=rate)
        write_files(tmp_path / str(rate), {"wav.scp": f"utt {tmp_path}/{rate}.wav\n"})
    # 98 frames of 10 ms, subsampled by 3.
    assert make_ppg(tmp_path / "44100", model, tmp_path / "ppg")["utt"].shape == (33, 5)
    assert "utt is sampled at 8000 Hz" in refusal("make_ppg.sh", tmp_path / "8000", model, tmp_path / "ppg")
    assert not (tmp_path / "ppg/ppg.scp").exists()


def test_a_recording_that_gives_no_frames_is_named(tmp_path, parts, voices):
    write_files(tmp_path / "vosk", layouts.vosk(parts))
    builders.write_voice(tmp_path / "click.wav", 0.01, seed=0)
    write_files(tmp_path, {"data/wav.scp": f"click {tmp_path}/click.wav\nshort {voices}/short.wav\n"})
    message = refusal("make_ppg.sh", "--nj", 1, tmp_path / "data", tmp_path / "vosk", tmp_path / "ppg")
    assert "too short: click" in message
    assert not (tmp_path / "ppg/ppg.scp").exists()


def test_a_cut_off_recording_is_named_however_wav_scp_reaches_it(tmp_path, voices, model):
    whole = (voices / "long.wav").read_bytes()
    (tmp_path / "cut.wav").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "cut.ark").write_bytes(b"a " + whole + b"b " + whole[: len(whole) // 2])
    sources = {
        "a": "{}/cut.ark:2",
        "b": f"{{}}/cut.ark:{len(whole) + 4}",
        "c": "{}/cut.wav",
        "d": "cat {}/cut.wav |",
    }
    wav_scp = "".join(f"{key} {source.format(tmp_path)}\n" for key, source in sources.items())
    write_files(tmp_path, {"data/wav.scp": wav_scp})
    message = refusal("make_ppg.sh", tmp_path / "data", model, tmp_path / "ppg")
    assert [line.split(":")[0].strip() for line in message.splitlines() if "truncated" in line] == [
        "b",
        "c",
        "d",
    ]


@pytest.mark.parametrize(
    ("wav_scp", "words"), [("a x.wav\na y.wav\n", "a is listed more than once"), ("a gone.wav\n", "gone.wav")]
)
def test_a_bad_wav_scp_is_refused_with_the_item_at_fault(tmp_path, model, wav_scp, words):
    write_files(tmp_path, {"data/wav.scp": wav_scp})
    assert words in refusal("make_ppg.sh", tmp_path / "data", model, tmp_path / "ppg")


def test_forward_backward_in_windows_equals_that_over_the_whole_recording(parts, tmp_path, monkeypatch):
    text = kaldi(f"fstcopy 'scp:echo den {parts}/pitch/den.fst |' ark,t:-", tmp_path)
    output = np.random.default_rng(0).normal(0, 2, (3000, 10)).astype(np.float32)

    def posteriors(pieces):
        occupancy = denominator.Denominator(parse_graph(text), 10).occupancy(np.array_split(output, pieces))
        return to_phones(np.concatenate(list(occupancy)), np.eye(10))

    in_windows = posteriors(7)
    monkeypatch.setattr(denominator, "_WINDOW", len(output))
    np.testing.assert_allclose(in_windows, posteriors(1), atol=1e-5)
