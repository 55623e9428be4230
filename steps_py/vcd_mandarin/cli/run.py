"""Opening a run, and deciding on its stages, for run.sh."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from vcd_mandarin.cli import Assignment
from vcd_mandarin.errors import UserError
from vcd_mandarin.runs import freshness
from vcd_mandarin.runs.check import check_settings
from vcd_mandarin.runs.freshness import first_outdated
from vcd_mandarin.runs.inputs import Run, choose_run
from vcd_mandarin.runs.stages import STAGES


def open_run(
    work_dir: Path, options: Sequence[Assignment] = (), *, name: str = "", stage: int | None = None
) -> None:
    """Opens a run for run.sh: checks its inputs and settings, and that it can start at --stage.

    The run stays locked until this process ends. Prints the names and values of its options, each followed
    by a unit separator.
    """
    this = choose_run(work_dir, name, resuming=stage is not None)
    this.lock()
    kept = this.propose(dict(options))
    kept.pop("from_dir", None)
    if kept:
        words = " ".join(f"--{key.replace('_', '-')} {shlex.quote(value)}" for key, value in kept.items())
        print(f"Remembered for {this.name}: {words}", file=sys.stderr)
    check_settings(this.inputs())
    if outdated := first_outdated(this, before=stage or 0):
        number, reason = outdated
        raise UserError(
            f"cannot start at stage {stage}, because stage {number} is outdated: {reason}.\n"
            f"Use --stage {number}, or leave out --stage to redo only what is outdated."
        )
    sys.stdout.write(
        "".join(f"{key}\x1f{value}\x1f" for key, value in (this.inputs() | {"name": this.name}).items())
    )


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
