"""The paper's two figures."""

import math
from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from vcd_mandarin.evaluation.names import TOP_OF_RANKING
from vcd_mandarin.findings import phonemes, wording
from vcd_mandarin.findings.results import Record, Results
from vcd_mandarin.findings.wording import (
    _,
    sentences,
)
from vcd_mandarin.phones import is_silence, read_phones
from vcd_mandarin.report import plotting
from vcd_mandarin.report.archives import read_entry, runs
from vcd_mandarin.report.plotting import BLUE, GREY, INK, ORANGE, PALE, RED, Plot

_SECONDS_SHOWN = 4.0
_UNITS_SHOWN = 32
_BARS_PER_ROW = 70


def paper_plots(results: Results) -> list[Plot]:
    if not results.accuracies:
        return []
    caption = _(
        "Up to {seconds:g} seconds of a typical recording: how probable the acoustic model finds each unit "
        "in each frame. Only the likeliest units are shown, in the order that they peak.",
        seconds=_SECONDS_SHOWN,
    )
    if results.script:
        caption = sentences(caption, _("The script’s syllables, as aligned, are on top."))
    title = _("A phonetic posteriorgram")
    plots = [Plot("figure1_posteriorgram", title, caption, partial(_posteriorgram, results))]
    for group in dict.fromkeys(["all", results.group]):
        if ranking := results.ranking(group):
            parts = [_("Mean ± SD over the test folds, above the number of patients who have each phoneme.")]
            if results.shuffled(group, TOP_OF_RANKING):
                band = _(
                    "The band runs from the mean to the 95th percentile of the top accuracy with shuffled "
                    "classes, by a faster classifier (ridge) in the SVM’s place. A top bar that stays within "
                    "it may be luck."
                )
                parts.append(band)
            caption = sentences(*parts, phonemes.key_to_marks(results, (row["phoneme"] for row in ranking)))
            title = _("SVM accuracy by phoneme, {group:group}", group=group)
            plots.append(
                Plot(f"figure2_accuracy_{group}", title, caption, partial(_accuracies, results, group))
            )
    return plots


def _posteriorgram(results: Results) -> Figure:
    aligned, by = results.exp / "aligned", "agreement" if results.script else "speech_seconds"
    readings = sorted(results.readings, key=lambda row: row.number(by))
    utterance = readings[len(readings) // 2]["utterance"]
    shift, ppg_shift = (float((aligned / name).read_text()) for name in ("frame_shift", "ppg_shift"))
    ppg, phones = read_entry(results.exp / "ppg" / "ppg.scp", utterance), read_phones(aligned / "phones.txt")
    stretches = [run for run in runs(read_entry(aligned / "positions.scp", utterance)) if run[2] >= 0]

    # Patients may give their name before they start, so show the script, or else the middle.
    length = min(len(ppg), round(_SECONDS_SHOWN / ppg_shift))
    first = (
        int(stretches[0][0] * shift / ppg_shift) if results.script and stretches else (len(ppg) - length) // 2
    )
    shown = ppg[first : first + length]
    start, end = first * ppg_shift, (first + len(shown)) * ppg_shift
    units = np.argsort(-shown.max(axis=0), kind="stable")[:_UNITS_SHOWN]
    units = np.array(sorted(units, key=lambda unit: (not is_silence(phones[unit]), shown[:, unit].argmax())))

    figure = plotting.new_figure(1.0 + 0.115 * len(units))
    axes = figure.subplots()
    extent = start, end, len(units) - 0.5, -0.5
    image = axes.imshow(
        shown[:, units].T, plotting.SHADES, vmin=0, vmax=1, aspect="auto", extent=extent, interpolation="none"
    )
    axes.set_yticks(
        range(len(units)),
        [phonemes.label(results, phones[unit], marked=False) for unit in units],
        fontsize=7,
    )
    axes.set(xlabel=_("Time (s)"), ylabel=_("Unit"))
    figure.colorbar(image, label=_("Posterior probability"), aspect=35, pad=0.02)
    for begin, stop, position in stretches:
        if results.script and start <= (middle := (begin + stop) / 2 * shift) <= end:
            text = results.script.syllables[position].text
            size, angle = (10, 0) if len(text) == 1 else (7, 90)
            axes.text(
                middle,
                1.01,
                text,
                transform=axes.get_xaxis_transform(),
                ha="center",
                va="bottom",
                size=size,
                rotation=angle,
            )
    return figure


def _accuracies(results: Results, group: str) -> Figure:
    ranking = results.ranking(group)
    num_rows = math.ceil(len(ranking) / _BARS_PER_ROW)
    per_row = math.ceil(len(ranking) / num_rows)
    figure = plotting.new_figure(0.7 + 3.3 * num_rows)
    grid = figure.subplots(2 * num_rows, height_ratios=[4, 1] * num_rows)
    for number, (upper, lower) in enumerate(grid.reshape(-1, 2)):
        rows = ranking[number * per_row : (number + 1) * per_row]
        _accuracy_bars(upper, results, rows)
        key = _reference_levels(upper, results, group)
        lower.bar(range(len(rows)), [row.number("patients") for row in rows], color=GREY, width=0.75)
        names = [phonemes.label(results, row["phoneme"]) for row in rows]
        lower.set_xticks(
            range(len(rows)), names, rotation=90 if per_row > 6 else 0, fontsize=6 if per_row > 45 else 7.5
        )
        everyone = int(results.baseline(group)["patients"])
        lower.set(ylabel=_("Patients"), ylim=(0, everyone), yticks=[0, everyone])
        for axes in (upper, lower):
            axes.set_xlim(-0.8, max(per_row, 6) - 0.2)
    if any(results.is_off_script(row["phoneme"]) for row in ranking):
        key |= {
            _("In the script"): Patch(color=BLUE),
            _("Not in the script (†)"): Patch(color=ORANGE),
        }
    figure.legend(key.values(), key, loc="outside lower center", ncols=2)
    figure.align_ylabels()
    return figure


def _accuracy_bars(axes: Axes, results: Results, rows: list[Record]) -> None:
    means, spreads = ([row.number(column) for row in rows] for column in ("accuracy_mean", "accuracy_sd"))
    colours = [ORANGE if results.is_off_script(row["phoneme"]) else BLUE for row in rows]
    axes.bar(
        range(len(rows)), means, color=colours, width=0.75, yerr=spreads, error_kw={"lw": 0.5, "ecolor": INK}
    )
    axes.set(ylabel=_("Accuracy"), ylim=(0, 1), xticks=[])
    axes.grid(axis="y", color=PALE)
    plotting.in_percent(axes.yaxis)


def _reference_levels(axes: Axes, results: Results, group: str) -> dict[str, Artist]:
    whole = results.baseline(group).number("accuracy_mean")
    key: dict[str, Artist] = {
        _("Whole recording ({accuracy:percent})", accuracy=whole): axes.axhline(
            whole, color=INK, ls="--", lw=0.9
        )
    }
    if shuffled := results.shuffled(group, TOP_OF_RANKING):
        mean, high = shuffled.number("shuffled_mean"), shuffled.number("shuffled_95")
        axes.axhline(mean, color=RED, lw=0.9)
        band = axes.axhspan(mean, high, color=RED, alpha=0.25, lw=0, zorder=1.5)
        key[_("Top rank by chance ({ends})", ends=wording.percent_range(mean, high))] = band
    return key
