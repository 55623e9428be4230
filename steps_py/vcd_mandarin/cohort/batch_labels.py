"""Adds what a sheet says to the recordings to predict."""

import os
from dataclasses import replace
from pathlib import Path

from vcd_mandarin.cohort.checks import problem_lines, settle_entries
from vcd_mandarin.cohort.file_index import AmbiguousName, FileIndex
from vcd_mandarin.cohort.grid import Number
from vcd_mandarin.cohort.records import Entry, Listing, Source
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.sheet import read_sheet
from vcd_mandarin.cohort.words import counted, quoted
from vcd_mandarin.errors import UserError, raise_problems


def add_labels(batch: Listing, sheet: Path, class_of: dict[str, str], settings: CohortSettings) -> None:
    """The sheet may list more files than the batch has, or fewer; `batch.notes` says so."""
    labels = read_sheet(sheet, settings, for_study=False, usual_task=batch.entries[0].task)
    rows = _rows_by_file(labels, batch)
    settle_entries(labels, class_of, settings)
    raise_problems(sheet, problem_lines(labels.problems))
    if not rows:
        raise UserError(
            f'{sheet} lists none of these recordings, such as "{batch.entries[0].file}"; check --labels'
        )

    if any(row.label for row in labels.entries):
        batch.notes += map(str, labels.warnings)
    if absent := [row.file for row in labels.entries if row.source is None]:
        batch.notes.append(
            f"{sheet} has {counted(len(absent), 'row')} for other recordings: {quoted(absent, 3)}."
        )
    if unlisted := [entry.file for entry in batch.entries if entry.source not in rows]:
        batch.notes.append(
            f"{sheet} has no row for {counted(len(unlisted), 'recording')}: {quoted(unlisted, 3)}."
        )
    for index, entry in enumerate(batch.entries):
        if row := rows.get(entry.source):
            batch.entries[index] = replace(row, file=entry.file, speaker=row.speaker or entry.speaker)


def _rows_by_file(labels: Listing, batch: Listing) -> dict[Source | None, Entry]:
    paths = sorted({str(entry.source) for entry in batch.entries})
    # From the folder that they share, as a study's files are found from --audio-dir.
    common = Path(os.path.commonpath([Path(path).parent for path in paths]))
    indexes = {
        common: FileIndex([Path(path).relative_to(common).as_posix() for path in paths]),
        Path(): FileIndex(paths),
    }
    rows: dict[Source | None, Entry] = {}
    for row in labels.usable():
        try:
            found = (
                base / file
                for base, index in indexes.items()
                if (file := index.find(row.file, isinstance(row.file, Number)))
            )
            row.source = next(found, None)
        except AmbiguousName as error:
            labels.problems.append((row.place, f'"{row.file}" {error}'))
        if row.source and (earlier := rows.setdefault(row.source, row)) is not row:
            labels.problems.append(
                (
                    row.place,
                    f'"{row.file}" is also in {earlier.place}; a file gets one prediction, so keep one',
                )
            )
    return rows
