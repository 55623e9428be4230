"""Checks that the patients of DATA_DIR allow the primary result that validate.conf asks for."""

import argparse
from pathlib import Path

from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.settings import load_settings
from vcd_mandarin.study import load_roster
from vcd_mandarin.validation.eligibility import check_primary
from vcd_mandarin.validation.settings import ValidateSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--conf-dir", type=Path)
    parser.add_argument("data_dir", type=Path)


def run(args: argparse.Namespace) -> None:
    protocol = load_settings(ProtocolSettings, args.conf_dir)
    check_primary(load_roster(args.data_dir), protocol, load_settings(ValidateSettings, args.conf_dir))
