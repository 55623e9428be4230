"""The tables of the section "How the classes differ"."""

from collections.abc import Iterable, Sequence

from vcd_mandarin.findings import phonemes
from vcd_mandarin.findings.differences import clearest_first
from vcd_mandarin.findings.results import Record, Results, where
from vcd_mandarin.findings.wording import _, sentences, term
from vcd_mandarin.phones import WHOLE
from vcd_mandarin.report.table import COUNT, MEASURED, MEASURED_SD, P_VALUE, SIGNED_CI, Column, Table

_LINES_PER_PART = 4


def difference_tables(results: Results) -> list[Table]:
    """The page shows the clearest differences. The table of every row is for Excel alone."""
    rows = clearest_first(results)
    clearest = [row for part in parts_shown(results) for row in _clearest_of(where(rows, **part))]
    everything = results.table("differences", group=results.group)
    choice = _("Each part shows its clearest significant differences or, if it has none, its lowest p.")
    return [
        _table(results, "differences", _("The measures that differ most"), clearest, choice),
        _table(results, "differences_in_full", _("Every measure, by class"), everything),
        _meanings(everything),
    ]


def parts_shown(results: Results) -> list[dict[str, str]]:
    """The task and part of each whole recording, and then of each named phoneme, best first."""
    rank = {row["phoneme"]: place for place, row in enumerate(results.evidence)}
    parts = dict.fromkeys(
        (row["task"], row["part"]) for row in results.table("differences", group=results.group)
    )
    return [
        {"task": task, "part": part} for task, part in sorted(parts, key=lambda pair: rank.get(pair[1], -1))
    ]


def part_title(results: Results, task: str, part: str) -> str:
    return term("whole", task) if part == WHOLE else phonemes.label(results, part)


def measure_title(measure: str, unit: str) -> str:
    title = _("{measure:measure}, {unit:unit}", measure=measure, unit=unit)
    return title[0].upper() + title[1:]


def _clearest_of(rows: Sequence[Record]) -> list[Record]:
    """Each class's clearest row and the next clearest, among those that differ; else the nearest miss."""
    classes = sorted({row["class"] for row in rows})
    if len(classes) == 2:  # one's rows mirror the other's
        rows, classes = where(rows, **{"class": classes[1]}), classes[1:]
    differing = where(rows, differs="yes")
    chosen = [row for name in classes for row in where(differing, **{"class": name})[:1]]
    chosen += [row for row in differing if row not in chosen][: max(_LINES_PER_PART - len(chosen), 0)]
    nearest_miss = sorted(rows, key=lambda row: row.number("p_adjusted"))[:1]
    return sorted(chosen, key=lambda row: row["class"]) or nearest_miss


def _table(results: Results, name: str, title: str, rows: Sequence[Record], choice: str = "") -> Table:
    columns = [
        Column(_("Class")),
        Column(_("Measure")),
        Column(_("Patients"), COUNT),
        Column(_("This class"), MEASURED_SD),
        Column(_("The others"), MEASURED),
        Column(_("Difference"), SIGNED_CI),
        Column(_("Effect, in SDs"), SIGNED_CI),
        Column(_("Corrected p"), P_VALUE),
    ]
    table = Table(name, title, columns, note=sentences(choice, _note(results, rows)), section_title=_("Part"))
    for row in rows:
        table.add(
            row["class"],
            measure_title(row["measure"], row["unit"]),
            int(row["patients"]),
            (row.number("mean"), row.number("sd")),
            row.number("rest_mean"),
            row.interval("difference"),
            row.interval("adjusted_effect"),
            row.number("p_adjusted"),
            section=part_title(results, row["task"], row["part"]),
        )
    return table


def _note(results: Results, rows: Iterable[Record]) -> str:
    known = results.demographics(results.group)
    allowing = _(
        "The difference, the effect and p allow for {known:and rival}, and leave out patients with a "
        "blank there.",
        known=known,
    )
    return sentences(
        _("Mean ± standard deviation (SD), with each patient counted once. 95% intervals in brackets."),
        allowing if known else _("Neither sex nor age could be allowed for."),
        _(
            "The effect is the difference in SDs within a class; 0.8 is large. p is corrected for every "
            "measure, class and phoneme tried, and the intervals are not."
        ),
        phonemes.key_to_marks(results, {row["part"] for row in rows} - {WHOLE}),
    )


def _meanings(rows: Iterable[Record]) -> Table:
    columns = [Column(_("Measure")), Column(_("What it is"))]
    table = Table("measures_explained", _("The measures that were tried"), columns)
    for name, row in {row["measure"]: row for row in rows}.items():
        table.add(measure_title(row["measure"], row["unit"]), term("measure_meaning", name))
    return table
