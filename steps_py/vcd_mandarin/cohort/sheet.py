"""Reads the label sheet into entries."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from vcd_mandarin.cohort.columns import ColumnFinder, columns_called, is_vague, role_of
from vcd_mandarin.cohort.grid import HEADER_ROWS, MAX_ROWS, Grid, read_grids
from vcd_mandarin.cohort.records import Entry, Listing, Passage, Reason
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.values import parse_age, parse_seconds, parse_sex
from vcd_mandarin.cohort.words import fold, is_unknown, nearest, quoted, usual_spellings
from vcd_mandarin.errors import UserError, raise_problems
from vcd_mandarin.findings.finding import caveat, doubt

T = TypeVar("T")
_TOTAL = re.compile(r"(total|sum|mean|average|合計|合计|總計|总计|小計|小计|平均)[\W\d]*")


@dataclass(frozen=True)
class _Layout:
    header: list[str]
    roles: dict[str, int]
    covariates: dict[str, int]


def read_sheet(
    path: Path,
    settings: CohortSettings,
    covariates: Sequence[str] = (),
    required: Sequence[str] = ("file", "diagnosis"),
) -> Listing:
    """Entries without sources. Without a speaker column, `speaker` is empty."""
    finder = ColumnFinder(settings)
    grid, header_row = _choose_tab(path, finder, settings.worksheet, len(required))
    header = grid.rows[header_row]
    body = [
        (number, row)
        for number, row in enumerate(grid.rows[header_row + 1 :], header_row + 2)
        if any(row) and row != header and not _is_total(row)
    ]
    if body and _is_translation(body[0][1], header):
        translation = body[0][1]
        body = [(number, row) for number, row in body if row != translation]
    if not 0 < len(body) <= MAX_ROWS:
        raise UserError(f"{path} has {len(body)} rows below its header; expected 1 to {MAX_ROWS}")

    listing = Listing(str(path), files_read=[path])
    roles, problems = finder.assign(header, required)
    raise_problems(path, problems)
    layout = _Layout(header, roles, _covariate_columns(covariates, header, roles, listing))
    _describe_columns(layout, listing)
    for number, row in body:
        _read_row(f"row {number}", row, layout, settings, listing)
    _unify_speakers(listing)
    _doubt_vague_ids(layout, settings, listing)
    return listing


def _choose_tab(path: Path, finder: ColumnFinder, worksheet: str, min_score: int) -> tuple[Grid, int]:
    """The grid that lists the recordings, and the index of its header."""
    grids = read_grids(path, finder.score)
    if worksheet and grids[0].name:
        names = [grid.name for grid in grids]
        grids = [grid for grid in grids if fold(grid.name) == fold(worksheet)]
        if not grids:
            raise UserError(f'{path} has no tab "{worksheet}"; choose --worksheet from {quoted(names)}')

    tabs = []
    for grid in grids:
        filled = [index for index, row in enumerate(grid.rows) if any(row)][:HEADER_ROWS]
        if filled:
            merit = {
                index: (finder.score(grid.rows[index]), sum(map(bool, grid.rows[index]))) for index in filled
            }
            best = max(merit, key=merit.__getitem__)
            tabs.append((merit[best][0], grid, best))
    if not tabs:
        raise UserError(f"{path} is empty; it needs a header such as file,speaker,sex,age,diagnosis")
    fitting = [tab for tab in tabs if tab[0] >= min_score and finder.has_file_column(tab[1].rows[tab[2]])]
    if len(fitting) > 1:
        names = [grid.name for _, grid, _ in fitting]
        raise UserError(f"{path}: tabs {quoted(names)} all list recordings; choose one with --worksheet")
    return max(fitting or tabs, key=lambda tab: tab[0])[1:]


def _is_translation(row: list[str], header: list[str]) -> bool:
    """Whether the row below the header repeats it in another language."""
    translated = sum(
        role_of(cell) == role for cell, role in zip(row, map(role_of, header), strict=False) if role
    )
    return translated >= 2 and not any(char.isdigit() for cell in row for char in cell)


def _is_total(row: list[str]) -> bool:
    """A closing row such as "Total, 345", which has nothing after its first word but numbers."""
    first, *rest = filter(None, row)
    return bool(_TOTAL.fullmatch(fold(first))) and not any(char.isalpha() for cell in rest for char in cell)


def _covariate_columns(
    names: Sequence[str], header: list[str], roles: dict[str, int], listing: Listing
) -> dict[str, int]:
    columns = {}
    reserved = {roles[role]: role for role in ("file", "speaker", "diagnosis") if role in roles}
    for name in names:
        found = columns_called(name, header)
        if not found:
            problem = f'no column is called "{name}"{nearest(name, filter(None, header))}'
        elif len(found) > 1:
            problem = f'{len(found)} columns are called "{name}"; rename one'
        elif found[0] in reserved:
            problem = f'"{name}" is the {reserved[found[0]]} column, which cannot be a covariate'
        else:
            columns[name] = found[0]
            continue
        listing.problems.append(("", f"--covariates: {problem}"))
    return columns


def _describe_columns(layout: _Layout, listing: Listing) -> None:
    header, roles = layout.header, layout.roles
    if renamed := [
        f'{role} is "{header[column]}"' for role, column in roles.items() if fold(header[column]) != role
    ]:
        listing.notes.append(f"Columns: {', '.join(renamed)}.")
    used = {*roles.values(), *layout.covariates.values()}
    if unused := [cell for column, cell in enumerate(header) if cell and column not in used]:
        listing.notes.append(f"Columns not used: {quoted(unused)}.")
    if "speaker" not in roles:
        listing.warnings.append(caveat("no_patient_column"))


def _doubt_vague_ids(layout: _Layout, settings: CohortSettings, listing: Listing) -> None:
    """A column called "ID" with no value twice may number the rows, and not the patients."""
    if "speaker" not in layout.roles or settings.speaker_column:
        return
    all_differ = len({entry.speaker for entry in listing.entries}) == len(listing.entries)
    if all_differ and is_vague(layout.header[layout.roles["speaker"]]):
        listing.warnings.append(caveat("vague_patient_column"))


def _read_row(
    place: str, row: list[str], layout: _Layout, settings: CohortSettings, listing: Listing
) -> None:
    def cell(role: str) -> str:
        return row[layout.roles[role]] if role in layout.roles else ""

    def parsed(parse: Callable[[], T]) -> T | None:
        try:
            return parse()
        except ValueError as error:
            listing.problems.append((place, str(error)))
            return None

    width = len(layout.header)
    if any(row[width:]):
        listing.problems.append(
            (
                place,
                f"more cells than the header's {width}; put a cell that holds the separator in quotes",
            )
        )
        return
    row = row + [""] * (width - len(row))
    if not cell("file"):
        if any(cell(role) for role in layout.roles):
            listing.entries.append(entry := Entry(place, "", cell("speaker"), diagnosis=cell("diagnosis")))
            entry.reject(Reason.MISSING, "no file name; fill it in, or delete the row")
        return
    if "speaker" in layout.roles and is_unknown(cell("speaker")):
        listing.problems.append((place, "no patient id; fill it in, so that visits stay together"))

    start = parsed(lambda: parse_seconds(cell("start"), "start")) or 0.0
    end = parsed(lambda: parse_seconds(cell("end"), "end"))
    if end is not None and end <= start:
        listing.problems.append((place, f"end ({end:g} s) is not after start ({start:g} s); correct one"))
        start, end = 0.0, None
    listing.entries.append(
        Entry(
            place,
            file=cell("file"),
            speaker=cell("speaker"),
            passage=Passage(start, end),
            diagnosis="" if is_unknown(cell("diagnosis")) else cell("diagnosis"),
            sex=parsed(lambda: parse_sex(cell("sex"), settings)) or "",
            age=parsed(lambda: parse_age(cell("age"))),
            covariates={name: row[column] for name, column in layout.covariates.items()},
        )
    )


def _unify_speakers(listing: Listing) -> None:
    """Ids that differ in letter case are one patient. Those that differ in leading zeros are not."""
    spelling = usual_spellings(entry.speaker for entry in listing.entries)
    for entry in listing.entries:
        entry.speaker = spelling[fold(entry.speaker)]
        if re.fullmatch(r"\d(\.\d+)?e\+\d+", fold(entry.speaker)):
            problem = f'id "{entry.speaker}" has lost digits; format the column as text and enter it again'
            listing.problems.append((entry.place, problem))
    alike = defaultdict(list)
    for key, speaker in spelling.items():
        alike[key.lstrip("0")].append(speaker)
    if pairs := [" / ".join(speakers) for speakers in alike.values() if len(speakers) > 1]:
        listing.notes.append(
            f"Ids that differ only in leading zeros count as different patients: {quoted(pairs, 5)}. "
            "If they are one patient, write them alike."
        )
        listing.warnings.append(doubt("leading_zeros", count=len(pairs)))
