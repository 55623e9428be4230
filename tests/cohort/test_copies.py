"""One recording under two patients, however it was saved."""

import shutil

import numpy as np
import pytest
import soundfile
import soxr

from tests.cohort.clinic import run_step, table, voice
from tests.cohort.recorders import write
from vcd_mandarin.cohort.twins import training_copies

RANDOM = np.random.default_rng(0)
COPIES = {
    "quieter.wav": lambda samples: (samples / 10, 16000),
    "inverted.flac": lambda samples: (-samples, 16000),
    "telephone.wav": lambda samples: (soxr.resample(samples, 16000, 8000), 8000),
    "trimmed.wav": lambda samples: (samples[len(samples) // 7 : -len(samples) // 9], 16000),
    "padded.wav": lambda samples: (np.pad(samples, (20001, 7000)), 16000),
    "noisier.wav": lambda samples: (samples + RANDOM.normal(0, samples.std() / 20, len(samples)), 16000),
    "coded.mp3": lambda samples: (soxr.resample(samples, 16000, 44100), 44100),
    "coded.aac": lambda samples: (samples, 16000),
    "coded.webm": lambda samples: (samples, 16000),
}


@pytest.mark.parametrize("original", ["svd/audio/00107.flac", "svd/vowels/00002-a.flac"])
@pytest.mark.parametrize("name", COPIES)
def test_a_copy_under_another_patient_is_a_duplicate(clinic, shared, original, name):
    samples = soundfile.read(shared / original)[0] / 2
    clinic.record("02.wav", samples)
    write(clinic.audio / name, *COPIES[name](samples))
    clinic.rows.append([name, "0099", "F", "45", "atrophy"])
    assert f'the same audio as "{name}" in row 8, which is patient 0099' in clinic.refusal(task="speech")


def test_a_patients_own_copy_is_a_duplicate_only_under_another_class(clinic):
    clinic.record("05.wav", voice(0) / 2)
    clinic.rows += [["07.wav", "0017", "M", "40", "atrophy"]]
    clinic.record("07.wav", voice(7))
    clinic.prepare(exclude_bad_recordings=True)
    assert clinic.reasons() == {"01.wav": "duplicate", "05.wav": "duplicate"}
    clinic.rows[4][4] = "atrophy"
    clinic.prepare()
    assert not clinic.reasons()


def test_a_shared_noise_or_beep_makes_no_copy(clinic, shared):
    noise, beep = RANDOM.normal(0, 0.003, 16000), 0.1 * np.sin(np.arange(3000) * 0.4)
    for row, file in zip(clinic.rows, sorted((shared / "svd/audio").iterdir()), strict=False):
        samples = soundfile.read(file)[0][:16000]
        clinic.record(row[0], np.r_[beep, samples / samples.std() * 0.05 + noise])
    clinic.prepare()
    assert not clinic.reasons()


def test_all_seven_copies_of_a_real_clinic_are_duplicates(clinic, shared):
    cases = shared.parent / "cases"
    for folder in "audio", "copies":
        shutil.copytree(cases / folder, clinic.root / "all" / folder, copy_function=shutil.copyfile)
        (clinic.root / "all" / folder).chmod(0o700)
    clinic.audio = clinic.root / "all"
    clinic.prepare(sheet=cases / "sheets/copies.csv", exclude_bad_recordings=True)
    duplicates = [file for file, reason in clinic.reasons().items() if reason == "duplicate"]
    assert len(duplicates) == 14 and sum(file.startswith("copies/") for file in duplicates) == 7


def test_a_training_recording_is_known_in_another_coding(clinic):
    clinic.prepare()
    files = [
        write(clinic.root / "old.mp3", voice(1, 44100) / 3, 44100),
        write(clinic.root / "new.wav", voice(9)),
    ]
    run_step("prepare-audio", clinic.root / "batch", *files)
    ids = {row["file"]: row["utterance"] for row in table(clinic.root / "batch/key.tsv")}
    known = clinic.cohort()["02.wav"]["utterance"]
    assert training_copies(clinic.root / "batch", clinic.out) == {ids[str(files[0])]: known}
    shutil.rmtree(clinic.out / "wav")
    assert training_copies(clinic.root / "batch", clinic.out) is None
