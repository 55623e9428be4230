"""Keeps the outputs of a prediction off its inputs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from vcd_mandarin.cohort.folder import files_under, is_audio
from vcd_mandarin.errors import UserError

# The options that name outputs: a file, or a folder that gets such files. Any other may name an input.
OUTPUT_OPTIONS = {"scores": None, "report": None, "pages": "*.html"}


def refuse_overwriting(model: Path, audio: Sequence[Path], options: Mapping[str, str]) -> None:
    taken: dict[Path, str] = {}
    for option, pattern in OUTPUT_OPTIONS.items():
        if not options.get(option):
            continue
        output = Path(options[option])
        if (other := taken.setdefault(output.resolve(), option)) != option:
            raise UserError(f"--{other} and --{option} both name {output}; give each its own")
        if output.exists() and not (output.is_dir() if pattern else output.is_file()):
            raise UserError(f"--{option}: {output} is not a {'folder' if pattern else 'file'}; name another")
        places = [output, *(output.glob(pattern) if pattern else [])]
        touched = {_identity(path) for place in places for path in [place, *place.resolve().parents]}
        for source in _inputs(model, audio, options):
            if source.exists() and _identity(source) in touched:
                raise UserError(f"--{option} {output} would write over the input {source}; name another")


def _inputs(model: Path, audio: Sequence[Path], options: Mapping[str, str]) -> Iterator[Path]:
    """Files, and folders of which all counts."""
    yield model
    for path in audio:
        yield from (path / file for file in files_under(path) if is_audio(file)) if path.is_dir() else [path]
    for option, value in options.items():
        if option == "conf_dir":
            yield from Path(value).glob("*.conf")
        elif option not in OUTPUT_OPTIONS:
            yield from map(Path, filter(None, [value, *re.split("[=,]", value)]))  # as in NAME=FILE,NAME=FILE


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file, links included."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else None
