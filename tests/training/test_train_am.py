import io
import shutil
from itertools import groupby, islice

import numpy as np
import pytest
import soundfile
import torch

from tests.helpers import ROOT, sh
from vcd_mandarin.archives import read_scp
from vcd_mandarin.errors import UserError
from vcd_mandarin.training import batches
from vcd_mandarin.training.corpus import AISHELL_TRANSCRIPT, read_corpus
from vcd_mandarin.training.store import open_store
from vcd_mandarin.training.trainer import Trainer
from vcd_mandarin.training.units import SILENCE

TRAIN = ROOT / "local/train_am.sh"


def make_aishell(folder, transcript, recordings):
    (folder / "transcript").mkdir(parents=True)
    (folder / AISHELL_TRANSCRIPT).write_text(transcript, encoding="utf-8")
    for name, samples in recordings.items():
        (folder / "wav" / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / "wav" / name, samples, 16000)
    return folder


@pytest.fixture(scope="module")
def trained(shared, tmp_path_factory):
    """A run on eight recordings laid out as AISHELL-1's download, in a folder with an awkward name."""
    folder = tmp_path_factory.mktemp("a b,JOB")
    files = sorted((shared / "aishell1/wav/train").glob("*/*.flac"))[::90]
    recordings = {f"train/{path.parent.name}/{path.stem}.wav": soundfile.read(path)[0] for path in files}
    transcript = (shared / "aishell1" / AISHELL_TRANSCRIPT).read_text(encoding="utf-8")
    corpus = make_aishell(folder / "data_aishell", transcript, recordings)
    sh(TRAIN, "--nj", 2, "--updates", 2, "--device", "cpu", corpus, folder / "out")
    return folder


def test_a_trained_model_gives_posteriorgrams_at_30_ms(trained):
    wav = shutil.copy(next(trained.glob("data_aishell/wav/train/*/*.wav")), trained / "a.wav")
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
    done = sh(TRAIN, trained / "data_aishell", trained / "out", check=False)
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


def test_a_download_with_packed_speakers_is_explained(tmp_path):
    with pytest.raises(UserError, match="unpack"):
        read_corpus(make_aishell(tmp_path, "a 中\n", {}))


def test_a_damaged_recording_stops_the_run_by_name(tmp_path):
    corpus = make_aishell(tmp_path / "corpus", "a 中\n", {"train/S1/a.wav": np.zeros(9)})
    (corpus / "wav/train/S1/a.wav").write_text("not audio")
    done = sh(TRAIN, corpus, tmp_path / "out", check=False)
    assert done.returncode == 1
    assert "S1/a.wav cannot be read" in done.stderr and "Traceback" not in done.stderr
