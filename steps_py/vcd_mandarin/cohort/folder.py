"""Lists the audio in a folder, and finds the file that a sheet's cell means."""

import bisect
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from vcd_mandarin.cohort.words import closest, fold, quoted
from vcd_mandarin.errors import UserError

AUDIO_SUFFIXES = (
    *(
        ".wav",
        ".wave",
        ".rf64",
        ".bwf",
        ".w64",
        ".flac",
        ".mp3",
        ".m4a",
        ".mp4",
        ".aac",
        ".ogg",
        ".oga",
        ".opus",
    ),
    *(".nsp", ".aif", ".aiff", ".aifc", ".au", ".caf", ".wma", ".amr", ".3gp", ".webm", ".mov", ".sph"),
)
MAX_FILES = 200_000
_NEIGHBOURS = 8


def is_audio(name: str) -> bool:
    return name.lower().endswith(AUDIO_SUFFIXES)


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


class AmbiguousName(Exception):
    """Several files fit a name."""


class FileIndex:
    """Finds a file by the end of its path, with or without extension, in any letter case."""

    def __init__(self, files: list[str]) -> None:
        self._exact = set(files)
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_number: dict[str, list[str]] = defaultdict(list)
        self._whole = {_path_key(file) for file in files}
        for file in files:
            for ending in _endings(_path_key(file)):
                self._by_ending[ending].append(file)
                if is_audio(file):
                    self._by_stem[ending.rpartition(".")[0]].append(file)
            if is_audio(file):
                self._by_number[_without_zeros(PurePosixPath(file).stem)].append(file)
        self._forward = sorted((_base_key(file), file) for file in files if is_audio(file))
        self._backward = sorted((key[::-1], file) for key, file in self._forward)

    def find(self, name: str, is_number: bool = False) -> str | None:
        """`is_number` says that `name` was a workbook's number, which keeps no leading zeros."""
        if name in self._exact and (is_audio(name) or _path_key(name) not in self._by_stem):
            return name
        key = _path_key(name)
        matches = self._by_stem.get(key) or self._by_ending.get(key) or self._by_longer_path(key)
        if not matches and is_number:
            matches = self._by_number.get(key, [])
        if len(matches) > 1:
            raise AmbiguousName(f"fits {quoted(matches, 4)}; write its folder and extension")
        return matches[0] if matches else None

    def suggestion(self, name: str) -> str:
        """Compares only names that start or end alike, so that a sheet full of misses stays quick."""
        key = _base_key(name)
        if same := self._by_stem.get(key) or self._by_number.get(_without_zeros(key)):
            return f' (nearest: "{same[0]}")'
        candidates = {}
        for order, word in (self._forward, key), (self._backward, key[::-1]):
            at = bisect.bisect(order, (word, ""))
            for _, file in order[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]:
                candidates[_base_key(file)] = file
        close = closest(key, candidates)
        return f' (nearest: "{candidates[close]}")' if close else ""

    def _by_longer_path(self, key: str) -> list[str]:
        """A path from another computer (D:\\voice\\a.wav) ends with the file's whole path here."""
        if not re.match(r"/|[a-z]:/", key):
            return []
        for ending in _endings(key):
            if ending in self._whole:
                return [file for file in self._by_ending[ending] if _path_key(file) == ending]
        return []


def _path_key(path: str) -> str:
    return fold(path).replace("\\", "/").removeprefix("./")


def _base_key(path: str) -> str:
    name = _path_key(path).rpartition("/")[2]
    return name.rpartition(".")[0] if is_audio(name) else name


def _endings(key: str) -> Iterator[str]:
    parts = key.split("/")
    return ("/".join(parts[first:]) for first in range(len(parts)))


def _without_zeros(stem: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", fold(stem))
