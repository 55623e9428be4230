"""Simulated patients, whose class shows faintly in the whole voice and plainly in a few phonemes."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
import soxr

from vcd_mandarin.arrays import Floats
from vcd_mandarin.demo.readings import SAMPLE_RATE, Reading
from vcd_mandarin.demo.voice import Quality, change_voice, change_voice_during, record

PLANTED = ("ai2", "eng2", "ian3")
CLASSES = {
    "simulated_breathy": Quality(tilt=-7, aspiration=0.25),
    "simulated_pressed": Quality(tilt=11),
    "simulated_rough": Quality(roughness=0.8),
}
_SEVERITIES = (0.7, 1.3)
# How much of a patient's voice quality is heard throughout the reading. With more tilt or breath noise, the
# whole recording's mean MFCC would do so well that no phoneme could be shown to beat it.
_THROUGHOUT = Quality(tilt=0.03, aspiration=0.01, roughness=0.25)
# How much of an atypical patient's voice quality is another class's.
_BORROWED = (0.4, 1.0)
_AGES = (25, 75)
# A reading that is used again is played faster or slower, in steps of this share, so that it is no copy.
_SPEED_STEP = 0.02


@dataclass(frozen=True)
class Patient:
    number: int
    reading: Reading
    speed: float
    age: int
    diagnosis: str
    quality: Quality


def draw_patients(readings: Sequence[Reading], count: int, atypical: float) -> list[Patient]:
    """Classes are equally common within each sex, and otherwise random. Readings repeat once they run out.

    As in a clinic, a share `atypical` of each class sound partly or wholly like another.
    """
    rng = np.random.default_rng(0)
    chosen = [readings[index % len(readings)] for index in range(count)]
    # Dealing the classes in turn along a shuffle that is sorted by sex balances each sex, and the whole.
    order = sorted(rng.permutation(count), key=lambda index: chosen[index].sex)
    labels = np.argsort(order) % len(CLASSES)
    ages = rng.integers(*_AGES, count, endpoint=True)
    borrowed = np.zeros(count)
    for label in range(len(CLASSES)):
        members = rng.permutation(np.flatnonzero(labels == label))
        members = members[: round(atypical * len(members))]
        borrowed[members] = np.linspace(*_BORROWED, len(members))
    others = (labels + rng.integers(1, len(CLASSES), count)) % len(CLASSES)
    names, qualities = list(CLASSES), list(CLASSES.values())
    return [
        Patient(
            number=index + 1,
            reading=chosen[index],
            speed=_speed(index // len(readings)),
            age=int(ages[index]),
            diagnosis=names[label],
            quality=qualities[label] * (1 - borrowed[index]) + qualities[others[index]] * borrowed[index],
        )
        for index, label in enumerate(labels)
    ]


def _speed(earlier_uses: int) -> float:
    """1, then a step faster, a step slower, two steps faster, and so on."""
    steps = (earlier_uses + 1) // 2
    return (1 + _SPEED_STEP) ** (steps if earlier_uses % 2 else -steps)


def simulate(patient: Patient, samples: Floats) -> Floats:
    """The patient's recording, from the `samples` of their reading.

    Everyone has a habitual voice quality too, drawn without regard to class. Like real differences between
    people, it blurs the planted effect in a mean over the whole recording.
    """
    rng = np.random.default_rng(patient.number)
    samples = soxr.resample(samples, SAMPLE_RATE * patient.speed, SAMPLE_RATE)
    habit = Quality(tilt=rng.normal(0, 2), aspiration=rng.uniform(0, 0.03), roughness=rng.uniform(0, 0.15))
    faint = Quality(*np.multiply(astuple(patient.quality), astuple(_THROUGHOUT)).tolist())
    samples = change_voice(samples, habit + faint, rng)
    for unit in PLANTED:
        times = patient.reading.times[np.array(patient.reading.units) == unit] / patient.speed
        samples = change_voice_during(samples, times, patient.quality * rng.uniform(*_SEVERITIES), rng)
    return record(samples, rng)
