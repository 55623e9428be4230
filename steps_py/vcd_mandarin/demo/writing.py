"""Writes the simulated cohort as a clinic would bring it: a folder of recordings and a sheet."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import soundfile

from vcd_mandarin.demo.cohort import PLANTED, Patient, draw_patients, simulate
from vcd_mandarin.demo.readings import SAMPLE_RATE, load_audio, load_readings
from vcd_mandarin.errors import UsageError, UserError
from vcd_mandarin.findings.finding import note
from vcd_mandarin.recipe import RECIPE
from vcd_mandarin.tables import write_json, write_text

_READINGS = RECIPE / "resources" / "demo"


def write_demo(out: Path, count: int | None, atypical: float, nj: int) -> None:
    if not 0 <= atypical <= 1:
        raise UsageError(f"--atypical is a share from 0 to 1, not {atypical}")
    readings = load_readings(_READINGS)
    _clear(out)
    patients = draw_patients(readings, count or len(readings), atypical)
    with ThreadPoolExecutor(nj) as pool:
        rows = pool.map(lambda patient: _write_recording(patient, out / "audio"), patients)
        write_text(out / "labels.csv", "file,speaker,sex,age,diagnosis\n" + "".join(rows))
    effect = note("planted_effect", phonemes=PLANTED, atypical=atypical)
    # Last, so that a cohort with this file is complete.
    write_json(out / "SIMULATED", {"planted": PLANTED, "effect": effect.to_json()})


def _clear(out: Path) -> None:
    """Remove an earlier simulated cohort, and refuse to overwrite a real one."""
    if (out / "labels.csv").exists() and b",simulated_" not in (out / "labels.csv").read_bytes():
        raise UserError(f"{out} holds a labels.csv that is not simulated; name another folder")
    for path in [out / "SIMULATED", *out.glob("audio/simulated_*.wav")]:
        path.unlink(missing_ok=True)
    (out / "audio").mkdir(parents=True, exist_ok=True)


def _write_recording(patient: Patient, folder: Path) -> str:
    """Returns the patient's row of labels.csv."""
    name = f"simulated_{patient.number:03d}"
    samples = simulate(patient, load_audio(_READINGS, patient.reading))
    soundfile.write(folder / f"{name}.wav", samples, SAMPLE_RATE, "PCM_16")
    return f"{name}.wav,{name},{patient.reading.sex.upper()},{patient.age},{patient.diagnosis}\n"
