"""What a larger study, or another mix of patients, would give."""

from functools import partial

from matplotlib.figure import Figure

from vcd_mandarin.findings.finding import Finding, note
from vcd_mandarin.findings.results import Results
from vcd_mandarin.findings.wording import _
from vcd_mandarin.report import plotting
from vcd_mandarin.report.plotting import BLUE, INK, Plot
from vcd_mandarin.report.table import PERCENT, PERCENT_CI, Column, Table


def patients_needed(results: Results) -> list[Finding]:
    row = results.primary
    if not row.get("patients_for_5_points"):
        return []
    return [
        note("patients_needed", patients=round(row.number("patients_for_5_points")), now=int(row["patients"]))
    ]


def predictive_values(results: Results) -> Table:
    columns = [Column(_("Prevalence"), PERCENT), Column(_("Where it comes from"))]
    columns += [Column(_("PPV"), PERCENT_CI), Column(_("NPV"), PERCENT_CI)]
    explained = _(
        "The positive predictive value (PPV) is the share of those given the class who have it. The negative "
        "one (NPV) is the share of those not given it who do not have it. Both depend on how common the "
        "class is. Each class stands against the others, mixed as in this study. 95% intervals in brackets."
    )
    table = Table(
        "predictive_values", _("Predictive values"), columns, note=explained, section_title=_("Class")
    )
    for row in results.table("predictive_values", group=results.group):
        basis = _("This study") if row["basis"] == "study" else _("Assumed")
        table.add(
            row.number("prevalence"), basis, row.interval("ppv"), row.interval("npv"), section=row["class"]
        )
    return table


def planning_plots(results: Results) -> list[Plot]:
    if not results.table("learning_curve", group=results.group)[1:]:
        return []
    caption = _(
        "The primary method, trained on a part of each training fold and tested as before, with 95% "
        "intervals. The last point is the primary result. A curve that still rises suggests that more "
        "patients would help."
    )
    return [Plot("learning_curve", _("Learning curve"), caption, partial(_learning_curve, results))]


def _learning_curve(results: Results) -> Figure:
    rows = results.table("learning_curve", group=results.group)
    sizes = [row.number("training_patients") for row in rows]
    values, lows, highs = zip(*(row.interval("uar") for row in rows), strict=True)
    figure = plotting.new_figure(2.4)
    axes = figure.subplots()
    axes.fill_between(sizes, lows, highs, color=BLUE, alpha=0.15, lw=0)
    axes.plot(sizes, values, "o-", color=BLUE, ms=4.5, clip_on=False)
    axes.axhline(results.primary.number("chance"), color=INK, ls="--", lw=0.7, label=_("Chance"))
    axes.set(xlabel=_("Patients trained on"), ylabel="UAR", xlim=(0, 1.05 * sizes[-1]), ylim=(0, 1))
    axes.grid(axis="y")
    axes.legend(loc="lower right")
    plotting.in_percent(axes.yaxis)
    return figure
