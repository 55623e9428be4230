"""What the stages' parallel jobs share."""

import contextlib
import os
import time
from collections.abc import Sequence
from pathlib import Path

from vcd_mandarin.cli import Assignment
from vcd_mandarin.errors import UserError
from vcd_mandarin.tables import read_keyed, write_keyed


def split_scp(scp: Path, nj: int, dir: Path, stem: str) -> None:
    """Splits a table into DIR/STEM.1.scp, DIR/STEM.2.scp, ... and prints how many parts there are.

    The parts are consecutive and never empty, so there can be fewer than NJ.
    """
    entries = list(read_keyed(scp).items())
    if not entries:
        raise UserError(f"{scp} lists no recording")
    parts = min(nj, len(entries))
    for part in range(parts):
        share = entries[part * len(entries) // parts : (part + 1) * len(entries) // parts]
        write_keyed(dir / f"{stem}.{part + 1}.scp", dict(share))
    print(parts)


def merge_scp(parts: Sequence[Path], *, keys: Path, out: Path) -> None:
    """Merges the jobs' scp files into one with absolute paths, and checks that no recording was lost."""
    from vcd_mandarin import scp_parts

    scp_parts.merge_scp(parts, list(read_keyed(keys)), out)


def copy_conf(conf_dir: Path, file: str, dir: Path, *, set: Sequence[Assignment] = ()) -> None:
    """Writes DIR/FILE with the values in force: the recipe's conf/FILE, then CONF_DIR/FILE, then --set."""
    from vcd_mandarin.settings import values_in_force, write_conf

    write_conf(dir / file, values_in_force(file, conf_dir) | dict(set))


def show_progress(file: Path, *, total: int, owner: int, label: str = "") -> None:
    """Shows a bar for the lines that jobs append to FILE, until FILE says "end" or the process OWNER ends."""
    from vcd_mandarin.progress import progress_bar

    with progress_bar(label, total) as bar, contextlib.suppress(ProcessLookupError, FileNotFoundError):
        while not (lines := file.read_bytes()).endswith(b"end"):
            bar.update(lines.count(b"\n") - bar.n)
            os.kill(owner, 0)
            time.sleep(0.1)
        bar.update(lines.count(b"\n") - bar.n)
