"""A held vowel is never analysed as speech, nor the reverse."""

import csv

import numpy as np
import pytest
import soundfile

from vcd_mandarin.cohort.tasks import heard_task


def record(clinic, shared, speech_rows):
    """A real sentence in those rows, and a real vowel in the others."""
    sentences, vowels = (sorted((shared / "svd" / name).iterdir()) for name in ("audio", "vowels"))
    clinic.rows[4][1] = "0015"
    for index, row in enumerate(clinic.rows):
        clinic.record(row[0], soundfile.read((sentences if index in speech_rows else vowels)[index])[0])


def test_a_held_vowel_among_speech_rows_stops_the_run(clinic, shared):
    record(clinic, shared, speech_rows={0, 1, 3, 4, 5})
    message = clinic.refusal(exclude_bad_recordings=True)
    assert '1 problem:\n  row 4: "03.wav" sounds like a held vowel' in message
    assert "`task`" in message and "--task" in message
    clinic.prepare(task="speech")


def test_speech_among_vowel_rows_stops_the_run(clinic, shared):
    record(clinic, shared, speech_rows={1})
    clinic.add_column("task", ["vowel"] * 6)
    assert '1 problem:\n  row 3: "02.wav" sounds like running speech' in clinic.refusal()
    clinic.rows[1][-1] = "speech"
    clinic.prepare()


@pytest.mark.parametrize("sheet", ["svd/vowel_types.csv", "voiced/labels.csv"])
def test_real_vowels_are_neither_speech_nor_copies(clinic, shared, sheet):
    with (shared / sheet).open() as file:
        clinic.rows = [[row[name] for name in clinic.header] for row in csv.DictReader(file)]
    clinic.add_column("task", ["vowel"] * len(clinic.rows))
    clinic.add_column("visit", range(1, len(clinic.rows) + 1))
    clinic.audio = (shared / sheet).parent
    assert clinic.prepare().startswith(f"{len(clinic.rows)} recordings")
    heard = [heard_task(soundfile.read(wav, dtype="int16")[0]) for wav in (clinic.out / "wav").iterdir()]
    assert heard.count("vowel") > 0.95 * len(heard)


def test_neither_loud_noise_nor_long_pauses_change_the_task(shared):
    random = np.random.default_rng(0)
    for name, task in ("audio/00107.flac", "speech"), ("vowels/00002-a.flac", "vowel"):
        samples = soundfile.read(shared / "svd" / name, dtype="int16")[0]
        paused = np.pad(samples, 80000) + random.normal(0, samples.std() / 30, len(samples) + 160000)
        assert heard_task(paused) == task
        assert heard_task(samples + random.normal(0, samples.std(), len(samples))) in (task, "")
