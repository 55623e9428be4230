"""The aligner on the starter model's posteriorgrams."""

import numpy as np
import pytest

from benchmarks import script_agreement as benchmark
from tests.helpers import ROOT
from vcd_mandarin.demo.readings import load_audio, load_readings
from vcd_mandarin.script.align import ScriptAligner
from vcd_mandarin.tables import read_keyed

READING = load_readings(benchmark.DEMO)[-1]


def align_all(recordings, script, folder):
    ppgs, phones, shift = benchmark.posteriorgrams(recordings, ROOT / "resources/starter_am", folder)
    return [ScriptAligner(script, phones, shift).align(ppg) for ppg in ppgs], ppgs, np.array(phones)


@pytest.fixture(scope="module")
def aligned(tmp_path_factory):
    samples = load_audio(benchmark.DEMO, READING)
    rng = np.random.default_rng(0)
    readings = [samples, benchmark.hoarse(samples, rng), benchmark.voiceless(samples, rng)]
    others = [samples[: len(samples) // 5], samples[::-1], rng.standard_normal(len(samples))]
    return align_all(readings + others, benchmark.PARAGRAPH, tmp_path_factory.mktemp("ppg"))


def test_bad_voices_agree_with_the_script_and_other_sounds_do_not(aligned):
    clear, hoarse, voiceless, fragment, backwards, noise = (item.agreement for item in aligned[0])
    assert min(clear, hoarse, voiceless) > 0.7
    assert fragment == pytest.approx(0.2, abs=0.07)
    assert max(backwards, noise) < 0.3


def test_script_labels_a_hoarse_voice_better_than_the_model_alone(aligned):
    alignments, ppgs, phones = aligned
    frames = np.round(READING.times.mean(axis=1) / 0.03 - 0.4).astype(int)
    by_script = np.mean(phones[alignments[1].phone_of_frame[frames]] == READING.units)
    by_model = np.mean(phones[ppgs[1].argmax(axis=1)[frames]] == READING.units)
    assert by_script > max(0.6, by_model + 0.1)


def test_real_speech_agrees_with_its_own_text_only(shared, tmp_path):
    files = sorted((shared / "unseen/wav").iterdir())[:12]
    (first, script), (second, _), *_ = benchmark.passages(files, read_keyed(shared / "unseen/text"))
    german = benchmark.join(map(benchmark.read_clip, sorted((shared / "svd/audio").iterdir())[:10]))
    (own, other, foreign), _, _ = align_all([first, second, german], script, tmp_path)
    assert own.agreement > 0.9
    assert max(other.agreement, foreign.agreement) < 0.3
