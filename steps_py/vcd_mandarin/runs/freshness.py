"""Decides which outputs are outdated.

A finished stage leaves a stamp: the settings that it used, and digests of the files that it read and
wrote. It is current while all of those still hold. Stages depend on the contents of earlier output,
so redoing a stage with the same result leaves the later ones current.
"""

import hashlib
import json
import shutil
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from vcd_mandarin import __version__
from vcd_mandarin.cohort.folder import files_under, is_audio
from vcd_mandarin.digests import digest_file
from vcd_mandarin.errors import UserError
from vcd_mandarin.runs.inputs import Run
from vcd_mandarin.runs.stages import STAGES
from vcd_mandarin.settings import class_lines, values_in_force
from vcd_mandarin.tables import write_json

# A file's size, time of last change and digest. The first two only save reading it again.
Snapshot = dict[str, tuple[int, int, str]]


def first_outdated(run: Run, before: int) -> tuple[int, str] | None:
    """The lowest-numbered stage below `before` that must be redone, and why."""
    for name, stage in sorted(STAGES.items(), key=lambda item: item[1].number):
        if stage.number < before and (reason := why_outdated(run, name)):
            return stage.number, reason
    return None


def why_outdated(run: Run, name: str) -> str | None:
    stamp = _read_stamp(run, name)
    if not stamp:
        return "it has not been completed"
    basis = _basis(run, name)
    for item in {**basis, **stamp["basis"]}:
        if basis.get(item) != stamp["basis"].get(item):
            return f"{item} has changed"
    for path in stamp["absent"]:
        if Path(path).exists():
            return f"{path} is new"
    for path, (size, changed, digest) in stamp["files"].items():
        if not Path(path).is_file():
            return f"{path} is gone"
        now = Path(path).stat()
        if now.st_size != size or (now.st_ctime_ns != changed and digest_file(Path(path)) != digest):
            return f"{path} has changed"
    return None


def was_done_here(run: Run, name: str) -> bool:
    """Its scp files hold absolute paths, so a moved or copied stage does not count."""
    return bool(_read_stamp(run, name).get("basis", {}).get("the work folder") == str(run.work_dir))


def begin(run: Run, name: str) -> None:
    _discard(run, name)
    write_json(run.state / "started.json", _basis(run, name))


def finish(run: Run, name: str) -> None:
    """Stamp a stage, and remove the later output that no longer fits it."""
    started = run.state / "started.json"
    files = _snapshot(_expand(run, STAGES[name].writes))
    # Stages that read the user's files list them, so that this module need not know their layouts.
    listed = run.state / "sources"
    sources = listed.read_text(errors="surrogateescape").split("\n") if listed.exists() else []
    for path, entry in _snapshot(Path(source) for source in sources if source).items():
        if entry[1] > started.stat().st_ctime_ns and not Path(path).is_relative_to(run.data):
            raise UserError(f"{path} changed while it was being read; run the same command again")
        files[path] = entry
    absent = [source for source in sources if source and not Path(source).exists()]
    stamp = {"basis": json.loads(started.read_bytes()), "files": files, "absent": absent}
    write_json(run.state / f"{name}.json", stamp)
    _prune_after(run, name)


def _prune_after(run: Run, name: str) -> None:
    """Remove results made from other data than the earlier stages now hold, lest they be read together."""
    names = list(STAGES)
    for later in names[names.index(name) + 1 :]:
        stamp = _read_stamp(run, later)
        if not stamp or any(stamp["basis"].get(key) != value for key, value in _upstream(run, later).items()):
            _discard(run, later)


def _rescue_edits(run: Run, name: str) -> None:
    """Move aside the files among a finished stage's output that it did not write as they now are."""
    if not (written := {entry[2] for entry in _read_stamp(run, name).get("files", {}).values()}):
        return
    kept = run.data / "kept" / time.strftime("%Y-%m-%d_%H%M%S")
    for path, (_, _, digest) in _snapshot(_expand(run, STAGES[name].writes)).items():
        if digest not in written:
            target = kept.joinpath(*Path(path).relative_to(run.work_dir).parts[2:])
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)
            print(f"Your changes to {path} are kept in {target}", file=sys.stderr)


def _discard(run: Run, name: str) -> None:
    if STAGES[name].for_people:
        _rescue_edits(run, name)
    (run.state / f"{name}.json").unlink(missing_ok=True)
    (run.state / "sources").unlink(missing_ok=True)
    # Stage 0 replaces its own files once the new input has passed, and needs its old key to the ids.
    for path in _matches(run, STAGES[name].writes) if name != "0" else []:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def _basis(run: Run, name: str) -> dict[str, str]:
    """All that a stage is made from but the user's files, each under a name fit for a message."""
    stage, inputs = STAGES[name], run.inputs()
    conf_dir = Path(inputs["conf_dir"])
    basis = {"the recipe's version": __version__, "the work folder": str(run.work_dir)}
    basis |= {f"--{option.replace('_', '-')}": inputs.get(option, "") for option in stage.options}
    for file in stage.conf:
        if file == "classes.conf":
            basis[file] = _digest_of(class_lines(conf_dir))
        else:
            values = values_in_force(file, conf_dir)
            basis[file] = _digest_of({key: inputs.get(key.replace("-", "_"), values[key]) for key in values})
    if name in ("1", "2") and (binary := shutil.which("compute-mfcc-feats")):
        basis["the Kaldi build"] = digest_file(Path(binary))
    if name == "0" and _excludes_small_classes(inputs):
        basis["--num-folds"] = values_in_force("protocol.conf", conf_dir)["num-folds"]
    if name == "0" and "audio_dir" in inputs:
        basis["the list of files in --audio-dir"] = _digest_of(
            list(filter(is_audio, files_under(Path(inputs["audio_dir"]))))
        )
    if name == "am":
        basis["the list of files in --model-dir"] = _digest_of(
            sorted(path.name for path in Path(inputs["model_dir"]).iterdir())
        )
    return basis | _upstream(run, name)


def _excludes_small_classes(inputs: dict[str, str]) -> bool:
    in_conf = values_in_force("cohort.conf", Path(inputs["conf_dir"]))["exclude-small-classes"]
    return inputs.get("exclude_small_classes", in_conf).lower() == "true"


def _upstream(run: Run, name: str) -> dict[str, str]:
    """Digests of the earlier output that a stage reads, as the earlier stamps record it."""
    names = list(STAGES)
    recorded = {
        path: entry[2]
        for earlier in names[: names.index(name)]
        for path, entry in _read_stamp(run, earlier).get("files", {}).items()
    }
    digests = {}
    for pattern in STAGES[name].reads:
        folder, rest = _split(run, pattern)
        prefix = f"{folder / rest}/"
        inside = {path: digest for path, digest in recorded.items() if f"{path}/".startswith(prefix)}
        digests[str((folder / rest).relative_to(run.work_dir))] = _digest_of(inside)
    return digests


def _read_stamp(run: Run, name: str) -> dict[str, Any]:
    path = run.state / f"{name}.json"
    return dict(json.loads(path.read_text(errors="surrogateescape"))) if path.exists() else {}


def _split(run: Run, pattern: str) -> tuple[Path, str]:
    root, _, rest = pattern.partition("/")
    return {"data": run.data, "exp": run.exp}[root], rest


def _matches(run: Run, patterns: Iterable[str]) -> list[Path]:
    return [
        path for folder, rest in (_split(run, pattern) for pattern in patterns) for path in folder.glob(rest)
    ]


def _expand(run: Run, patterns: Iterable[str]) -> list[Path]:
    """The files that hold a stage's results. Logs and the jobs' scaffolding do not count."""
    return [
        file
        for path in _matches(run, patterns)
        for file in (path.rglob("*") if path.is_dir() else [path])
        if not file.is_symlink()
        and not {"log", "q", "path.sh", "progress"} & set(file.relative_to(path).parts)
        and not file.name.startswith(".")
    ]


def _snapshot(paths: Iterable[Path]) -> Snapshot:
    found = ((path, path.stat()) for path in paths if path.is_file())
    return {str(path): (status.st_size, status.st_ctime_ns, digest_file(path)) for path, status in found}


def _digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
