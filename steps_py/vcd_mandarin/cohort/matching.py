"""Ties each row of a study's sheet to its file in the audio folder."""

import contextlib
import os
import re
import sys
from pathlib import Path

from vcd_mandarin.cohort.file_index import AmbiguousName, FileIndex, as_path
from vcd_mandarin.cohort.folder import files_under, is_audio
from vcd_mandarin.cohort.grid import Number
from vcd_mandarin.cohort.records import Entry, Listing, Reason
from vcd_mandarin.errors import UserError

_NOT_UTF8 = re.compile("[\udc80-\udcff]")


def find_audio(listing: Listing, folder: Path, sheet: Path) -> None:
    """Give each entry its source, and note the audio files that no entry names."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder; check --audio-dir")
    files = files_under(folder)
    if not files:
        raise UserError(f"{folder} holds no files; check --audio-dir")
    index = FileIndex(files)
    for entry in listing.usable():
        try:
            _find_file(entry, index, folder, sheet)
        except AmbiguousName as error:
            listing.problems.append((entry.place, f'"{entry.file}" {error}'))
        entry.speaker = entry.speaker or entry.file

    listed = {entry.file for entry in listing.entries if entry.source}
    listing.unlisted = [file for file in files if is_audio(file) and file not in listed]
    garbled = sum(bool(_NOT_UTF8.search(file)) for file in listing.unlisted)
    if garbled and listing.usable() != listing.entries:
        print(
            f"{garbled} file names in {folder} are not in UTF-8, as from a ZIP file made on Windows. "
            "No row can match them; unpack it again in its own encoding, or rename them.",
            file=sys.stderr,
        )


def _find_file(entry: Entry, index: FileIndex, folder: Path, sheet: Path) -> None:
    name, root = entry.file, folder.resolve()
    literal = _existing(as_path(name), [root, sheet.resolve().parent, root.parent])
    inside = [path for path in (*literal, *map(Path.resolve, literal)) if path.is_relative_to(root)]
    if Path(as_path(name)).is_absolute() and literal and not inside:
        entry.reject(Reason.MISSING, f"is outside {folder}; give a folder that holds it as --audio-dir")
    elif file := index.find(name, isinstance(name, Number)) or (
        inside and inside[0].relative_to(root).as_posix()
    ):
        entry.file, entry.source = file, folder.absolute() / file
    else:
        entry.reject(Reason.MISSING, f"is not in {folder}{index.suggestion(name)}")


def _existing(name: str, bases: list[Path]) -> list[Path]:
    """The files that `name` reaches as a path from each of `bases`."""
    paths = [Path(os.path.normpath(base / name.replace("\\", "/"))) for base in bases]
    with contextlib.suppress(OSError):  # a name may be too long for a path
        return [path for path in paths if path.is_file()]
    return []
