"""results/measures.tsv, from the extractors to the table."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from tests.features.synthetic import RATE, vowel
from tests.helpers import tsv
from vcd_mandarin import cli
from vcd_mandarin.features import clinical
from vcd_mandarin.features.praat import measure_speech


def test_each_recording_has_praats_numbers_and_its_scripts_rate(small_run):
    rows = tsv(small_run.exp / "results" / "measures.tsv")
    assert list(rows[0])[:7] == [
        "utterance",
        "task",
        "f0_hz",
        "jitter_local",
        "shimmer_local",
        "hnr_db",
        "cpps_db",
    ]
    assert len(rows) == 36 and {row["task"] for row in rows} == {"speech"}
    samples = soundfile.read(small_run.data / "wav" / f"{rows[0]['utterance']}.wav", dtype="int16")[0]
    for name, value in measure_speech(samples, count_syllables=False).items():
        assert float(rows[0][name]) == pytest.approx(value, rel=0.02)
    # The paragraph has 70 syllables, and the recording under a second of silence at each end.
    assert 70 <= float(rows[0]["syllables_per_s"]) * len(samples) / RATE < 80


def test_a_copy_of_the_results_folder_holds_no_measures(small_run, tmp_path):
    copy = shutil.copytree(small_run.exp / "results", tmp_path / "results", symlinks=True)
    assert (copy / "validated.tsv").exists() and not (copy / "measures.tsv").exists()


def test_measures_that_were_skipped_are_empty(small_run, tmp_path):
    for name in "cohort.tsv", "utt2task":
        shutil.copy(small_run.data / name, tmp_path)
    (tmp_path / "blocks.json").write_text("{}")
    cli.call("write-measures", [str(tmp_path), str(tmp_path), str(tmp_path / "results")])
    assert {row["cpps_db"] for row in tsv(tmp_path / "results" / "measures.tsv")} == {""}


def test_only_the_measures_of_speech_can_be_skipped():
    recording = SimpleNamespace(samples=vowel(seconds=0.5), settings=SimpleNamespace(measures=False))
    assert not clinical.extract_speech(recording)
    assert np.isfinite(clinical.extract_vowel(recording)["praat_vowel"].values).all()


def test_a_vowel_without_a_pitch_has_unknown_jitter_and_not_zero():
    whisper = SimpleNamespace(samples=np.random.default_rng(0).normal(0, 1000, RATE))
    block = clinical.extract_vowel(whisper)["praat_vowel"]
    known = [name for name, value in zip(block.columns, block.values, strict=True) if not np.isnan(value)]
    assert known == ["hnr_db", "cpps_db"]
