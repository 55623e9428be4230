"""The recipe's own text files. A file is written whole or not at all."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

Row = Mapping[str, object]

# Text that a spreadsheet would run as a formula is written after an apostrophe, which `parse_tsv` takes off
# again. So that it can tell, such text gets one more if it has some already. A negative number is no formula.
_FORMULA = re.compile(r"(?!-[\d.]+(e[-+]?\d+)?\Z)['\s]*[-=+@－＝＋＠].", re.DOTALL)


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(text, encoding="utf-8", errors="surrogateescape", newline="")
    partial.replace(path)


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=1) + "\n")


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else round(float(value), 6)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def format_tsv(rows: Iterable[Row], columns: Sequence[str] | None = None) -> str:
    """Floats get six decimals; NaN, None and missing values are empty."""
    if columns is None:
        rows = list(rows)
        columns = list(dict.fromkeys(column for row in rows for column in row))
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, delimiter="\t", lineterminator="\n")
    writer.writerow({column: _cell(column) for column in columns})
    writer.writerows({column: _cell(value) for column, value in row.items()} for row in rows)
    return text.getvalue()


def write_tsv(path: Path, rows: Iterable[Row], columns: Sequence[str] | None = None) -> None:
    write_text(path, format_tsv(rows, columns))


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", errors="surrogateescape", newline="") as file:
        return parse_tsv(file)


def parse_tsv(lines: Iterable[str]) -> list[dict[str, str]]:
    rows = (
        map(_text, row) if "'" in "".join(row) else row for row in csv.reader(lines, delimiter="\t") if row
    )
    columns = list(next(rows, []))
    return [dict(zip(columns, row, strict=False)) for row in rows]


def number(cell: str) -> float:
    """The value of a numeric cell; NaN if it is empty."""
    return float(cell or "nan")


def read_keyed(path: Path) -> dict[str, str]:
    """A Kaldi table of `key rest of the line`, such as utt2spk or an scp file."""
    lines = path.read_text(encoding="utf-8", errors="surrogateescape").split("\n")
    pairs = (line.strip().split(maxsplit=1) for line in lines)
    return {pair[0]: "".join(pair[1:]) for pair in pairs if pair}


def write_keyed(path: Path, table: Mapping[str, object]) -> None:
    write_text(path, "".join(f"{key} {value}\n" for key, value in table.items()))


def marked(rows: Iterable[Row], simulated: bool) -> Iterator[Row]:
    """`rows`, with a column that says so if they come from simulated patients."""
    return ({**row, "data": "simulated"} if simulated else row for row in rows)
