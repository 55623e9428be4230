"""The look that all figures share, and their files."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import matplotlib.style
from matplotlib import font_manager
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import PercentFormatter

from vcd_mandarin.report.fonts import CHINESE_FONT, CHINESE_FONT_FILE, chinese_in
from vcd_mandarin.report.labels import SIMULATED, text_width

WIDTH = 7.2  # inches: two columns of a journal
DPI = 300
# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"
INK, GREY, PALE = "#1c2733", "#6b7683", "#dfe4ea"
SHADES = "Blues"

_STYLE = {
    "font.family": ["DejaVu Sans", CHINESE_FONT],
    "font.size": 8,
    "text.parse_math": False,  # a class may be called "$1$"
    "text.color": INK,
    "figure.constrained_layout.w_pad": 0.08,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "grid.color": PALE,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "lines.linewidth": 1.2,
    "hatch.linewidth": 0.6,
}


@dataclass(frozen=True)
class Plot:
    """A figure that is yet to be drawn, perhaps by another process."""

    name: str  # of its files
    title: str
    caption: str
    draw: Callable[[], Figure]


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure((width, height), layout="constrained")


def in_percent(axis: Axis) -> None:
    axis.set_major_formatter(PercentFormatter(1, decimals=0))


def wrapped(text: str, width: int) -> str:
    """Lines of about `width` Latin letters."""
    return textwrap.fill(text, max(1, width * len(text) // max(text_width(text), 1)))


def num_lines(texts: list[str]) -> int:
    return sum(text.count("\n") + 1 for text in texts)


def save_plot(plot: Plot, folder: Path, simulated: bool) -> None:
    if CHINESE_FONT not in font_manager.get_font_names():
        font_manager.fontManager.addfont(CHINESE_FONT_FILE)
    # The defaults come first, so that a user's matplotlibrc changes nothing.
    with matplotlib.style.context(["default", _STYLE]):
        figure = plot.draw()
        FigureCanvasAgg(figure)
        if simulated:
            warning = wrapped(SIMULATED, int(14 * figure.get_figwidth()))
            figure.suptitle(warning, color=RED, fontsize=7.5)
        title = {"Title": f"{plot.title}. {SIMULATED}" if simulated else plot.title}
        figure.savefig(folder / f"{plot.name}.png", dpi=DPI, metadata=title)
        figure.set_layout_engine("none")
        # Journals ask for TrueType fonts, but the Chinese one has PostScript outlines.
        has_chinese = any(chinese_in(text.get_text()) for text in figure.findobj(Text))
        with matplotlib.rc_context({"pdf.fonttype": 3 if has_chinese else 42}):
            # In memory, since the PDF writer hides a full disk behind an error of its own.
            figure.savefig(pdf := BytesIO(), format="pdf", dpi=DPI, metadata=title | {"CreationDate": None})
        (folder / f"{plot.name}.pdf").write_bytes(pdf.getvalue())
