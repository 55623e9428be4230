"""A table, which the page shows as text and a workbook holds as numbers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from vcd_mandarin.findings import wording
from vcd_mandarin.findings.wording import (
    MISSING,
    N_,
    _,
    decimal,
)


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


def _with_range(show: Callable[[float], str], unit: str = "") -> Callable[[float, float, float], str]:
    def text(value: float, low: float, high: float) -> str:
        if show(value) == MISSING:
            return MISSING
        if show(low) == MISSING:
            return show(value) + unit
        return _("{value} ({low} to {high})", value=show(value) + unit, low=show(low), high=show(high))

    return text


def _measured(value: float) -> str:
    return decimal(value, 0 if abs(value) >= 100 else 1)


def _precise(value: float, sign: str = "") -> str:
    """For measures whose units range from a fraction of a percent to hundreds of Hz."""
    return decimal(value, 1 if abs(value) >= 10 else 2, sign)


_ENDS = ("", N_("95% CI from"), N_("95% CI to"))
_SPREAD = (N_("mean"), N_("SD"))
_POINTS_FORMAT = "+0.0%;-0.0%;0.0%"
TEXT = Kind(str, "General")
COUNT = Kind(lambda count: MISSING if math.isnan(count) else f"{count:,.0f}", "0")
MEAN_COUNT = Kind(decimal, "0.0")
PERCENT = Kind(wording.percent, "0.0%")
POINTS = Kind(wording.points, _POINTS_FORMAT)
SCORE = Kind(lambda value: decimal(value, 2), "0.000")
P_VALUE = Kind(wording.p_value, "0.000")
MEAN_SD = Kind(_with_spread(1, ""), "0.0", _SPREAD)
PERCENT_SD = Kind(_with_spread(100, "%"), "0.0%", _SPREAD)
PERCENT_CI = Kind(_with_range(lambda share: decimal(100 * share), "%"), "0.0%", _ENDS)
POINTS_CI = Kind(_with_range(wording.points), _POINTS_FORMAT, _ENDS)
SCORE_CI = Kind(_with_range(SCORE.show), "0.000", _ENDS)
MEASURED = Kind(_precise, "0.00")
MEASURED_SD = Kind(lambda mean, sd: _pair(_precise(mean), _precise(sd), ""), "0.00", _SPREAD)
SIGNED_CI = Kind(_with_range(lambda value: _precise(value, "+")), "+0.00;-0.00;0.00", _ENDS)
QUARTILES = Kind(_with_range(_measured), "0.0", (N_("median"), N_("lower quartile"), N_("upper quartile")))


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
    section_title: str = field(default_factory=lambda: _("Group"))

    def add(self, *values: Any, section: str = "", stressed: bool = False) -> None:
        """Columns beyond the last of `values` stay empty."""
        self.lines.append(Line([*values, *[None] * (len(self.columns) - len(values))], section, stressed))
