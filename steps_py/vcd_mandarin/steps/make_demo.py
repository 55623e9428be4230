"""Writes a simulated cohort: OUT/audio/, OUT/labels.csv, and OUT/SIMULATED, which says what was planted.

The result is the same on every run.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import soundfile

from vcd_mandarin.demo.cohort import EFFECT, PLANTED, Patient, draw_patients, simulate
from vcd_mandarin.demo.readings import SAMPLE_RATE, load_audio, load_readings
from vcd_mandarin.errors import UsageError, UserError
from vcd_mandarin.recipe import RECIPE
from vcd_mandarin.tables import write_json, write_text

_READINGS = RECIPE / "resources" / "demo"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--nj", type=int, default=1, help="recordings made at once")
    parser.add_argument(
        "--patients",
        type=int,
        help="default: one for each synthetic voice; more repeat the voices, which suits only timing",
    )
    parser.add_argument("out", type=Path)


def run(args: argparse.Namespace) -> None:
    readings = load_readings(_READINGS)
    count = len(readings) if args.patients is None else args.patients
    if min(count, args.nj) < 1:
        raise UsageError("--patients and --nj must be at least 1")
    _clear(args.out)
    patients = draw_patients(readings, count)
    with ThreadPoolExecutor(args.nj) as pool:
        rows = pool.map(lambda patient: _write_recording(patient, args.out / "audio"), patients)
        write_text(args.out / "labels.csv", "file,speaker,sex,age,diagnosis\n" + "".join(rows))
    # Last, so that a cohort with this file is complete.
    write_json(args.out / "SIMULATED", {"planted": PLANTED, "effect": EFFECT})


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
