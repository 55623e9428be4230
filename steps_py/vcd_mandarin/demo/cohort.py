"""Simulated patients, whose class shows only in the voice quality of a few phonemes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.demo.readings import Reading
from vcd_mandarin.demo.voice import Quality, change_voice, change_voice_during, record

PLANTED = ("ai2", "eng2", "ian3")
CLASSES = {
    "simulated_breathy": Quality(tilt=-9, aspiration=0.15),
    "simulated_pressed": Quality(tilt=11),
    "simulated_rough": Quality(roughness=0.8),
}
EFFECT = (
    f"Each simulated patient's voice is breathy, pressed or rough during {', '.join(PLANTED)} only, "
    "to a degree that differs between patients."
)
_SEVERITIES = (0.6, 1.3)
_AGES = (25, 75)


@dataclass(frozen=True)
class Patient:
    number: int
    reading: Reading
    age: int
    diagnosis: str


def draw_patients(readings: Sequence[Reading], count: int) -> list[Patient]:
    """Classes are equally common within each sex, and otherwise random. Readings repeat once they run out."""
    rng = np.random.default_rng(0)
    chosen = [readings[index % len(readings)] for index in range(count)]
    # Dealing the classes in turn along a shuffle that is sorted by sex balances each sex, and the whole.
    order = sorted(rng.permutation(count), key=lambda index: chosen[index].sex)
    diagnoses = np.array(list(CLASSES))[np.argsort(order) % len(CLASSES)]
    ages = rng.integers(*_AGES, count, endpoint=True)
    return [
        Patient(index + 1, chosen[index], int(ages[index]), str(diagnoses[index])) for index in range(count)
    ]


def simulate(patient: Patient, samples: Floats) -> Floats:
    """The patient's recording, from the `samples` of their reading.

    Everyone has a habitual voice quality too, drawn without regard to class. Like real differences between
    people, it hides the planted effect from a mean over the whole recording.
    """
    rng = np.random.default_rng(patient.number)
    habit = Quality(tilt=rng.normal(0, 2), aspiration=rng.uniform(0, 0.03), roughness=rng.uniform(0, 0.15))
    samples = change_voice(samples, habit, rng)
    for unit in PLANTED:
        times = patient.reading.times[np.array(patient.reading.units) == unit]
        quality = CLASSES[patient.diagnosis].scaled(rng.uniform(*_SEVERITIES))
        samples = change_voice_during(samples, times, quality, rng)
    return record(samples, rng)
