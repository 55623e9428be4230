"""Speech outside the script is no part of a recording's features."""

import json

import kaldiio
import numpy as np
import pytest

from benchmarks import script_agreement as benchmark
from tests.helpers import ROOT, sh
from vcd_mandarin.demo.readings import load_audio, load_readings
from vcd_mandarin.demo.voice import Quality, change_voice
from vcd_mandarin.features.recording import LEFT_OUT, Analyser
from vcd_mandarin.features.registry import extract_blocks
from vcd_mandarin.features.settings import PoolSettings
from vcd_mandarin.phones import read_families
from vcd_mandarin.script.parsing import parse_script
from vcd_mandarin.script.text import Script
from vcd_mandarin.settings import load_settings

PATIENT, EXAMINER = load_readings(benchmark.DEMO)[-2:]
FRAME = 480  # samples in a frame of the posteriorgram


@pytest.fixture(scope="module")
def analyse(tmp_path_factory):
    """Gives the Recording of a named case under a script."""
    plain, other = (load_audio(benchmark.DEMO, reading) for reading in (PATIENT, EXAMINER))
    plain, talk = plain[: len(plain) // FRAME * FRAME], 2 * other[::-1][: 150 * FRAME]
    pauses = PATIENT.times[1:, 0] - PATIENT.times[:-1, 1]
    before_pause = [index for index in np.flatnonzero(pauses > 0.1) if index > PATIENT.units.index("ai2")]
    middle = round(16000 * PATIENT.times[before_pause[0] : before_pause[0] + 2].ravel()[1:3].mean())
    breathy = change_voice(plain, Quality(tilt=-9, aspiration=0.15), np.random.default_rng(0))
    cases = {
        "plain": plain,
        "examiner": np.r_[talk, plain[:middle], talk, plain[middle:], talk],
        "second attempt": np.r_[plain, other],
        "breathy from the middle": np.r_[plain[:middle], breathy[middle:]],
    }
    folder = tmp_path_factory.mktemp("reading_only")
    ppgs, phones, shift = benchmark.posteriorgrams(cases.values(), ROOT / "resources/starter_am", folder)
    sh("local/make_mfcc.sh", "--nj", 1, folder / "data", folder / "mfcc")
    mfccs, wavs = (
        kaldiio.load_scp(str(folder / "data" / name)).values() for name in ("feats.scp", "wav.scp")
    )
    inputs = dict(zip(cases, zip(mfccs, ppgs, (samples for _, samples in wavs), strict=True), strict=True))

    def run(name, script=benchmark.PARAGRAPH):
        families = read_families(folder / "ppg", phones)
        return Analyser(load_settings(PoolSettings, None), families, script, 0.01, shift).analyse(
            *inputs[name]
        )

    return run


def distance(first, second):
    """The largest difference between two recordings' mean profiles, in SDs of the first one's frames."""
    (mean, sd), (other, _) = (extract_blocks(item)["profile"].values for item in (first, second))
    return np.nanmax(np.abs(mean - other) / sd)


@pytest.mark.parametrize("name", ["examiner", "second attempt"])
def test_other_speech_is_left_out_and_counted(analyse, name):
    plain, mixed = analyse("plain"), analyse(name)
    assert distance(plain, mixed) < 0.05
    assert distance(analyse("plain", None), analyse(name, None)) > 0.15
    assert plain.checks["left_out_seconds"] == 0
    assert mixed.checks["speech_seconds"] == pytest.approx(plain.checks["speech_seconds"], rel=0.05)
    assert mixed.checks["left_out_seconds"] > 7
    assert np.sum(mixed.labels["positions"] != LEFT_OUT) == len(mixed.mfcc) < len(mixed.labels["ali"])


def test_short_passage_does_not_see_an_effect_that_lies_elsewhere(analyse):
    short = parse_script("我聽見有人敲門")
    plain, changed = (analyse(name, short) for name in ("plain", "breathy from the middle"))
    assert distance(plain, changed) < 0.1 < distance(analyse("plain"), analyse("breathy from the middle"))
    seventh_final = [index for index, unit in enumerate(PATIENT.units) if unit[-1].isdigit()][6]
    spoken = PATIENT.times[seventh_final, 1] - PATIENT.times[0, 0]
    assert plain.checks["speech_seconds"] == pytest.approx(spoken, abs=0.3)


def test_all_speech_is_used_where_the_script_is_not_found_and_by_a_format_1_model(analyse):
    format_1 = Script.from_json(
        json.dumps({"syllables": json.loads(benchmark.PARAGRAPH.to_json())["syllables"]})
    )
    for script, is_reading in ((parse_script("北風和太陽在那兒爭論誰的本事大"), "no"), (format_1, "yes")):
        recording = analyse("examiner", script)
        assert (recording.checks["is_reading"], recording.checks["left_out_seconds"]) == (is_reading, 0)
        assert distance(recording, analyse("examiner", None)) == 0
