"""A table, which the page shows as text and a workbook holds as numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from vcd_mandarin.findings import wording
from vcd_mandarin.findings.wording import MISSING, decimal


@dataclass(frozen=True)
class Kind:
    """A column's sort of value. One with `parts` is a tuple, which takes that many columns in Excel."""

    show: Callable[..., str]
    excel_format: str
    parts: tuple[str, ...] = ()


def _with_spread(scale: float, unit: str) -> Callable[[float, float], str]:
    return lambda mean, sd: _pair(decimal(scale * mean), decimal(scale * sd), unit)


def _pair(mean: str, sd: str, unit: str) -> str:
    return mean if mean == MISSING else f"{mean}{unit}" if sd == MISSING else f"{mean} ± {sd}{unit}"


def _with_range(show: Callable[[float], str], unit: str) -> Callable[[float, float, float], str]:
    def text(value: float, low: float, high: float) -> str:
        if show(value) == MISSING:
            return MISSING
        return show(value) + unit + (f" ({show(low)} to {show(high)})" if show(low) != MISSING else "")

    return text


_ENDS = ("", "95% CI from", "95% CI to")
TEXT = Kind(str, "General")
COUNT = Kind("{:,}".format, "0")
PERCENT = Kind(wording.percent, "0.0%")
SCORE = Kind(lambda value: decimal(value, 2), "0.000")
P_VALUE = Kind(wording.p_value, "0.000")
MEAN_SD = Kind(_with_spread(1, ""), "0.0", ("mean", "SD"))
PERCENT_SD = Kind(_with_spread(100, "%"), "0.0%", ("mean", "SD"))
PERCENT_CI = Kind(_with_range(lambda share: decimal(100 * share), "%"), "0.0%", _ENDS)
POINTS_CI = Kind(_with_range(wording.points, ""), "+0.0%;-0.0%;0.0%", _ENDS)


@dataclass(frozen=True)
class Column:
    title: str
    kind: Kind = TEXT

    @property
    def is_text(self) -> bool:
        return self.kind is TEXT

    def show(self, value: Any) -> str:
        if value is None:
            return ""
        return self.kind.show(*value) if self.kind.parts else self.kind.show(value)


@dataclass(frozen=True)
class Line:
    values: Sequence[Any]  # one per column; None leaves a cell empty
    section: str = ""
    stressed: bool = False


@dataclass(frozen=True)
class Table:
    name: str  # of its file
    title: str
    columns: list[Column]
    lines: list[Line] = field(default_factory=list)
    note: str = ""
    section_title: str = "Group"

    def add(self, *values: Any, section: str = "", stressed: bool = False) -> None:
        self.lines.append(Line(values, section, stressed))
