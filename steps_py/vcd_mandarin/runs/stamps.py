"""What a finished stage leaves in exp/N/state: its settings, and the files that it read and wrote."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from vcd_mandarin.digests import digest_file
from vcd_mandarin.runs.inputs import Run
from vcd_mandarin.tables import write_json

WORK_FOLDER = "the work folder"

# A file's size, time of last change and digest. The first two only save reading it again.
Snapshot = dict[str, tuple[int, int, str]]


@dataclass(frozen=True)
class Stamp:
    basis: dict[str, str] = field(default_factory=dict)  # empty if the stage has never been completed
    files: Snapshot = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)  # inputs that were looked for in vain


def read_stamp(run: Run, stage: str) -> Stamp:
    path = run.state / f"{stage}.json"
    return Stamp(**json.loads(path.read_text(errors="surrogateescape"))) if path.exists() else Stamp()


def write_stamp(run: Run, stage: str, stamp: Stamp) -> None:
    write_json(run.state / f"{stage}.json", vars(stamp))


def snapshot(paths: Iterable[Path]) -> Snapshot:
    found = ((path, path.stat()) for path in paths if path.is_file())
    return {str(path): (status.st_size, status.st_ctime_ns, digest_file(path)) for path, status in found}
