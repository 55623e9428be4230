"""When the voice is credited with a score."""

from vcd_mandarin.findings.results import Record, Results, best_first, where
from vcd_mandarin.methods.registry import Kind, method_named


def is_above_chance(row: Record) -> bool:
    return row.number("uar_low") > row.number("chance")


def beats_shuffles(results: Results, row: Record) -> bool:
    return row.number("p_value") <= float(results.conf("validate")["significance"])


def failures(results: Results) -> list[Record]:
    """Sex and age must not win the credit for the voice, so the voice-only method has to pass as well."""
    rows = results.voice, results.primary
    return [row for row in rows if not (is_above_chance(row) and beats_shuffles(results, row))]


def voice_free_rows(results: Results) -> list[Record]:
    """Best first."""
    rows = where(results.validated, group=results.group)
    return best_first((row for row in rows if method_named(row["method"]).kind == Kind.RIVAL), "uar")


def unbeaten(results: Results) -> list[Record]:
    return [row for row in voice_free_rows(results) if not row.number("voice_lead_low") > 0]


def real_rivals(results: Results) -> list[Record]:
    """Voice-free methods that beat chance, and that the voice does not beat."""
    return [row for row in unbeaten(results) if is_above_chance(row)]


def rival_code(results: Results, method: str) -> str:
    """The method, or "sex" or "age" where only one of them is known."""
    known = results.demographics(results.group)
    return known[0] if method == "demographics" and len(known) == 1 else method
