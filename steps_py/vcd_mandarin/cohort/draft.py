"""Writes a sheet for the user to fill in, from a folder of recordings."""

import io
import posixpath
from pathlib import Path, PurePosixPath

from xlsxwriter import Workbook

from vcd_mandarin.cohort.folder import files_under, recordings_among
from vcd_mandarin.cohort.grid import MAX_ROWS
from vcd_mandarin.cohort.words import counted
from vcd_mandarin.errors import UserError

_COLUMNS = {
    "file": "The recording. Delete the rows of those that are not part of the study.",
    "speaker": "The patient's id, the same for all of their recordings.",
    "sex": "M or F; empty if unknown.",
    "age": "Years at the recording; empty if unknown.",
    "diagnosis": "Filled in from the subfolder, if there is one. Check it.",
    "task": "speech or vowel. Leave the column empty if all are speech.",
    "visit": "The same number for the recordings of one visit. Needed only to pair vowels with speech.",
}


def draft_sheet(folder: Path, path: Path) -> str:
    """Write the draft to `path`, unless something is there already. Returns what the user should do next."""
    then = f'then run the same command with --labels "{path}"'
    if path.exists() or path.is_symlink():
        return f"there is no --labels. {path} exists already, and was left as it is. Fill it in, {then}"
    files = recordings_among(folder, files_under(folder))
    if not 0 < len(files) <= MAX_ROWS:
        raise UserError(f"{folder} holds {len(files)} recordings, not 1 to {MAX_ROWS}; check --audio-dir")
    contents = _workbook(files)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(contents)
    return (
        f"there is no --labels, so a draft with {counted(len(files), 'recording')} was written to {path}\n"
        f"Fill in each patient's id and check the diagnoses, {then}"
    )


def _workbook(files: list[str]) -> bytes:
    shared = posixpath.commonpath([posixpath.dirname(file) for file in files])
    contents = io.BytesIO()
    with Workbook(contents, {"in_memory": True}) as book:
        sheet = book.add_worksheet("recordings")
        # As text, an id keeps its leading zeros, and a file's name is never a formula.
        text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
        sheet.set_column(0, len(_COLUMNS) - 1, 14, text)
        sheet.set_column(0, 0, min(60, max(14, *map(len, files))) + 2, text)
        sheet.freeze_panes(1, 0)
        for column, (name, advice) in enumerate(_COLUMNS.items()):
            sheet.write_string(0, column, name, bold)
            sheet.write_comment(0, column, advice)
        for row, file in enumerate(files, 1):
            subfolders = PurePosixPath(file).relative_to(shared).parts[:-1]
            for name, value in ("file", file), ("diagnosis", "".join(subfolders[:1])):
                sheet.write_string(row, list(_COLUMNS).index(name), value.encode(errors="replace").decode())
    return contents.getvalue()
