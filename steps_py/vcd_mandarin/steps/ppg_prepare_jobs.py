"""Checks an imported model and a data directory. Part of local/make_ppg.sh.

Writes the jobs' configs and lists to WORK, and phones.txt, tied_phones.txt and frame_shift to OUT.
"""

import argparse
import shutil
from collections import Counter
from pathlib import Path

from vcd_mandarin.errors import UserError, raise_problems
from vcd_mandarin.ppg.form import check_form, load_info
from vcd_mandarin.ppg.job_configs import write_job_configs
from vcd_mandarin.tables import read_keyed, write_keyed, write_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in ("data", "model", "work", "out"):
        parser.add_argument(name, type=Path)


def _read_table(path: Path) -> dict[str, str]:
    table = read_keyed(path)
    if not table:
        raise UserError(f"{path} lists no recording")
    keys = [
        line.split()[0].decode(errors="replace") for line in path.read_bytes().splitlines() if line.strip()
    ]
    if len(keys) > len(table):
        repeated = [key for key, count in Counter(keys).items() if count > 1]
        raise_problems(path, [f"{key} is listed more than once" for key in repeated])
    return table


def _write_lists(data: Path, work: Path) -> None:
    utterances = _read_table(data / "wav.scp")
    if (data / "segments").exists():
        write_keyed(work / "recordings.scp", utterances)
        utterances = _read_table(data / "segments")
    write_keyed(work / "utterances", utterances)


def run(args: argparse.Namespace) -> None:
    info = load_info(args.model)
    check_form(args.model)
    _write_lists(args.data, args.work)

    write_job_configs(args.work, info.settings)
    (args.work / "model").symlink_to(args.model.resolve())
    # Relative paths and commands in wav.scp mean what they mean in the caller's folder.
    (args.work / "caller").symlink_to(Path.cwd())
    shutil.copyfile(args.model / "phones.txt", args.out / "phones.txt")
    write_text(args.out / "tied_phones.txt", "".join(" ".join(group) + "\n" for group in info.tied_phones))
    write_text(args.out / "frame_shift", f"{info.frame_shift}\n")
