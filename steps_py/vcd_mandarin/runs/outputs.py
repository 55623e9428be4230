"""Begins and finishes a stage. No result is removed before its replacement exists."""

import json
import shutil
import sys
import time
from pathlib import Path

from vcd_mandarin.digests import digest_file
from vcd_mandarin.errors import UserError
from vcd_mandarin.runs import freshness
from vcd_mandarin.runs.inputs import Run
from vcd_mandarin.runs.stages import STAGES
from vcd_mandarin.runs.stamps import WORK_FOLDER, Stamp, read_stamp, snapshot, write_stamp
from vcd_mandarin.tables import write_json

# The folder in data/N and in exp/N where a stage that writes for people builds its files.
DRAFT = ".new"
_SCAFFOLDING = {"log", "q", "path.sh", "progress"}


def begin(run: Run, name: str) -> None:
    stage = STAGES[name]
    (run.state / "sources").unlink(missing_ok=True)
    for root in (run.data, run.exp):
        _remove(root / DRAFT)
        if stage.for_people:
            (root / DRAFT).mkdir()
    if stage.writes and not (stage.for_people or stage.replaces_itself):
        freshness.note_outdated(run, after=name, unfinished=name)
        for path in run.matches(stage.writes):
            if path.parent != run.exp / "results":
                _remove(path)
    write_json(run.state / "started.json", freshness.basis(run, name))


def finish(run: Run, name: str) -> None:
    """Put a stage's files in place and stamp it."""
    stage, started, listed = STAGES[name], run.state / "started.json", run.state / "sources"
    start = started.stat().st_ctime_ns
    # Stages that read the user's files list them, so that this module need not know their layouts.
    lines = listed.read_text(errors="surrogateescape").split("\n") if listed.exists() else []
    sources = [Path(line) for line in lines if line]
    read = snapshot(sources)
    for source, (_, changed, _) in read.items():
        if changed > start and not Path(source).is_relative_to(run.data):
            raise UserError(f"{source} changed while it was being read; run the same command again")

    for path in run.matches(stage.writes):
        if path.parent == run.exp / "results" and path.stat().st_ctime_ns < start:
            _remove(path)  # a table that these settings do not make
    written = _swap_in_draft(run, name) if stage.for_people else _files(run.matches(stage.writes))
    absent = [str(source) for source in sources if not source.exists()]
    write_stamp(run, name, Stamp(json.loads(started.read_bytes()), snapshot(written) | read, absent))
    freshness.note_outdated(run, after=name)


def _swap_in_draft(run: Run, name: str) -> list[Path]:
    """Replace the stage's earlier files, and return the new ones. What people added stays as it is."""
    drafts = {
        root / file.relative_to(root / DRAFT): file
        for root in (run.data, run.exp)
        for file in _files([root / DRAFT])
    }
    earlier = _earlier_files(run, name)
    kept = run.data / "kept" / time.strftime("%Y-%m-%d_%H%M%S")
    for path in dict.fromkeys([*drafts, *earlier]):
        if path.is_dir() or (path.exists() and digest_file(path) != earlier.get(path)):
            target = kept.joinpath(*path.relative_to(run.work_dir).parts[2:])
            _move(path, target)
            print(f"Your changes to {path} are kept in {target}", file=sys.stderr)
        if path in drafts:
            _move(drafts[path], path)
        else:
            path.unlink(missing_ok=True)
    for root in (run.data, run.exp):
        _remove(root / DRAFT)
    return list(drafts)


def _earlier_files(run: Run, name: str) -> dict[Path, str]:
    """The digests of what the stage last wrote, by where that is now that the run may have been moved."""
    stamp, found = read_stamp(run, name), {}
    for path, (_, _, digest) in stamp.files.items():
        if Path(path).is_relative_to(stamp.basis[WORK_FOLDER]):
            root, _, *rest = Path(path).relative_to(stamp.basis[WORK_FOLDER]).parts
            found[run.path("/".join([root, *rest]))] = digest
    return found


def _files(paths: list[Path]) -> list[Path]:
    """The files that hold results. Logs and the jobs' scaffolding do not count."""
    return [
        file
        for path in paths
        for file in (path.rglob("*") if path.is_dir() else [path])
        if file.is_file()
        and not (file.is_symlink() or file.name.startswith("."))
        and _SCAFFOLDING.isdisjoint(file.relative_to(path).parts)
    ]


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)  # a folder may be a link to another disk


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
