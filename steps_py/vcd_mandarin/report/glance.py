"""The scores that stand side by side on the first screen."""

from dataclasses import dataclass

from vcd_mandarin.evaluation.names import Outcome
from vcd_mandarin.findings import credit
from vcd_mandarin.findings.results import Interval, Record, Results, where
from vcd_mandarin.findings.wording import _, method_title
from vcd_mandarin.methods.registry import BACKGROUND, DEMOGRAPHICS


@dataclass(frozen=True)
class Bar:
    title: str
    style: str  # primary, voice or other
    uar: Interval | None
    instead: str = ""  # why there is no score


def glance(results: Results) -> list[Bar]:
    """The voice, the same with other causes held equal, and those causes alone."""
    bars = [Bar(method_title(results.primary["method"]), "primary", results.primary.interval("uar"))]
    if results.voice is not results.primary:
        bars.append(Bar(method_title(results.voice["method"]), "voice", results.voice.interval("uar")))

    known = results.demographics(results.group)
    is_recorded = any(results.knows(name, results.group) for name in ("sex", "age"))
    unvaried = _("the same for all") if is_recorded else _("not known")
    title = _("The voice, matched for {rivals:and rival}", rivals=known or ["sex", "age"])
    bars.append(_matched(title, results.voice) if known else Bar(title, "voice", None, unvaried))
    telling = credit.rivals(results, Outcome.UNTESTABLE, Outcome.NOT_SHOWN) + credit.rivals(
        results, Outcome.BEATEN
    )
    others = [row for row in telling if row["rival"] != DEMOGRAPHICS][:1]
    bars += [
        _matched(_("The voice, matched for {rivals:and rival}", rivals=[row["rival"]]), row) for row in others
    ]

    reasons = {DEMOGRAPHICS: unvaried, BACKGROUND: _("not measurable")}
    for method in dict.fromkeys([*reasons, *(row["rival"] for row in others)]):
        rows = where(results.validated, group=results.group, method=method)
        title = _("{method:method} alone", method=method)
        bars.append(
            Bar(title, "other", rows[0].interval("uar"))
            if rows
            else Bar(title, "other", None, reasons[method])
        )
    return bars


def _matched(title: str, row: Record) -> Bar:
    if row["matched_uar_low"] and row.get("outcome") != Outcome.UNTESTABLE:
        return Bar(title, "voice", row.interval("matched_uar"))
    return Bar(title, "voice", None, _("cannot be tested"))
