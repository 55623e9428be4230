"""--encoder: the first layers of a pretrained model, as features and in a saved model."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from tests.helpers import sh, tsv, write_quick_conf
from vcd_mandarin import api
from vcd_mandarin.cli.extras import find_encoder, import_encoder
from vcd_mandarin.encoder.identity import read_identity
from vcd_mandarin.errors import UserError
from vcd_mandarin.features import encoder
from vcd_mandarin.features.recording import Analyser
from vcd_mandarin.features.settings import PoolSettings
from vcd_mandarin.settings import load_settings
from vcd_mandarin.tables import parse_tsv

pytestmark = pytest.mark.slow
WHISPER = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def transformers():
    return pytest.importorskip("transformers", reason="needs local/setup.sh --encoder true")


@pytest.fixture(scope="module")
def whisper(transformers):
    """The whole of whisper-tiny."""
    try:
        return transformers.WhisperModel.from_pretrained(WHISPER)
    except OSError:
        pytest.skip(f"needs {WHISPER} from the Hugging Face hub")


@pytest.fixture
def toy(transformers, tmp_path):
    """Gives `toy(kind)`: the folder of a tiny model like wav2vec2, of random weights."""

    def make(kind="wav2vec2", name="toy"):
        sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "conv_dim": [8] * 7}
        config = transformers.AutoConfig.for_model(kind, num_hidden_layers=3, **sizes)
        transformers.AutoModel.from_config(config).save_pretrained(tmp_path / name)
        return tmp_path / name

    return make


def blocks_of(samples, folder):
    """Of made-up frames, in which all that is loud is the phone a1."""
    analyser = Analyser(load_settings(PoolSettings, None), {"sil": "pause", "a1": "open"}, None, 0.01, 0.01)
    frames = len(samples) // 160
    recording = analyser.analyse(np.ones((frames, 3)), np.tile([0.0, 1.0], (frames, 1)), samples)
    return encoder.extract(replace(recording, encoder=folder))


def test_whispers_layers_are_those_of_the_whole_model(transformers, whisper):
    import torch

    from vcd_mandarin.encoder.network import Network

    samples = np.random.default_rng(0).standard_normal(30 * 16000, np.float32)
    mel = transformers.WhisperFeatureExtractor()(0.05 * samples, sampling_rate=16000, return_tensors="pt")
    with torch.inference_mode():
        expected = whisper.encoder(mel.input_features, output_hidden_states=True).hidden_states[1:3]
    network = Network(WHISPER)
    np.testing.assert_allclose(network.run(samples), torch.stack(expected, dim=2)[0], atol=1e-3)
    assert network.run(samples[:16000]).shape == (50, 2, 384)


@pytest.mark.parametrize("kind", ["wav2vec2", "hubert", "wavlm"])
def test_a_long_recording_is_pooled_by_family_whatever_its_gain(toy, tmp_path, kind):
    import_encoder(str(toy(kind)), tmp_path / "out")
    assert json.loads((tmp_path / "out" / "config.json").read_text())["num_hidden_layers"] == 2
    samples = np.random.default_rng(0).normal(0, 3000, 31 * 16000)
    loud, soft = (blocks_of(samples * gain, tmp_path / "out") for gain in (1, 0.1))
    np.testing.assert_allclose(loud["encoder_speech"].values, soft["encoder_speech"].values, atol=1e-4)
    by_family = dict(zip(loud["encoder_by_family"].parts, loud["encoder_by_family"].values, strict=True))
    np.testing.assert_allclose(by_family["open"], np.zeros(2 * 16), atol=1e-5)
    assert np.isnan(by_family["fricative"]).all()


def test_a_model_from_a_folder_is_known_by_its_weights_alone(toy, tmp_path):
    trained, other = toy(name="private"), toy(name="other")
    saved = tmp_path / "model"
    import_encoder(str(trained), saved)
    assert "private" not in (saved / "encoder.json").read_text()
    with pytest.raises(UserError, match="give its folder with --encoder"):
        find_encoder(saved)
    import_encoder(str(trained.rename(tmp_path / "moved")), tmp_path / "out", needed_by=saved)
    assert read_identity(tmp_path / "out") == read_identity(saved)
    with pytest.raises(UserError, match="has other weights"):
        import_encoder(str(other), tmp_path / "out", needed_by=saved)


def test_another_kind_of_model_or_a_damaged_one_is_refused(transformers, toy, tmp_path):
    transformers.BertConfig().save_pretrained(tmp_path / "bert")
    with pytest.raises(UserError, match="it is bert, not one of whisper, wav2vec2"):
        import_encoder(str(tmp_path / "bert"), tmp_path / "out")
    weights = toy() / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:1000])
    with pytest.raises(UserError, match="cannot be loaded"):
        import_encoder(str(weights.parent), tmp_path / "out")


def test_it_is_validated_on_degraded_copies_too_and_saved_and_predicted_with(whisper, cohort, tmp_path):
    conf = write_quick_conf(tmp_path / "conf", min_patients=24)
    (conf / "validate.conf").write_text("--permutation-seeds=1\n--primary-method=recommended_with_encoder\n")
    command = ["./run.sh", "--work-dir", tmp_path, "--name", "n", "--stop-stage", 6, "--measures", "false"]
    command += ["--audio-dir", cohort / "audio", "--labels", cohort / "few.csv"]
    assert "needs an --encoder" in sh(*command, check=False).stderr
    sh(*command, "--nj", 1, "--encoder", WHISPER)

    exp = tmp_path / "exp" / "n"
    pairs = {(row["method"], row["against"]) for row in tsv(exp / "results" / "comparisons.tsv")}
    assert ("recommended_with_encoder", "recommended") in pairs
    run, model = api.load_run("n", tmp_path), api.load_model(exp / "model")
    block = run.observations.blocks["encoder_speech"]
    expected = model.probabilities(run.observations)
    changed = run.observations.blocks | {"encoder_speech": replace(block, weights="0" * 64)}
    assert np.abs(block.shifts).mean() > 0
    with pytest.raises(UserError, match="its own encoder"):
        model.probabilities(replace(run.observations, blocks=changed))

    away = shutil.copytree(exp / "model", tmp_path / "away")
    assert read_identity(away).hub_name == WHISPER
    surest = expected.max(axis=1).argmax()
    audio = tmp_path / "data" / "n" / "wav" / f"{run.study.utterances[surest]}.wav"
    (tmp_path / "one.csv").write_text(f"file,sex\n{audio.name},{run.study.sex[surest]}\n")
    printed = sh("local/predict.sh", "--labels", tmp_path / "one.csv", away, audio).stdout
    (answer,) = parse_tsv(printed.splitlines())
    assert [float(answer[f"p_{name}"]) for name in model.classes] == pytest.approx(expected[surest], abs=1e-3)
