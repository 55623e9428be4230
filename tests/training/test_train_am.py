import io
import runpy
import shutil
from itertools import groupby, islice

import numpy as np
import pytest
import soundfile
import torch

from tests.helpers import ROOT, sh
from tests.training.test_download import aishell_download
from vcd_mandarin.archives import read_scp
from vcd_mandarin.cli.training import am_prepare
from vcd_mandarin.errors import UserError
from vcd_mandarin.tables import read_keyed
from vcd_mandarin.training import batches
from vcd_mandarin.training.corpus import AISHELL_TRANSCRIPT, read_corpus
from vcd_mandarin.training.store import open_store
from vcd_mandarin.training.trainer import Trainer
from vcd_mandarin.training.units import SILENCE

TRAIN = ROOT / "local/train_am.sh"
TEST_UTTERANCES = ["BAC009S0002W0122", "BAC009S0002W0130"]


def make_aishell(folder, transcript, recordings):
    (folder / "transcript").mkdir(parents=True)
    (folder / AISHELL_TRANSCRIPT).write_text(transcript, encoding="utf-8")
    for name, samples in recordings.items():
        (folder / "wav" / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / "wav" / name, samples, 16000)
    return folder


@pytest.fixture(scope="module")
def trained(shared, tmp_path_factory):
    """A run on eight training and two test recordings, packed as AISHELL-1's download is, in a folder with
    an awkward name."""
    folder = tmp_path_factory.mktemp("a b,JOB")
    files = sorted((shared / "aishell1/wav/train").glob("*/*.flac"))[::90]
    names = {f"train/{path.parent.name}/{path.stem}.wav": path for path in files}
    names |= {f"test/S0002/{name}.wav": shared / f"unseen/wav/{name}.flac" for name in TEST_UTTERANCES}
    recordings = {}
    for name, path in names.items():
        soundfile.write(folder / "a.wav", *soundfile.read(path))
        recordings[name] = (folder / "a.wav").read_bytes()
    transcript = b"".join(
        (shared / name).read_bytes() for name in (f"aishell1/{AISHELL_TRANSCRIPT}", "unseen/text")
    )
    (folder / "data_aishell.tgz").write_bytes(aishell_download(transcript, recordings))
    options = ["--nj", 1, "--updates", 2, "--device", "cpu", "--init", ROOT / "resources/starter_am"]
    (folder / "printed").write_text(sh(TRAIN, *options, "data_aishell.tgz", "out", cwd=folder).stdout)
    return folder


def test_the_download_leads_to_the_phone_error_on_its_test_speakers(trained, shared):
    test = trained / "out/test"
    references, heard = read_keyed(test / "reference.txt"), read_keyed(test / "heard.txt")
    assert references == {name: read_keyed(shared / "unseen/phones")[name] for name in TEST_UTTERANCES}
    distance = runpy.run_path(str(shared.parent / "tools/phone_error.py"))["edit_distance"]
    errors = sum(distance(references[name].split(), heard[name].split()) for name in references)
    share = errors / len(" ".join(references.values()).split())
    assert share < 0.4  # two updates from random weights would hear nothing: --init was used
    printed = (trained / "printed").read_text()
    assert (
        printed.startswith(f"phone error {share:.2%}") and printed == (test / "phone_error.txt").read_text()
    )


def test_a_trained_model_gives_posteriorgrams_at_30_ms(trained):
    wav = trained / "a.wav"
    (trained / "wav.scp").write_text("a a.wav\n")
    sh(ROOT / "local/make_ppg.sh", "--nj", 1, ".", "out/model", "ppg", cwd=trained)
    ppg = read_scp(trained / "ppg/ppg.scp")["a"]
    assert ppg.shape[1] == 217
    assert len(ppg) == pytest.approx(soundfile.info(wav).duration / 0.03, abs=2)
    np.testing.assert_allclose(ppg.sum(axis=1), 1, atol=1e-4)


def test_labels_spell_the_transcript_and_frames_stay_on_disk(trained):
    store = open_store(trained / "out/training")
    assert len(store) == 8
    for utterance in store:
        assert [unit for unit, _ in groupby(utterance.labels) if unit != SILENCE] == list(utterance.units)
        assert isinstance(utterance.frames.base.base, np.memmap)


def test_an_interrupted_run_ends_with_the_same_weights(trained, monkeypatch):
    monkeypatch.setattr(batches, "ROWS", 2)
    source = batches.Batches(open_store(trained / "out/training"))
    whole, first, second = (Trainer(3, torch.device("cpu")) for _ in range(3))
    list(whole.train(source, workers=0))
    list(islice(first.train(source, workers=0), 2))
    saved = io.BytesIO()
    torch.save(first.state(), saved)
    second.restore(torch.load(io.BytesIO(saved.getvalue())))
    assert len(list(second.train(source, workers=0))) == 1
    torch.testing.assert_close(second.state()["average"], whole.state()["average"], rtol=0, atol=0)


def test_a_second_run_does_not_overwrite_a_trained_network(trained):
    done = sh(TRAIN, trained / "data_aishell.tgz", trained / "out", check=False)
    assert done.returncode == 1 and "--stage 2" in done.stderr
    assert (trained / "out/training/checkpoint.pt").exists()


def test_only_aishells_transcribed_training_part_is_used(tmp_path):
    names = ["train/S1/a.wav", "train/S1/untranscribed.wav", "train/S2/latin.wav", "test/S3/held_out.wav"]
    make_aishell(tmp_path, "a 银行 中\nlatin 用 APP\nheld_out 中\n", dict.fromkeys(names, np.zeros(9)))
    corpus = read_corpus(tmp_path)
    assert [(u.name, u.speaker, u.units) for u in corpus.utterances] == [
        ("a", "S1", ("ii", "in2", "h", "ang2", "zh", "ong1"))
    ]
    assert (corpus.untranscribed, corpus.unspellable) == (1, 1)


def test_a_test_speaker_who_is_also_trained_on_is_refused(tmp_path):
    make_aishell(tmp_path, "a 中\nb 中\n", dict.fromkeys(["train/S1/a.wav", "test/S1/b.wav"], np.zeros(9)))
    with pytest.raises(UserError, match="test speaker S1 is also"):
        am_prepare([tmp_path], tmp_path / "out")


def test_features_of_another_width_are_refused(trained, tmp_path):
    copy = shutil.copytree(
        trained / "out/training",
        tmp_path / "training",
        ignore=shutil.ignore_patterns("*.pt", "*.raw", "*.txt"),
    )
    (copy / "frames.1.f16").write_bytes(bytes(2 * 261 * (copy / "labels.1.u8").stat().st_size))
    with pytest.raises(UserError, match="another version"):
        open_store(copy)


def test_a_damaged_recording_stops_the_run_by_name(tmp_path):
    corpus = make_aishell(tmp_path / "corpus", "a 中\n", {"train/S1/a.wav": np.zeros(9)})
    (corpus / "wav/train/S1/a.wav").write_text("not audio")
    done = sh(TRAIN, corpus, tmp_path / "out", check=False)
    assert done.returncode == 1
    assert "S1/a.wav cannot be read" in done.stderr and "Traceback" not in done.stderr
