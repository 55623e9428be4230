import csv
import json
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import parselmouth
import pytest
import soundfile
from scipy import signal, stats

from tests.helpers import ROOT, sh
from tools import kokoro
from vcd_mandarin.demo.cohort import CLASSES, PLANTED, draw_patients, simulate
from vcd_mandarin.demo.readings import load_audio, load_readings
from vcd_mandarin.demo.voice import change_voice, change_voice_during
from vcd_mandarin.features.background import COLUMNS, measure_background
from vcd_mandarin.script.parsing import read_script

FOLDER = ROOT / "resources/demo"
READINGS = load_readings(FOLDER)
PATIENTS = draw_patients(READINGS, len(READINGS), atypical=0.22)


def make_demo(*arguments, check=True):
    command = [sys.executable, "-m", "vcd_mandarin", "make-demo", *arguments]
    return sh(*command, env={"PYTHONPATH": ROOT / "steps_py"}, check=check)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_cohort_is_the_same_whatever_the_jobs_and_whatever_was_there(tmp_path):
    make_demo("--patients", 6, tmp_path / "a")
    make_demo("--patients", 7, tmp_path / "b")
    make_demo("--patients", 6, "--nj", 2, tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert json.loads((tmp_path / "a/SIMULATED").read_text())["planted"] == list(PLANTED)
    rows = list(csv.DictReader((tmp_path / "a/labels.csv").read_text().splitlines()))
    assert len(rows) == 6
    for row in rows:
        samples, rate = soundfile.read(tmp_path / "a/audio" / row["file"])
        assert rate == 16000
        assert 0.05 < np.abs(samples).max() < 0.99
        assert row["diagnosis"].startswith("simulated_")


def test_real_sheet_is_never_overwritten(tmp_path):
    (tmp_path / "labels.csv").write_text("file,diagnosis\na.wav,palsy\n")
    done = make_demo(tmp_path, check=False)
    assert done.returncode == 1
    assert "not simulated" in done.stderr
    assert (tmp_path / "labels.csv").read_text() == "file,diagnosis\na.wav,palsy\n"


def test_a_share_above_one_is_refused(tmp_path):
    done = make_demo("--atypical", 25, tmp_path, check=False)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "share from 0 to 1" in done.stderr


def test_each_sex_has_equal_classes_and_every_patient_their_own_reading():
    counts = Counter((patient.reading.sex, patient.diagnosis) for patient in PATIENTS)
    assert list(counts.values()) == [16] * 6
    assert len({patient.reading.times.tobytes() for patient in PATIENTS}) == 96


@pytest.mark.parametrize(
    "measure",
    [lambda patient: patient.age, lambda patient: patient.reading.times.max()],
    ids=["age", "duration"],
)
def test_class_is_unrelated_to(measure):
    groups = [[measure(patient) for patient in PATIENTS if patient.diagnosis == name] for name in CLASSES]
    assert stats.f_oneway(*groups).pvalue > 0.05


def test_cohort_can_be_larger_than_the_number_of_voices():
    patients = draw_patients(READINGS, 345, atypical=0)
    assert list(Counter(patient.diagnosis for patient in patients).values()) == [115] * 3
    samples = load_audio(FOLDER, READINGS[0])
    lengths = [len(simulate(patient, samples)) / len(samples) for patient in patients[:288:96]]
    assert lengths == pytest.approx([1, 1 / 1.02, 1.02], abs=1e-4)


def test_each_class_has_as_many_atypical_patients_and_none_on_request():
    atypical = Counter(each.diagnosis for each in PATIENTS if each.quality != CLASSES[each.diagnosis])
    assert list(atypical.values()) == [7] * 3
    assert all(each.quality == CLASSES[each.diagnosis] for each in draw_patients(READINGS, 96, atypical=0))


def test_the_same_room_measures_alike_whatever_the_class():
    samples = load_audio(FOLDER, READINGS[1])
    voices = (simulate(replace(PATIENTS[1], quality=quality), samples) for quality in CLASSES.values())
    found = [
        dict(zip(COLUMNS, measure_background(2**15 * voice, has_pauses=True), strict=True))
        for voice in voices
    ]
    for name in ("noise_db", "noise_tilt_db", "low_frequency_db"):
        assert np.ptp([each[name] for each in found]) < 1, name


def test_readings_are_of_the_default_script():
    spoken = [
        kokoro.syllable_units(word) for word in kokoro.PARAGRAPH.replace("-", " ").split() if word.isalnum()
    ]
    script = read_script(ROOT / "resources/script.txt")
    assert all(units in syllable.readings for units, syllable in zip(spoken, script.syllables, strict=True))
    assert READINGS[0].units == tuple(unit for unit, _, _ in kokoro.spell_paragraph()[1])


@pytest.mark.parametrize("reading", READINGS[:2], ids=lambda reading: reading.name)
def test_stored_times_put_voicing_in_finals_and_not_in_sibilants(reading):
    pitch = parselmouth.Sound(load_audio(FOLDER, reading).astype(float), 16000).to_pitch()
    voiced = np.array([pitch.get_value_at_time(time) > 0 for time in reading.times.mean(axis=1)])
    # Third and neutral tones are often creaky.
    assert voiced[[unit[-1] in "124" for unit in reading.units]].mean() > 0.8
    assert voiced[np.isin(reading.units, ["sh", "q", "ch", "x"])].mean() < 0.2


@pytest.mark.parametrize("quality", CLASSES.values(), ids=CLASSES)
def test_effect_stays_inside_its_spans_and_keeps_their_level(quality):
    samples = load_audio(FOLDER, READINGS[0])
    changed = change_voice_during(samples, np.array([[1.0, 1.5]]), quality, np.random.default_rng(0))
    touched = np.flatnonzero(changed != samples)
    assert 16000 <= touched.min() < touched.max() < 24000
    assert changed[16000:24000].std() == pytest.approx(samples[16000:24000].std(), rel=0.05)


def test_praat_hears_the_qualities_that_the_classes_are_named_for():
    vowel = signal.sawtooth(2 * np.pi * 125 * np.arange(16000) / 16000)
    vowel += np.random.default_rng(0).normal(0, 0.005, len(vowel))

    def hnr_and_brightness(samples):
        sound = parselmouth.Sound(samples.astype(float), 16000)
        brightness = sound.to_spectrum().get_band_energy_difference(0, 1000, 1000, 3000)
        return np.median(sound.to_harmonicity().values), brightness

    hnr, brightness = hnr_and_brightness(vowel)
    breathy, pressed, rough = (
        hnr_and_brightness(change_voice(vowel, CLASSES[f"simulated_{name}"], np.random.default_rng(0)))
        for name in ("breathy", "pressed", "rough")
    )
    assert breathy[0] < hnr - 6
    assert breathy[1] < brightness - 1  # its breath noise makes up for some of its tilt
    assert pressed[1] > brightness + 3
    assert rough[0] < hnr - 6
    assert rough[1] == pytest.approx(brightness, abs=1)
