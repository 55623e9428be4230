"""Opens a run for run.sh: checks its inputs and settings, and that it can start at --stage.

Prints the run's options as NUL-separated names and values.
"""

import argparse
import fcntl
import shlex
import sys
from pathlib import Path

from vcd_mandarin.errors import UserError
from vcd_mandarin.runs.check import check_settings
from vcd_mandarin.runs.freshness import first_outdated
from vcd_mandarin.runs.inputs import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stage", type=int, default=0)
    parser.add_argument("--lock", type=int, required=True, help="a descriptor that the caller keeps open")
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("name")
    parser.add_argument("options", nargs="*", metavar="NAME=VALUE")


def run(args: argparse.Namespace) -> None:
    this = Run(args.work_dir, args.name)
    try:
        fcntl.flock(args.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UserError(f'the run "{args.name}" is still going; wait for it, or use another --name') from None

    kept = this.propose(dict(option.split("=", 1) for option in args.options))
    kept.pop("from_dir", None)
    if kept:
        options = " ".join(f"--{name.replace('_', '-')} {shlex.quote(value)}" for name, value in kept.items())
        print(f"Remembered for {args.name}: {options}", file=sys.stderr)
    check_settings(this.inputs())
    if outdated := first_outdated(this, before=args.stage):
        number, reason = outdated
        raise UserError(
            f"cannot start at stage {args.stage}, because stage {number} is outdated: {reason}.\n"
            f"Use --stage {number}, or leave out --stage to redo only what is outdated."
        )
    sys.stdout.write("".join(f"{name}\0{value}\0" for name, value in this.inputs().items()))
