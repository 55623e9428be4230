"""Opening a run or a prediction, and deciding on a run's stages."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from vcd_mandarin.cli import Assignment
from vcd_mandarin.errors import UserError
from vcd_mandarin.findings import language
from vcd_mandarin.findings.finding import doubt
from vcd_mandarin.runs.inputs import Run, choose_run
from vcd_mandarin.runs.outdated import is_outdated

# These steer one command, and are not remembered.
_STEERING = {"name", "work_dir", "stage", "stop_stage", "nj", "cmd"}


def open_run(work_dir: Path, options: Sequence[Assignment] = (), *, command: str) -> None:
    """Opens the run that COMMAND was given these OPTIONS for, and checks its inputs and settings.

    The run stays locked until this process ends. Prints the names and values of the options in force, and
    of `again`, the command that does whatever is outdated. Each is followed by a unit separator.
    """
    from vcd_mandarin.runs.check import check_settings
    from vcd_mandarin.runs.freshness import first_outdated

    given = dict(options)
    stage = given.pop("stage", "")
    this = choose_run(work_dir, given.get("name", ""), resuming=bool(stage))
    this.lock()
    given["name"] = this.name
    kept = this.propose({key: value for key, value in given.items() if key not in _STEERING})
    kept = {key: value for key, value in kept.items() if key not in ("from_dir", "features_from")}
    if kept:
        print(f"Remembered for {this.name}: {_as_typed(kept)}", file=sys.stderr)
    inputs = this.inputs()
    os.environ[language.VARIABLE] = inputs["language"]
    check_settings(inputs)
    if outdated := first_outdated(this, before=int(stage or 0)):
        number, reason = outdated
        raise UserError(
            f"cannot start at stage {stage}, because stage {number} is outdated: {reason}.\n"
            f"Use --stage {number}, or redo only what is outdated:\n  {command} {_as_typed(given)}"
        )
    given.pop("stop_stage", None)
    inputs |= {"name": this.name, "again": f"{command} {_as_typed(given)}"}
    sys.stdout.write("".join(f"{key}\x1f{value}\x1f" for key, value in inputs.items()))


def _as_typed(options: Mapping[str, str]) -> str:
    return " ".join(f"--{key.replace('_', '-')} {shlex.quote(value)}" for key, value in options.items())


def next_stage(
    work_dir: Path, name: str, *, stop_stage: int, finished: str = "", next: str = "", stage: str = ""
) -> None:
    """Stamps the stage that run.sh has just finished, and prints "run" if the next one must be done."""
    from vcd_mandarin.runs import freshness, outputs
    from vcd_mandarin.runs.stages import STAGES

    this = Run(work_dir, name)
    if finished:
        outputs.finish(this, finished)
    if finished or not next:
        this.remember()
    if not next:
        freshness.note_outdated(this)
    elif (STAGES[next].early or STAGES[next].number) > stop_stage:
        return
    elif STAGES[next].number >= int(stage) if stage else freshness.why_outdated(this, next):
        outputs.begin(this, next)
        print("run")
    elif not stage:
        print("current")


def open_prediction(model: Path, audio: Sequence[Path], *, option: Sequence[Assignment] = ()) -> None:
    """Checks that no output of predict.sh would land on an input, and warns of an outdated model."""
    from vcd_mandarin.runs.overwriting import refuse_overwriting

    refuse_overwriting(model, audio, dict(option))
    if is_outdated(model):
        print(doubt("outdated_model"), file=sys.stderr)
