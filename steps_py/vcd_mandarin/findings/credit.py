"""Whether stage 5 credits the voice, and what stands in the way if it does not."""

from vcd_mandarin.evaluation.names import Outcome
from vcd_mandarin.findings.results import Record, Results, best_first, where
from vcd_mandarin.methods.registry import DEMOGRAPHICS


def credits_voice(results: Results) -> bool:
    return results.voice.get("credited") == "yes"


def is_above_chance(row: Record) -> bool:
    return row.number("uar_low") > row.number("chance")


def beats_shuffles(results: Results, row: Record) -> bool:
    return row.number("p_value") <= float(results.conf("validate")["significance"])


def failures(results: Results) -> list[Record]:
    """Rows that do not beat chance. A method that also uses the sheet must pass without it too."""
    rows = results.voice, results.primary
    return [row for row in rows if not (is_above_chance(row) and beats_shuffles(results, row))]


def rivals(results: Results, *outcomes: Outcome) -> list[Record]:
    """The primary group's rivals with any of these outcomes, or all, strongest first.

    Each is its row of validated.tsv, if it has one, overlaid with its row of rivals.tsv. So `uar` is its own
    score, and `matched_uar` the voice's with it held equal.
    """
    scores = {row["method"]: row for row in where(results.validated, group=results.group)}
    rows = [
        Record({"uar": "", **scores.get(row["rival"], Record()), **row})
        for row in results.table("rivals", group=results.group)
        if not outcomes or row["outcome"] in outcomes
    ]
    return best_first(rows, "uar") + where(rows, uar="")


def explanations(results: Results) -> list[str]:
    """The rivals that could explain the score, as values for a {rivals:or rival} placeholder."""
    return [rival_code(results, row) for row in rivals(results, Outcome.NOT_SHOWN, Outcome.UNTESTABLE)]


def rival_code(results: Results, row: Record) -> str:
    """The rival's method, or "sex" or "age" where the patients differ in only one of them."""
    known = results.demographics(results.group)
    return known[0] if row["rival"] == DEMOGRAPHICS and len(known) == 1 else row["rival"]


def unknown_demographics(results: Results) -> list[str]:
    """Which of "sex" and "age" nobody has. Neither matters if every class has the same patients."""
    if set(results.class_sizes(results.group).values()) == {int(results.primary["patients"])}:
        return []
    return [name for name in ("sex", "age") if not results.knows(name, results.group)]
