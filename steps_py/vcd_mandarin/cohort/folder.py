"""Lists the audio in a folder."""

import os
from pathlib import Path

from vcd_mandarin.errors import UserError

AUDIO_SUFFIXES = (
    *(".wav", ".wave", ".rf64", ".bwf", ".w64", ".flac", ".mp3", ".m4a", ".mp4", ".aac", ".ogg", ".oga"),
    *(".opus", ".nsp", ".aif", ".aiff", ".aifc", ".au", ".caf", ".wma", ".amr", ".3gp", ".3ga", ".webm"),
    *(".mov", ".sph", ".mka", ".m4b", ".wv", ".ape", ".dss", ".ds2"),
)
VIDEO_SUFFIXES = (".avi", ".mkv", ".wmv", ".mpg", ".mpeg", ".mts", ".m2ts", ".m4v", ".flv")
MAX_FILES = 200_000


def is_audio(name: str) -> bool:
    return name.lower().endswith(AUDIO_SUFFIXES + VIDEO_SUFFIXES)


def recordings_among(folder: Path, files: list[str]) -> list[str]:
    """Those of `files` that are named as audio or video, and any others that hold sound."""
    from vcd_mandarin.cohort.audio.decode import holds_sound

    return [file for file in files if is_audio(file) or holds_sound(folder / file)]


def files_under(folder: Path) -> list[str]:
    """Sorted relative paths, without hidden files and without data directories that this stage made."""

    def fail(error: OSError) -> None:
        raise error

    found: list[str] = []
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True, onerror=fail):
        real = Path(parent).resolve()
        ours = "key.tsv" in names and "wav" in folders and Path(parent) != folder
        if real in visited or ours:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if _worth_entering(Path(parent, name)))
        relative = Path(parent).relative_to(folder)
        found += [(relative / name).as_posix() for name in names if not name.startswith(".")]
        if len(found) > MAX_FILES:
            raise UserError(f"{folder} holds over {MAX_FILES} files; name the folder that has the recordings")
    return sorted(found)


def _worth_entering(folder: Path) -> bool:
    return not folder.name.startswith(".") and folder.name != "__MACOSX" and os.access(folder, os.R_OK)
