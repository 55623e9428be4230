import runpy
from itertools import groupby, pairwise, product

import kaldiio
import numpy as np
import pytest
import torch
from scipy.signal import lfilter

from tests.helpers import sh
from vcd_mandarin.errors import UserError
from vcd_mandarin.training import aligner, features, loss
from vcd_mandarin.training.decoder import decode
from vcd_mandarin.training.export import nnet3_text
from vcd_mandarin.training.network import Network
from vcd_mandarin.training.units import COLUMN, UNITS
from vcd_mandarin.training.voices import change_voice
from vcd_mandarin.training.warm_start import load_nnet3_text

pytestmark = pytest.mark.slow


def kaldi(folder, binary, *options, data):
    kaldiio.save_ark(str(folder / "in.ark"), {"a": data})
    sh(binary, *options, "ark:in.ark", "ark:out.ark", cwd=folder)
    return dict(kaldiio.load_ark(str(folder / "out.ark")))["a"]


def vowel(pitch_hz, formant_hz):
    pulses = (np.arange(8000) % round(16000 / pitch_hz) == 0) * 1000.0
    sound = lfilter([1], [1, -1.94 * np.cos(2 * np.pi * formant_hz / 16000), 0.97**2], pulses)
    return 16000, (sound + np.random.default_rng(0).normal(0, 2, 8000)).astype(np.int16)


def test_filterbanks_in_training_equal_kaldis(tmp_path):
    (tmp_path / "fbank.conf").write_text(features.FBANK_CONF)
    spectrum = kaldi(tmp_path, "compute-spectrogram-feats", "--dither=0", data=vowel(125, 700))
    expected = kaldi(tmp_path, "compute-fbank-feats", "--config=fbank.conf", data=vowel(125, 700))
    np.testing.assert_allclose(features.floored_log(features.mel_power(spectrum)), expected, atol=1e-3)


def test_a_changed_voice_moves_its_pitch_far_more_than_its_formant(tmp_path):
    spectrum = kaldi(tmp_path, "compute-spectrogram-feats", "--dither=0", data=vowel(160, 2000))
    pitches, formants = [], []
    for seed in range(40):
        changed = change_voice(spectrum, 160, 0, np.random.default_rng(seed)).mean(axis=0)
        pitches.append(16000 / (45 + np.fft.irfft(changed)[45:220].argmax()))
        formants.append(np.average(features.BIN_HZ[1:], weights=np.exp(2 * changed[1:])))
    assert min(pitches) < 110 and max(pitches) > 230
    assert 1400 < min(formants) < 1900 and 2100 < max(formants) < 2800


def test_kaldi_computes_what_torch_computes(tmp_path):
    torch.manual_seed(0)
    network = Network()
    inputs = 3 * torch.randn(1, 300, 43)
    with torch.no_grad():
        for _ in range(30):  # so that batch normalisation has something to fold
            network(inputs[:, :60] + 1)
        # Kaldi repeats the first and last frame as context.
        padded = inputs[:, np.clip(np.arange(-300, 600), 0, 299)]
        expected = network.eval()(padded)[0, 100:-100].numpy()
    (tmp_path / "final.raw").write_text(nnet3_text(network))
    options = ["--use-gpu=no", "--frame-subsampling-factor=3", "--frames-per-chunk=150", "final.raw"]
    assert expected.std(axis=0).mean() > 0.1
    np.testing.assert_allclose(
        kaldi(tmp_path, "nnet3-compute", *options, data=inputs[0].numpy()), expected, atol=2e-3
    )


def test_a_warm_start_computes_what_the_exported_network_did():
    torch.manual_seed(0)
    old, new = Network(), Network()
    inputs = 3 * torch.randn(2, 90, 43)
    with torch.no_grad():
        for _ in range(10):
            old(inputs + 1)
        load_nnet3_text(new, nnet3_text(old), inputs)
        torch.testing.assert_close(new.eval()(inputs.flip(1)), old.eval()(inputs.flip(1)), rtol=0, atol=2e-3)


def test_a_warm_start_refuses_a_network_of_another_design():
    with pytest.raises(UserError, match="no layer conv1"):
        load_nnet3_text(Network(), "<Nnet3> </Nnet3>", torch.zeros(2, 9, 43))


def test_only_the_worse_view_of_a_row_is_pulled_towards_the_other():
    scores = torch.randn(4, 5, 7, requires_grad=True)
    frame_losses = torch.tensor([1.0, 2.0, 4.0, 3.0])[:, None].expand(4, 5)
    loss.consistency_loss(scores.log_softmax(2), frame_losses).backward()
    posteriors = scores.detach().softmax(2)
    assert not scores.grad[[0, 3]].any()
    torch.testing.assert_close(scores.grad[[1, 2]], (posteriors[[1, 2]] - posteriors[[0, 3]]) / 10)


def test_the_decoder_finds_the_phones_that_the_reference_scorer_finds(shared):
    tool = runpy.run_path(str(shared.parent / "tools/phone_error.py"))
    rng = np.random.default_rng(0)
    for frames in (1, 2, 300):
        ppg = rng.dirichlet(np.r_[0.3, np.full(len(UNITS) - 1, 0.05)], frames)
        expected = [UNITS[unit] for unit in tool["decode"](ppg, tool["transition_scores"](list(UNITS)))]
        assert decode(ppg) == [phone for phone in expected if phone != "sil"]


def test_the_sequence_gradient_equals_a_sum_over_every_path():
    names = ["sil", "b", "d", "a1", "a2"]
    columns = [COLUMN[name] for name in names]
    frames = 5
    posteriors = np.zeros((frames, len(UNITS)))
    posteriors[:, columns] = np.random.default_rng(0).dirichlet(np.ones(len(names)), frames)
    labelled = ["sil", "b", "b", "a1", "a1"]
    every, matching = np.zeros_like(posteriors), np.zeros_like(posteriors)
    for path in product(names, repeat=frames):
        phones = [name for name, _ in groupby(path)]
        if any((a in ("b", "d")) != (b in ("a1", "a2")) for a, b in pairwise(phones)):
            continue
        cells = np.arange(frames), [COLUMN[name] for name in path]
        weight = posteriors[cells].prod() * np.exp(1 - len(phones))
        every[cells] += weight
        near = all(name in labelled[max(t - 2, 0) : t + 3] for t, name in enumerate(path))
        if near and " ".join(phones) in "sil b a1":
            matching[cells] += weight
    gradient = loss.sequence_gradient(posteriors, np.repeat([COLUMN[name] for name in labelled], 3))
    assert gradient == pytest.approx(every / every[0].sum() - matching / matching[0].sum(), abs=1e-9)


def test_a_flat_start_finds_planted_boundaries_and_pauses():
    rng = np.random.default_rng(0)
    initials, finals = ["s", "m", "f"], ["a1", "i2", "u4"]
    peaks = dict(zip(initials + finals, [6000, 300, 4000, 1000, 2200, 600], strict=True))
    shape = {
        name: 14 + 5 * np.exp(-((np.log1p(features.BIN_HZ / 500) - np.log1p(hz / 500)) ** 2) * 20)
        for name, hz in peaks.items()
    }
    shape["sil"] = np.full(features.NUM_BINS, 3.0)
    examples, truth = [], []
    for _ in range(30):
        spoken = [name for _ in range(4) for name in (rng.choice(initials), rng.choice(finals))]
        heard = ["sil", *spoken[:4], *["sil"] * rng.integers(2), *spoken[4:], "sil"]
        names = np.repeat(heard, rng.integers(8, 20, len(heard)))
        spectrum = np.array([shape[name] for name in names]) + rng.normal(
            size=(len(names), features.NUM_BINS)
        )
        examples.append(aligner.make_example(spectrum, np.array([COLUMN[name] for name in spoken])))
        truth += [COLUMN[name] for name in names]
    gaussians = aligner.train_gaussians(examples, 8)
    found = np.concatenate([aligner.align(example, gaussians) for example in examples])
    assert np.mean(found == truth) > 0.85
