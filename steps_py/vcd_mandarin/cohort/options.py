"""The options that prepare-data and prepare-audio share."""

import argparse
import os
from pathlib import Path

from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.settings import load_settings


def add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--conf-dir", type=Path, help="folder with a study's own cohort.conf and classes.conf"
    )
    parser.add_argument("--labels", type=Path, metavar="SHEET", help="CSV, TSV, XLSX, XLS or ODS file")
    parser.add_argument("--channel", type=positive, metavar="N", help="the channel to use; 1 is left")
    parser.add_argument(
        "--set",
        type=_assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a line of cohort.conf",
    )
    parser.add_argument("--nj", type=positive, default=os.cpu_count() or 1, help="files to decode at once")
    parser.add_argument("out", type=Path, metavar="OUT", help="the data directory to write")


def cohort_settings(args: argparse.Namespace) -> CohortSettings:
    return load_settings(CohortSettings, args.conf_dir, dict(args.set))


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'expected a whole number from 1 up, found "{text}"')
    return int(text)


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'expected NAME=VALUE, found "{text}"')
    return name, value
