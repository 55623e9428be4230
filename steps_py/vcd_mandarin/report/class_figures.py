"""Figures by class: the primary method's errors, and the recordings' quality."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from vcd_mandarin.evaluation import metrics
from vcd_mandarin.findings.layout import text_width, wrapped
from vcd_mandarin.findings.results import Results, where
from vcd_mandarin.findings.wording import (
    _,
    percent,
)
from vcd_mandarin.report import plotting
from vcd_mandarin.report.outcomes import Outcomes
from vcd_mandarin.report.plotting import BLUE, GREY, Plot
from vcd_mandarin.report.syllables import shade

_LETTERS_PER_INCH = 14


def class_plots(results: Results, outcomes: Outcomes) -> list[Plot]:
    confusion = _(
        "The share of each class’s patients that got each answer. The mean of the diagonal is the UAR."
    )
    roc = _("Each class against all the others, averaged over the repeats of the cross-validation.")
    calibration = _(
        "How often an answer was right, by the probability given to it, for equally common classes. Larger "
        "dots hold more answers. Mean gap from the diagonal: {gap:.1f} points. Brier score: {brier:.3f}.",
        gap=100 * results.primary.number("calibration_error"),
        brier=results.primary.number("brier"),
    )
    quality = _(
        "{task:task}. Each dot is a recording, and each box the median and quartiles. A difference here can "
        "be learnt in place of the disorder.",
        task=results.tasks[0],
    )
    return [
        Plot("confusion", _("Confusion matrix"), confusion, partial(_confusion, outcomes)),
        Plot("roc", _("ROC curves"), roc, partial(_roc, outcomes)),
        Plot("calibration", _("Calibration"), calibration, partial(_calibration, outcomes)),
        Plot("recording_quality", _("The recordings by class"), quality, partial(_quality, results)),
    ]


def _confusion(outcomes: Outcomes) -> Figure:
    shares, count = outcomes.confusion(), len(outcomes.classes)
    names = [wrapped(name, 22) for name in outcomes.classes]
    tallest = max(plotting.num_lines([name]) for name in names)
    side = max(2.0, count * max(0.42, 0.14 * (tallest + 1)))
    figure = plotting.new_figure(side + 1.35, side + 1.6)
    axes = figure.subplots()
    axes.pcolormesh(shares, cmap=plotting.SHADES, vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for row, column in np.ndindex(shares.shape):
        share = float(shares[row, column])
        axes.text(
            column + 0.5, row + 0.5, percent(share), ha="center", va="center", color=shade(share)[1], size=7.5
        )
    middles = np.arange(count) + 0.5
    if max(map(text_width, names)) <= _LETTERS_PER_INCH * side / count:
        axes.set_xticks(middles, names)
    else:
        angle = 45 if tallest < 3 else 90
        axes.set_xticks(middles, names, rotation=angle, ha="right", va="center", rotation_mode="anchor")
    axes.set_yticks(
        middles, [f"{text}\n(n = {size})" for text, size in zip(names, outcomes.sizes, strict=True)]
    )
    axes.set(xlabel=_("Predicted class"), ylabel=_("True class"), ylim=(count, 0))
    axes.tick_params(length=0, pad=6)
    axes.spines[:].set_visible(False)
    return figure


def _unit_square(extra_height: float, xlabel: str, ylabel: str) -> Figure:
    figure = plotting.new_figure(3.35 + extra_height, 3.6)
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=GREY, ls=":", lw=0.7)
    axes.set(xlabel=xlabel, ylabel=ylabel, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.grid()
    for axis in (axes.xaxis, axes.yaxis):
        plotting.in_percent(axis)
    return figure


def _roc(outcomes: Outcomes) -> Figure:
    curves = [outcomes.roc(label) for label in outcomes.present]
    names = [
        wrapped(f"{name} (AUC\N{NO-BREAK SPACE}{area:.2f})", 44)
        for name, (*_, area) in zip(outcomes.present.values(), curves, strict=True)
    ]
    figure = _unit_square(0.16 * plotting.num_lines(names), _("1 − specificity"), _("Sensitivity"))
    styles = map(plotting.class_style, outcomes.present)
    lines = [
        figure.axes[0].plot(false, true, color=colour, ls=dashes)[0]
        for (false, true, _), (colour, dashes) in zip(curves, styles, strict=False)
    ]
    figure.legend(lines, names, loc="outside lower center")
    return figure


def _calibration(outcomes: Outcomes) -> Figure:
    claimed, seen, weights = metrics.calibration_curve(outcomes.truth, outcomes.probabilities)
    figure = _unit_square(0, _("Probability given to the answer"), _("Answers that were right"))
    figure.axes[0].scatter(
        claimed, seen, s=6 + 220 * weights, color=BLUE, edgecolors="white", lw=0.5, zorder=3, clip_on=False
    )
    return figure


def _quality(results: Results) -> Figure:
    recordings = where(results.recordings, task=results.tasks[0])
    measures = {
        "duration": _("Duration (s)"),
        "speech_seconds": _("Voice heard (s)"),
        "level_db": _("Level (dB)"),
    }
    if results.script:
        measures["agreement"] = _("Script agreement")
    names = [wrapped(name, 22) for name in results.classes]
    tallest = max(plotting.num_lines([name]) for name in names)
    figure = plotting.new_figure(0.75 + len(names) * max(0.38, 0.15 * tallest))
    panels = figure.subplots(1, len(measures), sharey=True, gridspec_kw={"wspace": 0.07})
    for axes, (column, title) in zip(panels, measures.items(), strict=True):
        values = [
            [row.number(column) for row in recordings if row["class"] == name and row.get(column)]
            for name in results.classes
        ]
        plotting.dots_and_boxes(axes, values)
        axes.set_xlabel(title)
    if results.script:
        panels[-1].set(xlim=(0, 1), xticks=[0, 0.5, 1])
        plotting.in_percent(panels[-1].xaxis)
    panels[0].set_yticks(range(len(names)), names)
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    return figure
