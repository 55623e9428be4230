"""A small clinic's files, and stage 0 run on them in this process."""

import contextlib
import csv
import io

import numpy as np
import pytest
import soundfile

from vcd_mandarin import cli
from vcd_mandarin.errors import UserError
from vcd_mandarin.tables import read_tsv

HEADER = ["file", "speaker", "sex", "age", "diagnosis"]
ROWS = [
    ["01.wav", "0011", "M", "61", "atrophy"],
    ["02.wav", "0012", "F", "45", "atrophy"],
    ["03.wav", "0013", "M", "38", "palsy"],
    ["04.wav", "0014", "F", "52", "palsy"],
    ["05.wav", "0011", "M", "62", "palsy"],
    ["06.wav", "0016", "F", "70", "atrophy"],
]


def voice(seed, rate=16000, seconds=1.0):
    """Harmonics below 3 kHz under a wandering level: the same wave at any rate."""
    random = np.random.default_rng(seed)
    time = np.arange(round(seconds * rate)) / rate
    pitch = random.uniform(110, 240)
    wave = sum(np.sin(2 * np.pi * k * pitch * time + random.uniform(0, 6)) / k for k in range(1, 12))
    level = np.interp(time, np.linspace(0, seconds, 20), 10 ** random.uniform(-1.2, 0, 20))
    return 0.2 * wave * level


def table(path):
    return read_tsv(path)


def contents(folder, skip=()):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name not in skip)
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


def run_step(step, *argv):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        cli.call(step, [str(argument) for argument in argv])
    return printed.getvalue()


def prepare_files(out, *argv):
    """The samples of each usable file, and the reason for each other one, by name."""
    run_step("prepare-audio", out, *argv)
    found = {row["file"]: row["reason"] for row in table(out / "excluded.tsv")}
    for row in table(out / "key.tsv"):
        found[row["file"]] = soundfile.read(out / "wav" / f"{row['utterance']}.wav")[0]
    return found


class Clinic:
    def __init__(self, root):
        self.root, self.audio, self.out = root, root / "audio", root / "data" / "study"
        self.rows = [list(row) for row in ROWS]
        self.header = list(HEADER)
        for seed, row in enumerate(self.rows):
            self.record(row[0], voice(seed))

    def record(self, name, samples, rate=16000, **options):
        (self.audio / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(self.audio / name, samples, rate, **options)

    def add_column(self, name, values):
        self.header.append(name)
        for row, value in zip(self.rows, values, strict=True):
            row.append(value)

    def write_sheet(self):
        with (self.root / "labels.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([self.header, *self.rows])
        return self.root / "labels.csv"

    def arguments(self, sheet=None):
        inputs = ["--audio-dir", self.audio, "--labels", sheet or self.write_sheet()]
        return [*inputs, "--min-class-patients", 2, self.out]

    def prepare(self, *options, sheet=None, **settings):
        overrides = [f"--set={name}={value}" for name, value in settings.items()]
        return run_step("prepare-data", *self.arguments(sheet), *options, *overrides)

    def refusal(self, *options, **settings):
        with pytest.raises(UserError) as caught:
            self.prepare(*options, **settings)
        return str(caught.value)

    def cohort(self):
        """The rows of key.tsv and cohort.tsv together, by file."""
        pairs = zip(table(self.out / "key.tsv"), table(self.out / "cohort.tsv"), strict=True)
        return {key["file"]: key | row for key, row in pairs}

    def reasons(self):
        return {row["file"]: row["reason"] for row in table(self.out / "excluded.tsv")}
