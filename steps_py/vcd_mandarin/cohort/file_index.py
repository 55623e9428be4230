"""Finds the file that a sheet's cell means."""

import bisect
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from vcd_mandarin.cohort.folder import VIDEO_SUFFIXES, is_audio
from vcd_mandarin.cohort.words import closest, fold, quoted

_NEIGHBOURS = 8


class AmbiguousName(Exception):
    """Several files fit a name."""


class FileIndex:
    """Finds a file by the end of its path, with or without extension, in any letter case."""

    def __init__(self, files: list[str]) -> None:
        self._exact = set(files)
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_number: dict[str, list[str]] = defaultdict(list)
        self._folders = {part for file in files for part in _path_key(file).split("/")[:-1]}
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
        key = _path_key(name) if _path_key(name) in self._by_ending else _path_key(as_path(name))
        matches = self._by_stem.get(key) or self._by_ending.get(key) or self._by_longer_path(key)
        if not matches and is_number:
            matches = self._by_number.get(key, [])
        # A laryngoscopy video often has the name of the visit's recording.
        matches = [file for file in matches if not file.lower().endswith(VIDEO_SUFFIXES)] or matches
        if len(matches) > 1:
            raise AmbiguousName(f"fits {quoted(matches, 4)}; write its folder and extension")
        return matches[0] if matches else None

    def suggestion(self, name: str) -> str:
        """Compares only names that start or end alike, so that a sheet full of misses stays quick."""
        key = _base_key(as_path(name))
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
        """A path from another computer (D:\\voice\\a.wav) ends with the file's whole path here.

        One that leads through a folder that is here means a file in that folder, and no other.
        """
        parts = key.split("/")
        for first in range(1, len(parts)):
            if parts[first - 1] in self._folders and not re.match(r"/|[a-z]:/", key):
                break
            ending = "/".join(parts[first:])
            files = self._by_ending.get(ending) or self._by_stem.get(ending, [])
            if whole := [file for file in files if file.count("/") == ending.count("/")]:
                return whole
        return []


def as_path(name: str) -> str:
    """The path in a cell that was pasted from Windows' "Copy as path", or as a file: address."""
    name = re.sub(r"""^["'“](.*)["'”]$""", r"\1", name)
    address = re.match(r"(?i)file:(//(localhost)?(?=/))?", name)
    return unquote(name[address.end() :]) if address else name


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
