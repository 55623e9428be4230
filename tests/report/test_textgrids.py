"""The TextGrids, as Praat reads them."""

import json

import kaldiio
import parselmouth
import pytest
from parselmouth.praat import call

from tests.helpers import tsv


def test_praat_finds_each_frames_phone_and_syllable(small_run):
    aligned = small_run.exp / "aligned"
    phone_of = {int(number): name for name, number in map(str.split, (aligned / "phones.txt").open())}
    script = json.loads((small_run.exp / "script.json").read_text())["syllables"]
    utterances = [row["utterance"] for row in tsv(small_run.data / "key.tsv")]
    assert sorted(path.stem for path in (small_run.data / "textgrids").iterdir()) == sorted(utterances)

    grid = parselmouth.read(str(small_run.data / "textgrids" / f"{utterances[0]}.TextGrid"))
    sound = parselmouth.Sound(str(small_run.data / "wav" / f"{utterances[0]}.wav"))
    assert call(grid, "Get end time") == pytest.approx(sound.duration, abs=1e-5)

    def label(tier, frame):
        return call(
            grid, "Get label of interval", tier, call(grid, "Get interval at time", tier, (frame + 0.5) / 100)
        )

    phones, positions = (
        kaldiio.load_scp(str(aligned / name))[utterances[0]] for name in ("ali.scp", "positions.scp")
    )
    for frame in range(0, len(phones), 7):
        assert label(1, frame) == phone_of[phones[frame]]
        assert label(2, frame) == (script[positions[frame]]["text"] if positions[frame] >= 0 else "")
