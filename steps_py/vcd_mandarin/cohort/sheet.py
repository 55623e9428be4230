"""Reads the label sheet into entries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from vcd_mandarin.cohort import patients, visits
from vcd_mandarin.cohort.columns import ColumnFinder, columns_called, role_of
from vcd_mandarin.cohort.diagnoses import doubt_diagnosis_column
from vcd_mandarin.cohort.placeholders import is_ditto, is_nothing, is_placeholder
from vcd_mandarin.cohort.records import Entry, Listing, Passage, Reason, Task
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.table import Row, Table, read_table
from vcd_mandarin.cohort.values import parse_age, parse_seconds, parse_sex, shifted_times
from vcd_mandarin.cohort.words import counted, fold, nearest, quoted
from vcd_mandarin.errors import UserError, raise_problems
from vcd_mandarin.findings.finding import caveat

T = TypeVar("T")


@dataclass(frozen=True)
class _Layout:
    """The index of each column, by its use."""

    header: list[str]
    roles: dict[str, int]
    covariates: dict[str, int]
    clinical: dict[str, int]
    named: dict[str, int]  # every column, under a name of its own

    @property
    def used(self) -> set[int]:
        return {*self.roles.values(), *self.covariates.values(), *self.clinical.values()}

    def cell(self, row: Row, role: str) -> str:
        return row.cells[self.roles[role]] if role in self.roles else ""


def read_sheet(
    path: Path,
    settings: CohortSettings,
    covariates: Sequence[str] = (),
    *,
    for_study: bool = True,
    usual_task: Task = Task.SPEECH,
) -> Listing:
    """Entries without sources. A sheet for prediction needs no diagnoses, and no patients either."""
    finder, required = ColumnFinder(settings), ("file", "diagnosis") if for_study else ("file",)
    table = read_table(path, finder, settings.worksheet, len(required))
    listing = Listing(str(path), files_read=[path])
    roles, problems = finder.assign(table.header, required)
    # A model that lacks an input says so in its answer.
    clinical = [name for name in settings.clinical_inputs if for_study or columns_called(name, table.header)]
    layout = _Layout(
        table.header,
        roles,
        covariates=_further_columns("--covariates", covariates, table.header, roles, listing),
        clinical=_further_columns("--clinical-inputs", clinical, table.header, roles, listing),
        named=_distinct_names(table),
    )
    table, questions = _without_marked_rows(table, layout, settings, listing)
    if questions := problems + questions + _doubt_columns(table, layout, finder, settings, for_study):
        raise_problems(path, questions + [text for _, text in listing.problems])
    if not table.rows:
        raise UserError(f"{path} has no rows but those that are skipped")

    rows = [row for row in table.rows if _read_row(row, layout, settings, listing)]
    if for_study and "speaker" in roles:
        patients.require_ids(listing)
    for entry in listing.entries:
        entry.task = usual_task
    patients.unify_case(listing.entries)
    if for_study or _groups_rows(table, layout):
        patients.settle_ids(listing, settings)
    _read_tasks_and_visits(rows, layout, settings, listing)
    _describe(table, layout, listing)
    return listing


def _further_columns(
    option: str, names: Sequence[str], header: list[str], roles: dict[str, int], listing: Listing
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
            problem = f'"{name}" is the {reserved[found[0]]} column, which cannot be used so'
        elif name == "utterance" or role_of(header[found[0]]) in ("file", "speaker"):
            problem = f'"{name}" names an identifier, and its values would appear in the report'
        else:
            columns[name] = found[0]
            continue
        listing.complain(f"{option}: {problem}")
    return columns


def _distinct_names(table: Table) -> dict[str, int]:
    named: dict[str, int] = {}
    for column, name in enumerate(table.header):
        if name or any(table.column(column)):
            is_free = name not in ("", "utterance", *named)
            named[name if is_free else f"{name} (column {column + 1})".strip()] = column
    return named


def _without_marked_rows(
    table: Table, layout: _Layout, settings: CohortSettings, listing: Listing
) -> tuple[Table, list[str]]:
    """The table without the rows to skip, and the questions about rows that may be meant to go."""
    questions, skipped, used = [], set(), layout.used
    for how, option, answer, rows in (
        ("hidden", "--hidden-rows", settings.hidden_rows, [row for row in table.rows if row.hidden]),
        (
            "struck through",
            "--struck-rows",
            settings.struck_rows,
            [row for row in table.rows if row.struck & used],
        ),
    ):
        if rows and not answer:
            questions.append(
                f"{counted(len(rows), 'row')} {'is' if len(rows) == 1 else 'are'} {how} "
                f"({', '.join(row.place for row in rows[:5])}{', ...' if len(rows) > 5 else ''}); "
                f"say whether they count, with {option} use or {option} skip"
            )
        elif rows:
            listing.notes.append(
                f"Rows that are {how}: {len(rows)} {'used' if answer == 'use' else 'skipped'}."
            )
            skipped |= {row.number for row in rows if answer == "skip"}
    return replace(table, rows=[row for row in table.rows if row.number not in skipped]), questions


def _groups_rows(table: Table, layout: _Layout) -> bool:
    """Whether a prediction goes by the patient: to join a visit's recordings, or for a score's interval."""
    return any(layout.cell(row, role) for row in table.rows for role in ("diagnosis", "task", "visit"))


def _doubt_columns(
    table: Table, layout: _Layout, finder: ColumnFinder, settings: CohortSettings, for_study: bool
) -> list[str]:
    """Questions that the columns' values raise, unless an option answers them."""
    doubts = []
    if not settings.speaker_column and (for_study or _groups_rows(table, layout)):
        tasks = [layout.cell(row, "task") for row in table.rows]
        doubts.append(
            patients.doubt_patient_column(table, finder.candidates("speaker", table.header), tasks, for_study)
        )
    if "diagnosis" in layout.roles and not settings.diagnosis_column:
        free = sorted(set(layout.named.values()) - layout.used)
        doubts.append(doubt_diagnosis_column(table, finder.candidates("diagnosis", table.header), free))
    times = (layout.cell(row, role) for row in table.rows for role in ("start", "end"))
    if not settings.time_format and (shifted := shifted_times(times)):
        typed = shifted[0].removesuffix(":00")
        doubts.append(
            f'the time "{shifted[0]}" is what a spreadsheet makes of {typed}, which it takes for hours and '
            "minutes; give --time-format m:ss if minutes and seconds were meant, or else "
            "--time-format h:mm:ss"
        )
    return [doubt for doubt in doubts if doubt]


def _read_row(row: Row, layout: _Layout, settings: CohortSettings, listing: Listing) -> bool:
    """Add the row's entry, and return whether it has one."""

    def cell(role: str) -> str:
        return layout.cell(row, role)

    def parsed(parse: Callable[[], T]) -> T | None:
        try:
            return parse()
        except ValueError as error:
            listing.complain(str(error), row.place)
            return None

    if any(row.cells[len(layout.header) :]):
        problem = f"more cells than the header's {len(layout.header)}"
        listing.complain(f"{problem}; put a cell that holds the separator in quotes", row.place)
        return False
    if not any(map(cell, layout.roles)):
        return False
    if dittos := [text for text in map(cell, layout.roles) if is_ditto(text)]:
        listing.complain(f'"{dittos[0]}" has no value above it; write the value', row.place)

    start = parsed(lambda: parse_seconds(cell("start"), "start", settings)) or 0.0
    end = parsed(lambda: parse_seconds(cell("end"), "end", settings))
    if end is not None and end <= start:
        listing.complain(f"end ({end:g} s) is not after start ({start:g} s); correct one", row.place)
        start, end = 0.0, None
    entry = Entry(
        row.place,
        file=cell("file"),
        speaker="" if is_nothing(cell("speaker")) else cell("speaker"),
        passage=Passage(start, end),
        diagnosis=cell("diagnosis"),
        sex=parsed(lambda: parse_sex(cell("sex"), settings)) or "",
        age=parsed(lambda: parse_age(cell("age"))),
        visit="" if is_placeholder(cell("visit")) else cell("visit"),
        covariates={name: row.cells[column] for name, column in layout.covariates.items()},
        clinical={name: row.cells[column] for name, column in layout.clinical.items()},
        cells={name: row.cells[column] for name, column in layout.named.items()},
    )
    if not entry.file:
        entry.reject(Reason.MISSING, "no file name; fill it in, or delete the row")
    listing.entries.append(entry)
    return True


def _read_tasks_and_visits(
    rows: list[Row], layout: _Layout, settings: CohortSettings, listing: Listing
) -> None:
    written = [layout.cell(row, "task") for row in rows]
    if not visits.assign_tasks(listing, written, settings):
        layout.roles.pop("task", None)
    # Whoever lists vowels, or uses the word `speech`, wrote the sheet with tasks and visits in mind.
    names_tasks = "task" in layout.roles and (
        any(entry.task == Task.VOWEL for entry in listing.entries) or Task.SPEECH in map(fold, written)
    )
    visits.assign_cases(listing, settings, names_tasks)


def _describe(table: Table, layout: _Layout, listing: Listing) -> None:
    header, roles = layout.header, layout.roles
    if renamed := [
        f'{role} is "{header[column]}"' for role, column in roles.items() if fold(header[column]) != role
    ]:
        listing.notes.append(f"Columns: {', '.join(renamed)}.")
    if unused := [cell for column, cell in enumerate(header) if cell and column not in layout.used]:
        listing.notes.append(f"Columns not used: {quoted(unused)}.")
    if remarks := [next(filter(None, row.cells)) for row in table.remarks]:
        listing.notes.append(f"Rows taken for totals or remarks: {quoted(remarks, 5)}.")
    if "speaker" not in roles:
        listing.warnings.append(caveat("no_patient_column"))
