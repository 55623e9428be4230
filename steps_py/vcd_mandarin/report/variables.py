"""A study's recordings as one table for a statistics package, with a definition of each column.

It names files and patients, so it is private.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from vcd_mandarin.cohort.columns import role_of
from vcd_mandarin.cohort.placeholders import is_placeholder
from vcd_mandarin.dataset.manifest import read_manifest
from vcd_mandarin.dataset.storage import OWN, by_case, read_arrays, read_index
from vcd_mandarin.findings.wording import _
from vcd_mandarin.report.definitions import define
from vcd_mandarin.tables import number, read_tsv

# The blocks that it holds, and how their columns' names start. Those by phone have thousands of columns.
_PREFIXES = {
    "praat_speech": "",
    "praat_vowel": "",
    "timing": "",
    "profile": "",
    "profile_by_family": "",
    "vowel": "vowel_",
    "background_speech": "background_",
    "background_vowel": "background_",
}
# A larger set of the user's is an embedding, whose columns nobody reads one by one.
_MAX_OWN_COLUMNS = 500
_MAX_NAME_BYTES = 60  # SPSS allows 64, which leaves room for a number
_RESERVED = {
    *("all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"),  # in SPSS
    *("if", "else", "repeat", "while", "function", "for", "in", "next", "break"),  # in R
    *("true", "false", "null", "inf", "nan", "na"),
}
# A leading zero or a sixteenth digit would be lost in a number.
_PLAIN_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,14})([.][0-9]+|,[0-9]{1,2})?")


@dataclass(frozen=True)
class Variable:
    name: str
    definition: str
    values: Sequence[str] | Sequence[float]  # for each recording; "" or NaN where unknown


def study_variables(data_dir: Path, aligned_dir: Path, features_dir: Path | None) -> list[Variable]:
    """Recordings are in the order of their ids."""
    manifest = read_manifest(data_dir)
    variables = list(_identities(data_dir, manifest))
    features = list(_features(aligned_dir, manifest))
    if features_dir and features_dir.is_dir():
        features += _own_features(features_dir, manifest)
    ours = {variable.name.casefold() for variable in (*variables, *features)}
    for variable in _sheet(data_dir, manifest):
        is_taken = _plain_name(variable.name).casefold() in ours
        variables.append(replace(variable, name=f"sheet_{variable.name}") if is_taken else variable)
    variables += features
    names = safe_names([variable.name for variable in variables])
    return [replace(variable, name=name) for variable, name in zip(variables, names, strict=True)]


def safe_names(names: Sequence[str]) -> list[str]:
    """Names that both SPSS and R take as they are, and that differ in more than letter case."""
    taken, found = set(_RESERVED), []
    for name in map(_plain_name, names):
        options = (name if place == 1 else f"{name}_{place}" for place in count(1))
        found.append(next(option for option in options if option.casefold() not in taken))
        taken.add(found[-1].casefold())
    return found


def _plain_name(name: str) -> str:
    words = "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name)))
    words = words if words[:1].isalpha() else f"v_{words}"
    return words.encode()[:_MAX_NAME_BYTES].decode(errors="ignore").rstrip("_")


def _identities(data_dir: Path, manifest: list[dict[str, str]]) -> Iterator[Variable]:
    keys = {row["utterance"]: row for row in read_tsv(data_dir / "key.tsv")}
    rows = [row | keys[row["utterance"]] for row in manifest]
    for name, column, definition in (
        ("file", "file", _("The recording’s file.")),
        ("utterance", "utterance", _("The recording’s id in this run.")),
        ("patient", "original_speaker", _("The patient. Rows of one patient are not independent.")),
        ("task", "task", _("What was recorded: speech or vowel.")),
        ("class", "class", _("The class that the diagnosis was counted in.")),
        ("sex", "sex", _("m for male, f for female.")),
    ):
        yield Variable(name, definition, [row[column] for row in rows])
    for name, column, definition in (
        ("age", "age", _("Age in years.")),
        ("visit", "visit", _("The patient’s visit, counted from 1.")),
        ("duration_s", "duration", _("The recording’s length in seconds.")),
    ):
        yield Variable(name, definition, [number(row[column]) for row in rows])
    if (data_dir / "SIMULATED").exists():
        yield Variable("data", _("All patients were simulated."), ["simulated"] * len(rows))


def _sheet(data_dir: Path, manifest: list[dict[str, str]]) -> Iterator[Variable]:
    """Release 0.1.0 kept no copy of the sheet."""
    path = data_dir / "sheet.tsv"
    rows = {row.pop("utterance"): row for row in read_tsv(path)} if path.exists() else {}
    for name in next(iter(rows.values()), {}):
        cells = [rows[row["utterance"]][name] for row in manifest]
        definition = _("The column “{name}” of your sheet.", name=name)
        yield Variable(name, definition, cells if role_of(name) in ("file", "speaker") else _typed(cells))


def _typed(cells: list[str]) -> list[str] | list[float]:
    """Numbers, if each cell is one or holds no value."""
    filled = {cell for cell in set(cells) if not is_placeholder(cell)}
    if not (filled and all(map(_PLAIN_NUMBER.fullmatch, filled))):
        return cells
    return [float(cell.replace(",", ".")) if cell in filled else np.nan for cell in cells]


def _columns(
    folder: Path, block: str, layout: Mapping[str, Any], manifest: list[dict[str, str]]
) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each part and column of a block, with its value for each recording."""
    parts, columns = layout["parts"] or [""], layout["columns"]
    values = by_case(read_arrays(folder, block), [[row] for row in manifest], (len(parts), len(columns)))
    for part, own in zip(parts, values.transpose(1, 2, 0), strict=True):
        yield from ((part, column, found) for column, found in zip(columns, own, strict=True))


def _as_variable(name: str, definition: str, values: np.ndarray) -> Variable:
    # By way of text, so that a float32's 0.1 does not become 0.10000000149.
    return Variable(name, definition, values.astype(str).astype(float).tolist())


def _features(aligned_dir: Path, manifest: list[dict[str, str]]) -> Iterator[Variable]:
    """A measure that both tasks have is one column."""
    index = read_index(aligned_dir)
    found: dict[str, tuple[str, np.ndarray]] = {}
    for block in (name for name in _PREFIXES if name in index):
        for part, column, values in _columns(aligned_dir, block, index[block], manifest):
            if definition := define(block, part, column):
                name = f"{_PREFIXES[block]}{column}_{part}".rstrip("_")
                found[name] = definition, np.fmax(found[name][1], values) if name in found else values
    return (_as_variable(name, *rest) for name, rest in found.items())


def _own_features(features_dir: Path, manifest: list[dict[str, str]]) -> Iterator[Variable]:
    for block, layout in read_index(features_dir).items():
        if len(layout["columns"]) > _MAX_OWN_COLUMNS:
            continue
        name, found = block.removeprefix(OWN), dict[str, np.ndarray]()
        for part, column, values in _columns(features_dir, block, layout, manifest):
            if part.startswith("whole_"):
                found[column] = np.fmax(found.get(column, values), values)
        for column, values in found.items():
            definition = _(
                "The column “{column}” of your features “{name}”; for frames, its mean over the speech.",
                column=column,
                name=name,
            )
            yield _as_variable(f"{name}_{column}", definition, values)
