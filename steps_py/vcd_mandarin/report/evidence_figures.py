"""Figures of which methods, phonemes and syllables hold up on new patients."""

import itertools
from functools import partial

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from vcd_mandarin.findings import phonemes, wording
from vcd_mandarin.findings.layout import wrapped
from vcd_mandarin.findings.results import Interval, Results
from vcd_mandarin.findings.wording import _, method_title, sentences, term
from vcd_mandarin.methods.registry import method_named
from vcd_mandarin.report import plotting
from vcd_mandarin.report.plotting import BLUE, GREY, INK, ORANGE, PALE, Plot
from vcd_mandarin.report.syllables import Tile, shade_scale, tiles
from vcd_mandarin.report.validation_tables import methods_in_order

PHONEMES_SHOWN = 15
_TILES_PER_ROW = 19


def evidence_plots(results: Results) -> list[Plot]:
    caption = _("UAR with its 95% interval, from the same folds for every method.")
    if _has_matched(results):
        matched = _("Matched scores give the classes equal weight within each sex and decade of age.")
        caption = sentences(caption, matched)
    plots = [Plot("methods_compared", _("The methods compared"), caption, partial(_comparison, results))]
    if results.evidence:
        shown = [row["phoneme"] for row in results.evidence[:PHONEMES_SHOWN]]
        caption = _(
            "{phonemes:of} phonemes: any that are named, then the largest gains, with 95% intervals. Some "
            "gains are large by luck, so only a named phoneme counts: one whose gain survives correction for "
            "the number tried.",
            phonemes=(len(shown), len(results.evidence)),
        )
        caption = sentences(caption, phonemes.key_to_marks(results, shown))
        title = _("Single phonemes against the whole recording")
        plots.append(Plot("phoneme_gains", title, caption, partial(_gains, results)))
    explored = _("It is exploratory: it allows neither for the number tried nor for sex and age.")
    if results.script:
        caption = _(
            "The shade and the number are the UAR (%) on new patients from that syllable alone, by how the "
            "voice in it departs from the rest of the recording. Underlining marks a 95% interval above "
            "chance."
        )
        title = _("How much each syllable tells")
        plots.append(Plot("script_syllables", title, sentences(caption, explored), partial(_script, results)))
    elif results.table("position_evidence", group=results.group):
        caption = _(
            "With no script, the speech is cut into equal stretches. This is the UAR from each alone, with "
            "its 95% interval."
        )
        title = _("How much each stretch of the speech tells")
        plots.append(
            Plot("speech_stretches", title, sentences(caption, explored), partial(_stretches, results))
        )
    return plots


def _has_matched(results: Results) -> bool:
    return any(row["matched_uar"] for row in results.validated)


def _interval(
    axes: Axes, height: float, interval: Interval, colour: str, marker: str = "o", filled: bool = True
) -> None:
    value, low, high = interval
    axes.plot([low, high], [height, height], color=colour, lw=1.3 if filled else 0.7, solid_capstyle="butt")
    axes.plot(
        value, height, marker, color=colour, mfc=colour if filled else "white", ms=4.5, mew=0.8, clip_on=False
    )


def _dot(colour: str, marker: str = "o", filled: bool = True) -> Line2D:
    return Line2D(
        [], [], color=colour, marker=marker, ms=4.5, mew=0.8, mfc=colour if filled else "white", lw=0.9
    )


def _comparison(results: Results) -> Figure:
    groups = results.validated_groups
    rows = {group: {row["method"]: row for row in methods_in_order(results, group)} for group in groups}
    methods = list(
        dict.fromkeys(method for group in groups for method in rows[group] if method != "majority")
    )
    names = [wrapped(method_title(method), 32) for method in methods]
    offset = 0.15 * _has_matched(results)

    figure = plotting.new_figure(1.25 + 0.22 * len(names) + 0.08 * plotting.num_lines(names))
    panels = figure.subplots(1, len(groups), sharey=True, squeeze=False, gridspec_kw={"wspace": 0.09})[0]
    for axes, group in zip(panels, groups, strict=True):
        for place, method in enumerate(methods):
            if row := rows[group].get(method):
                colour, marker = (BLUE, "o") if method_named(method).uses_voice else (ORANGE, "s")
                _interval(axes, place - offset, row.interval("uar"), colour, marker)
                if offset:
                    _interval(axes, place + offset, row.interval("matched_uar"), colour, marker, filled=False)
                if row["role"] == "primary":
                    axes.axhspan(place - 0.5, place + 0.5, color=BLUE, alpha=0.1, lw=0)
        any_row = rows[group]["majority"]
        chance = axes.axvline(any_row.number("chance"), color=INK, ls="--", lw=0.7)
        axes.set(
            title=f"{term('group_title', group)} (n = {any_row['patients']})",
            xlabel="UAR",
            xlim=(0, 1),
            xticks=[0, 0.5, 1],
        )
        axes.set_xticks([0.25, 0.75], minor=True)
        axes.grid(axis="x", which="both")
        axes.tick_params(axis="y", length=0)
        plotting.in_percent(axes.xaxis)
    panels[0].set_yticks(range(len(names)), names)
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    key = {
        _("Primary result"): Rectangle((0, 0), 1, 1, color=BLUE, alpha=0.1, lw=0),
        _("Uses the voice"): _dot(BLUE),
        _("For comparison"): _dot(ORANGE, "s"),
    }
    key |= ({_("Matched"): _dot(GREY, filled=False)} if offset else {}) | {_("Chance"): chance}
    figure.legend(key.values(), key, loc="outside lower center", ncols=len(key))
    return figure


def _gains(results: Results) -> Figure:
    rows = results.evidence[:PHONEMES_SHOWN]
    figure = plotting.new_figure(1.1 + 0.15 * len(rows))
    axes = figure.subplots()
    for place, row in enumerate(rows):
        named, (value, low, high) = row["named"] == "yes", row.interval("gain")
        _interval(axes, place, (100 * value, 100 * low, 100 * high), BLUE if named else GREY, filled=named)
    axes.axvline(0, color=INK, ls="--", lw=0.7)
    axes.set_yticks(
        range(len(rows)),
        [f"{phonemes.label(results, row['phoneme'])}  (n = {row['patients']})" for row in rows],
    )
    axes.set(
        xlabel=_("Gain over the whole recording on the same patients (points of UAR)"),
        ylim=(len(rows) - 0.4, -0.6),
    )
    axes.grid(axis="x")
    axes.tick_params(axis="y", length=0)
    figure.legend(
        [_dot(BLUE), _dot(GREY, filled=False)],
        [_("Named"), _("Not shown to beat the whole recording")],
        loc="outside lower center",
        ncols=2,
    )
    return figure


def _stretches(results: Results) -> Figure:
    rows = results.table("position_evidence", group=results.group)
    figure = plotting.new_figure(2.3)
    axes = figure.subplots()
    places = range(1, len(rows) + 1)
    values, lows, highs = zip(*(row.interval("uar") for row in rows), strict=True)
    axes.vlines(places, lows, highs, color=BLUE)
    axes.plot(places, values, "o", color=BLUE, ms=4.5)
    axes.axhline(results.primary.number("chance"), color=INK, ls="--", lw=0.7, label=_("Chance"))
    axes.set(xlabel=_("Stretch of the speech, from first to last"), ylabel="UAR", ylim=(0, 1), xticks=places)
    axes.grid(axis="y")
    axes.legend()
    plotting.in_percent(axes.yaxis)
    return figure


def _lines_of(script: list[Tile]) -> list[list[tuple[float, Tile]]]:
    """Tiles with their place in each line. A phrase starts a new line unless it fits on the last."""
    lines: list[list[tuple[float, Tile]]] = [[]]
    place = 0.0
    for _phrase, members in itertools.groupby(script, lambda tile: tile.phrase):
        phrase = list(members)
        for index, tile in enumerate(phrase):
            if lines[-1] and place + (1 if index else len(phrase)) > _TILES_PER_ROW:
                lines.append([])
                place = 0
            lines[-1].append((place, tile))
            place += 1
        place += 0.5
    return lines


def _script(results: Results) -> Figure:
    lines = _lines_of(tiles(results))
    figure = plotting.new_figure(0.85 + 0.62 * len(lines))
    axes, key = figure.subplots(2, height_ratios=[0.62 * len(lines), 0.09])
    for top, line in enumerate(lines):
        for left, tile in line:
            axes.add_artist(
                Rectangle((left, top), 0.94, 0.66, facecolor=tile.background, edgecolor=PALE, lw=0.4)
            )
            write = partial(axes.text, left + 0.47, ha="center", va="center", in_layout=False)
            write(top + 0.26, tile.text, color=tile.ink, size=14 if len(tile.text) == 1 else 5.5)
            write(top + 0.56, wording.decimal(100 * tile.uar, 0), color=tile.ink, size=6)
            write(top + 0.82, tile.sound, color=GREY, size=5.5)
            if tile.is_clear:
                axes.add_artist(Rectangle((left, top + 0.675), 0.94, 0.04, color=ORANGE, lw=0))
    axes.set(xlim=(0, _TILES_PER_ROW), ylim=(len(lines), -0.02))
    axes.set_axis_off()
    label = _(
        "UAR from the syllable alone, starting at chance. Underlined: its 95% interval is above chance."
    )
    figure.colorbar(
        ScalarMappable(shade_scale(results), plotting.SHADES), key, orientation="horizontal", label=label
    )
    plotting.in_percent(key.xaxis)
    return figure
