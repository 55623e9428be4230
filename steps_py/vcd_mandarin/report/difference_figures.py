"""The figures of the section "How the classes differ": distributions, and mean spectra."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from scipy.special import stdtrit

from vcd_mandarin.arrays import Floats
from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.measures import readable_measures, spectrum_of
from vcd_mandarin.dataset.observations import load_observations
from vcd_mandarin.dataset.study import Roster, load_roster
from vcd_mandarin.evaluation.contrasts import patient_means
from vcd_mandarin.findings.differences import clearest_first, measure_of
from vcd_mandarin.findings.layout import wrapped
from vcd_mandarin.findings.results import Record, Results, where
from vcd_mandarin.findings.wording import _
from vcd_mandarin.phones import WHOLE
from vcd_mandarin.report import plotting
from vcd_mandarin.report.differences import measure_title, part_title, parts_shown
from vcd_mandarin.report.plotting import GREY, Plot

_ACROSS, _MAX_DISTRIBUTIONS, _MAX_SPECTRA = 3, 6, 4

# A row for each patient, by class.
ByClass = dict[str, Floats]


def difference_plots(results: Results) -> list[Plot]:
    roster = load_roster(results.data)
    members = roster.in_group(results.group)
    blocks = load_observations(results.data, results.folder("aligned")).take(members).blocks
    roster, plots = roster.take(members), []
    if panels := _distribution_panels(results, roster, blocks):
        caption = _(
            "The measures that set the classes furthest apart. Each dot is a patient, and each box the "
            "median and quartiles. They are shown as measured, with no allowance for sex or age."
        )
        title = _("The measures by class")
        plots.append(Plot("measures_by_class", title, caption, partial(_distributions, panels)))
    if spectra := _spectrum_panels(results, roster, blocks):
        caption = _(
            "Above, each 200 Hz band’s share of the energy, averaged over patients. Below, each class less "
            "the mean of the classes, with its 95% interval. Sex, age, the room and the microphone also "
            "shape a spectrum, and are not allowed for here."
        )
        plots.append(
            Plot("spectrum_by_class", _("Mean spectrum by class"), caption, partial(_spectra, spectra))
        )
    return plots


def _by_class(roster: Roster, values: Floats) -> ByClass:
    """From (recordings, columns). Patients without a value are left out."""
    first, means = patient_means(roster.speakers, roster.labels, values)
    labels, known = roster.labels[first], ~np.isnan(means).any(axis=1)
    return {roster.classes[label]: means[known & (labels == label)] for label in np.unique(labels)}


def _distribution_panels(
    results: Results, roster: Roster, blocks: Mapping[str, Block]
) -> list[tuple[str, str, ByClass]]:
    """Each class's clearest measure, then each part's, then the next clearest."""
    rows, parts = clearest_first(results), parts_shown(results)
    wanted = [{"class": name, "differs": "yes"} for name in roster.classes] + parts
    ranked = [row for each in wanted for row in where(rows, **each)[:1]] + where(rows, part=WHOLE)
    chosen: list[Record] = list({measure_of(row): row for row in ranked}.values())[:_MAX_DISTRIBUTIONS]
    chosen.sort(key=lambda row: parts.index({"task": row["task"], "part": row["part"]}))
    measures = readable_measures(blocks, [row["part"] for row in chosen if row["part"] != WHOLE])
    values = {(measure.task, measure.part, measure.name): column for measure, column in measures.items()}
    return [
        (
            part_title(results, row["task"], row["part"]),
            measure_title(row["measure"], row["unit"]),
            _by_class(roster, values[measure_of(row)][:, None]),
        )
        for row in chosen
    ]


def _spectrum_panels(
    results: Results, roster: Roster, blocks: Mapping[str, Block]
) -> list[tuple[str, Floats, ByClass]]:
    found = ((part, spectrum_of(blocks, **part)) for part in parts_shown(results)[:_MAX_SPECTRA])
    return [
        (part_title(results, **part), hertz, _by_class(roster, levels)) for part, (hertz, levels) in found
    ]


def _distributions(panels: Sequence[tuple[str, str, ByClass]]) -> Figure:
    names = [wrapped(name, 22) for name in panels[0][2]]
    tallest, lines = max(plotting.num_lines([name]) for name in names), math.ceil(len(panels) / _ACROSS)
    figure = plotting.new_figure(0.2 + lines * (0.85 + len(names) * max(0.3, 0.15 * tallest)))
    grid = figure.subplots(
        lines, _ACROSS, sharey=True, squeeze=False, gridspec_kw={"wspace": 0.06, "hspace": 0.08}
    )
    for axes, (title, measure, values) in zip(grid.flat, panels, strict=False):
        plotting.dots_and_boxes(axes, [own[:, 0] for own in values.values()])
        axes.set(title=title, xlabel=wrapped(measure, 30))
    for unused in grid.flat[len(panels) :]:
        unused.remove()
    grid[0, 0].set_yticks(range(len(names)), names)
    grid[0, 0].set_ylim(len(names) - 0.5, -0.5)
    return figure


def _gaps(classes: Sequence[Floats]) -> tuple[Floats, Floats]:
    """(classes, bands): each class's mean less the mean of the classes, and half of its 95% interval."""
    centring = np.eye(len(classes)) - 1 / max(len(classes), 1)
    means = [own.mean(axis=0) for own in classes]
    margins = [stdtrit(len(own) - 1, 0.975) * own.std(axis=0, ddof=1) / np.sqrt(len(own)) for own in classes]
    return centring @ np.array(means), np.sqrt(centring**2 @ np.square(margins))


def _spectra(panels: Sequence[tuple[str, Floats, ByClass]]) -> Figure:
    names = [wrapped(name, 30) for name in panels[0][2]]
    figure = plotting.new_figure(3.7 + 0.17 * math.ceil(plotting.num_lines(names) / _ACROSS))
    grid = figure.subplots(2, len(panels), sharex=True, sharey="row", squeeze=False)
    lines = {}
    for (above, below), (title, hertz, spectra) in zip(grid.T, panels, strict=True):
        drawn = {place: own for place, own in enumerate(spectra.values()) if len(own) > 1}
        for (place, own), gap, margin in zip(drawn.items(), *_gaps(list(drawn.values())), strict=True):
            colour, dashes = plotting.class_style(place)
            (lines[place],) = above.plot(hertz / 1000, own.mean(axis=0), color=colour, ls=dashes)
            below.plot(hertz / 1000, gap, color=colour, ls=dashes)
            below.fill_between(hertz / 1000, gap - margin, gap + margin, color=colour, alpha=0.15, lw=0)
        below.axhline(0, color=GREY, lw=0.6)
        above.set(title=title, xlim=(0, 8))
        below.set(xlabel=_("Frequency (kHz)"), xticks=range(0, 9, 2))
        above.grid()
        below.grid()
    grid[0, 0].set_ylabel(_("Share of the energy (dB)"))
    grid[1, 0].set_ylabel(_("Less the mean (dB)"))
    figure.legend(
        lines.values(), [names[place] for place in lines], loc="outside lower center", ncols=_ACROSS
    )
    return figure
