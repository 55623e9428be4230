"""A tiny study for the tests of run.sh: twelve short passages of the simulated readings."""

import re
import shlex
import sys
from pathlib import Path

import soundfile

from tests.helpers import ROOT, sh, write_quick_conf

TABLES = ["phoneme_accuracy", "folds", "validated", "predictions", "chance"]


class TinyStudy:
    def __init__(self, folder, cohort=None):
        """Without a `cohort` to cut the passages from, the study is in `folder` already."""
        self.work, self.audio, self.sheet = folder / "work", folder / "audio", folder / "labels.csv"
        self.data, self.exp = self.work / "data" / "tiny", self.work / "exp" / "tiny"
        self.conf = self.work / "conf"
        self.inputs = ["--audio-dir", self.audio, "--labels", self.sheet, "--script", "none"]
        if cohort:
            self._write(cohort)

    def _write(self, cohort):
        write_quick_conf(self.conf, min_patients=11)
        self.audio.mkdir()
        rows = ["file,speaker,diagnosis"]
        for number, path in enumerate(sorted((cohort / "audio").iterdir())[:12]):
            soundfile.write(self.audio / f"chart{number}.wav", soundfile.read(path, frames=40000)[0], 16000)
            rows.append(f"chart{number}.wav,Name{number},{['palsy', 'polyp'][number % 2]}")
        self.sheet.write_text("\n".join(rows) + "\n")

    def command(self, *options, recipe=ROOT):
        return [
            str(word) for word in (recipe / "run.sh", "--work-dir", self.work, "--name", "tiny", *options)
        ]

    def run(self, *options, **how):
        return sh(*self.command(*options), **how)

    def tables(self):
        return {name: (self.exp / "results" / f"{name}.tsv").read_text() for name in TABLES}


def counting_starts(file):
    """An environment in which each start of Python adds a line to `file`."""
    python = file.with_name("python")
    python.write_text(
        f'#!/bin/sh\necho >>{shlex.quote(str(file))}\nexec {shlex.quote(sys.executable)} "$@"\n'
    )
    python.chmod(0o755)
    return {"VCD_PYTHON": python}


def stages_done(done):
    lines = [line for line in done.stderr.splitlines() if not line.endswith("(up to date)")]
    return [int(found[1]) for line in lines if (found := re.search(r" Stage (\d): ", line))]


def processes_in(folder):
    """The processes whose working folder is inside `folder`."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found += [link.parent.name] * link.readlink().is_relative_to(folder)
        except OSError:
            continue
    return found
