"""Decides which outputs are outdated.

A finished stage leaves a stamp: the settings that it used, and digests of the files that it read and
wrote. It is current while all of those still hold. Stages depend on the contents of earlier output,
so redoing a stage with the same result leaves the later ones current.
"""

import hashlib
import json
import shutil
from pathlib import Path

from vcd_mandarin import __version__
from vcd_mandarin.cohort.folder import files_under, is_audio
from vcd_mandarin.cohort.records import listed_exclusions
from vcd_mandarin.digests import digest_file
from vcd_mandarin.runs.inputs import Run
from vcd_mandarin.runs.outdated import write_outdated
from vcd_mandarin.runs.stages import STAGES
from vcd_mandarin.runs.stamps import WORK_FOLDER, Stamp, read_stamp
from vcd_mandarin.settings import class_lines, values_in_force


def first_outdated(run: Run, before: int) -> tuple[int, str] | None:
    """The lowest-numbered stage below `before` that must be redone, and why."""
    for name, stage in sorted(STAGES.items(), key=lambda item: item[1].number):
        if stage.number < before and (reason := why_outdated(run, name)):
            return stage.number, reason
    return None


def why_outdated(run: Run, name: str) -> str | None:
    stamp = read_stamp(run, name)
    return _changed_basis(run, name, stamp) or _changed_file(stamp)


def _changed_basis(run: Run, name: str, stamp: Stamp) -> str | None:
    if not stamp.basis:
        return "it has not been completed"
    now = basis(run, name)
    for item in now | stamp.basis:
        if now.get(item) != stamp.basis.get(item):
            return f"{item} has changed"
    return None


def _changed_file(stamp: Stamp) -> str | None:
    for path in stamp.absent:
        if Path(path).exists():
            return f"{path} is new"
    for path, (size, changed, digest) in stamp.files.items():
        if not Path(path).is_file():
            return f"{path} is gone"
        status = Path(path).stat()
        if status.st_size != size or (status.st_ctime_ns != changed and digest_file(Path(path)) != digest):
            return f"{path} has changed"
    return None


def note_outdated(run: Run, *, after: str = "", unfinished: str = "") -> None:
    """List the outputs of the outdated stages, and of those made from them.

    The stages up to `after` were checked on the way there, if they were due at all.
    """
    names = list(STAGES)
    checked = names[: names.index(after) + 1] if after else []
    stale: list[str] = []
    for name, stage in STAGES.items():
        stamp = Stamp() if name in checked and stage.number <= STAGES[after].number else read_stamp(run, name)
        inherited = any(f"{read}/".startswith(f"{written}/") for read in stage.reads for written in stale)
        if name == unfinished or (stamp.basis and (inherited or _is_stale(run, name, stamp))):
            stale += stage.writes
    write_outdated(run.exp, [pattern for pattern in stale if run.matches([pattern])])


def _is_stale(run: Run, name: str, stamp: Stamp) -> bool:
    """A note in the review sheet makes its stage due, but leaves the report as true as it was."""
    return bool(_changed_basis(run, name, stamp) or (not STAGES[name].for_people and _changed_file(stamp)))


def was_done_here(run: Run, name: str) -> bool:
    """Its scp files hold absolute paths, so a moved or copied stage does not count."""
    return read_stamp(run, name).basis.get(WORK_FOLDER) == str(run.work_dir)


def basis(run: Run, name: str) -> dict[str, str]:
    """All that a stage is made from but the user's files, each under a name fit for a message."""
    stage, inputs = STAGES[name], run.inputs()
    conf_dir = Path(inputs["conf_dir"])
    items = {"the recipe's version": __version__, WORK_FOLDER: str(run.work_dir)}
    items |= {f"--{option.replace('_', '-')}": inputs.get(option, "") for option in stage.options}
    for file in stage.conf:
        if file == "classes.conf":
            items[file] = _digest_of(class_lines(conf_dir))
        else:
            values = values_in_force(file, conf_dir)
            items[file] = _digest_of({key: inputs.get(key.replace("-", "_"), values[key]) for key in values})
    if name in ("1", "2") and (binary := shutil.which("compute-mfcc-feats")):
        items["the Kaldi build"] = digest_file(Path(binary))
    if name == "0" and _excludes_small_classes(inputs):
        items["--num-folds"] = values_in_force("protocol.conf", conf_dir)["num-folds"]
    if name == "0" and "audio_dir" in inputs:
        items["the list of files in --audio-dir"] = _digest_of(
            list(filter(is_audio, files_under(Path(inputs["audio_dir"]))))
        )
    if name == "am":
        items["the list of files in --model-dir"] = _digest_of(
            sorted(path.name for path in Path(inputs["model_dir"]).iterdir())
        )
    return items | _upstream(run, name)


def _excludes_small_classes(inputs: dict[str, str]) -> bool:
    in_conf = values_in_force("cohort.conf", Path(inputs["conf_dir"]))["exclude-small-classes"]
    return inputs.get("exclude_small_classes", in_conf).lower() == "true"


def _upstream(run: Run, name: str) -> dict[str, str]:
    """Digests of the earlier output that a stage reads, as the earlier stamps record it."""
    names = list(STAGES)
    recorded = {
        path: entry[2]
        for earlier in names[: names.index(name)]
        for path, entry in read_stamp(run, earlier).files.items()
    }
    if (excluded := str(run.data / "excluded.tsv")) in recorded:
        recorded[excluded] = _digest_of(listed_exclusions(run.data))
    digests = {}
    for place in map(run.path, STAGES[name].reads):
        prefix = f"{place}/"
        inside = {path: digest for path, digest in recorded.items() if f"{path}/".startswith(prefix)}
        digests[str(place.relative_to(run.work_dir))] = _digest_of(inside)
    return digests


def _digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
