"""Opening a run, and deciding on its stages, for run.sh."""

import fcntl
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from vcd_mandarin.cli import Assignment
from vcd_mandarin.errors import UserError
from vcd_mandarin.runs import freshness, inputs
from vcd_mandarin.runs.freshness import first_outdated
from vcd_mandarin.runs.inputs import Run
from vcd_mandarin.runs.stages import STAGES


def choose_run(work_dir: Path, *, name: str = "", stage: str = "") -> None:
    """Prints the name of the run that a run.sh command means, after checking that it is safe to write."""
    print(inputs.choose_run(work_dir, name, resuming=bool(stage)).name)


def open_run(
    work_dir: Path, name: str, options: Sequence[Assignment] = (), *, lock: int, stage: int = 0
) -> None:
    """Opens a run for run.sh: checks its inputs and settings, and that it can start at --stage.

    Prints the run's options as NUL-separated names and values.
    """
    from vcd_mandarin.runs.check import check_settings

    this = Run(work_dir, name)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UserError(f'the run "{name}" is still going; wait for it, or use another --name') from None

    kept = this.propose(dict(options))
    kept.pop("from_dir", None)
    if kept:
        words = " ".join(f"--{key.replace('_', '-')} {shlex.quote(value)}" for key, value in kept.items())
        print(f"Remembered for {name}: {words}", file=sys.stderr)
    check_settings(this.inputs())
    if outdated := first_outdated(this, before=stage):
        number, reason = outdated
        raise UserError(
            f"cannot start at stage {stage}, because stage {number} is outdated: {reason}.\n"
            f"Use --stage {number}, or leave out --stage to redo only what is outdated."
        )
    sys.stdout.write("".join(f"{name}\0{value}\0" for name, value in this.inputs().items()))


def next_stage(
    work_dir: Path, name: str, *, stop_stage: int, finished: str = "", next: str = "", stage: str = ""
) -> None:
    """Stamps the stage that run.sh has just finished, and prints "run" if the next one must be done."""
    this = Run(work_dir, name)
    if finished:
        freshness.finish(this, finished)
    if finished or not next:
        this.remember()
    if not next or (number := STAGES[next].number) > stop_stage:
        return
    if number >= int(stage) if stage else freshness.why_outdated(this, next):
        freshness.begin(this, next)
        print("run")
    elif not stage:
        print("current")
