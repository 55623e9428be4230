"""What differences.tsv says about the primary group."""

from collections import defaultdict

from vcd_mandarin.findings import credit
from vcd_mandarin.findings.finding import Finding, doubt, note
from vcd_mandarin.findings.phonemes import described
from vcd_mandarin.findings.results import Record, Results, where
from vcd_mandarin.methods.registry import BACKGROUND
from vcd_mandarin.phones import WHOLE


def clearest_first(results: Results) -> list[Record]:
    """The rows that could be tested: those that differ and then the others, by how far the class stands out.

    A class also differs from the rest where only another class is unusual. So a row counts for no more than
    the gap to the nearest class, which is negative if one lies further out still.
    """
    rows = results.table("differences", group=results.group)
    alike: dict[tuple[str, str, str], list[Record]] = defaultdict(list)
    for row in rows:
        alike[measure_of(row)] += [row] if row["mean"] else []

    def lead(row: Record) -> float:
        in_sds = row.number("adjusted_effect") / row.number("difference")
        side = in_sds if row.number("difference") > 0 else -in_sds
        others = (other for other in alike[measure_of(row)] if other is not row)
        gaps = [side * (row.number("mean") - other.number("mean")) for other in others]
        return min([abs(row.number("adjusted_effect")), *gaps])

    tested = [row for row in rows if row["adjusted_effect"] and row.number("difference")]
    return sorted(tested, key=lambda row: (row["differs"] != "yes", -lead(row)))


def measure_of(row: Record) -> tuple[str, str, str]:
    return row["task"], row["part"], row["measure"]


def differences(results: Results) -> list[Finding]:
    """A sentence for each class, or one that says why there are none."""
    rows = clearest_first(results)
    if not rows:
        return [note("differences_untestable")]
    differing = where(rows, differs="yes")
    if not differing:
        return [note("nothing_differs", measures=len(set(map(measure_of, rows))))]
    if not credit.credits_voice(results):
        return [doubt("differences_not_credited", rivals=credit.explanations(results) or [BACKGROUND])]
    return [
        _sentence(results, own[0])
        if (own := where(differing, **{"class": name}))
        else note("class_does_not_differ", name=name)
        for name in sorted(results.class_sizes(results.group))
    ]


def _sentence(results: Results, row: Record) -> Finding:
    place = row["task"] if row["part"] == WHOLE else "phoneme"
    return note(
        f"{'higher' if row.number('difference') > 0 else 'lower'}_in_{place}",
        name=row["class"],
        phoneme=described(results, row["part"]) if place == "phoneme" else None,
        measure=row["measure"],
        amount=float(f"{abs(row.number('difference')):.2g}"),
        unit="points" if row["unit"] == "%" else row["unit"],
    )
