"""Stamps the stage that run.sh has just finished, and prints "run" if the next one must be done."""

import argparse
from pathlib import Path

from vcd_mandarin.runs import freshness
from vcd_mandarin.runs.inputs import Run
from vcd_mandarin.runs.stages import STAGES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--finished", default="", help="the stage that ran last, if one did")
    parser.add_argument("--next", default="", help="the stage to decide on; none at the end of the run")
    parser.add_argument("--stage", default="", help="redo from this stage, outdated or not")
    parser.add_argument("--stop-stage", type=int, required=True)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("name")


def run(args: argparse.Namespace) -> None:
    this = Run(args.work_dir, args.name)
    if args.finished:
        freshness.finish(this, args.finished)
    if args.finished or not args.next:
        this.remember()
    if not args.next or (number := STAGES[args.next].number) > args.stop_stage:
        return
    if number >= int(args.stage) if args.stage else freshness.why_outdated(this, args.next):
        freshness.begin(this, args.next)
        print("run")
    elif not args.stage:
        print("current")
