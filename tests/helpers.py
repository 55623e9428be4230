"""What the tests of several stages share."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
# For pool.conf. The default number of degraded copies would be most of a small study's work.
FEW_COPIES = "--copy-seconds=0\n--min-copies=9\n"
QUICK = False  # pytest --quick


def skip_if_quick():
    if QUICK:
        pytest.skip("runs a script")


def sh(*argv, cwd=None, env=None, check=True):
    """Run a command and capture its output; `env` adds to the environment."""
    skip_if_quick()
    done = subprocess.run(
        [str(argument) for argument in argv],
        cwd=cwd or ROOT,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if check:
        assert done.returncode == 0, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def tsv(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def vcd_step(*argv, **options):
    return sh(sys.executable, "-m", "vcd_mandarin", *argv, **options)


def write_quick_conf(folder, min_patients):
    """Settings for a cohort too small for the paper's threshold, with less training."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "protocol.conf").write_text(f"--min-patients={min_patients}\n--num-seeds=1\n--nn-epochs=10\n")
    (folder / "pool.conf").write_text(FEW_COPIES)
    (folder / "validate.conf").write_text("--permutation-seeds=1\n")
    return folder
