"""The look that all figures share, and their files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import PercentFormatter

from vcd_mandarin.arrays import Floats
from vcd_mandarin.findings.finding import note
from vcd_mandarin.findings.layout import wrapped
from vcd_mandarin.report.fonts import CHINESE_FONT_FILE, chinese_font, chinese_in, truetype

WIDTH = 7.2  # inches: two columns of a journal
DPI = 300
# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"
INK, GREY, PALE = "#1c2733", "#6b7683", "#dfe4ea"
SHADES = "Blues"
_COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, INK)
_DASHES = ("-", "--", "-.", ":")
_LATIN_FONT = "DejaVu Sans"

_STYLE = {
    "pdf.fonttype": 42,  # TrueType, as journals ask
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


def class_style(number: int) -> tuple[str, str]:
    """A class's colour and line style, which are the same in every figure."""
    return _COLOURS[number % len(_COLOURS)], _DASHES[number % len(_DASHES)]


def dots_and_boxes(axes: Axes, by_class: Sequence[Floats | list[float]]) -> None:
    """A row for each class, at 0, 1 and so on: its values as dots, under their median and quartiles."""
    random = np.random.default_rng(0)
    for place, values in enumerate(by_class):
        heights = place + random.uniform(-0.22, 0.22, len(values))
        (dots,) = axes.plot(values, heights, ".", color=class_style(place)[0], ms=3.5, mew=0, alpha=0.65)
        # Unclipped dots would count in the layout, which a class without any would then wreck.
        dots.set(clip_on=False, in_layout=False)
    ink = {"color": INK, "lw": 0.7}
    axes.boxplot(
        by_class, positions=range(len(by_class)), orientation="horizontal", widths=0.6, whis=0,
        showfliers=False, showcaps=False, manage_ticks=False, boxprops=ink, medianprops=ink | {"lw": 1.3},
    )  # fmt: skip
    axes.locator_params(axis="x", nbins=4)
    axes.grid(axis="x")
    axes.tick_params(axis="y", length=0)


def num_lines(texts: list[str]) -> int:
    return sum(text.count("\n") + 1 for text in texts)


def save_plot(plot: Plot, folder: Path, simulated: bool) -> None:
    if chinese_font() not in font_manager.get_font_names():
        font_manager.fontManager.addfont(CHINESE_FONT_FILE)
    # The defaults come first, so that a user's matplotlibrc changes nothing.
    with matplotlib.style.context(["default", _STYLE, {"font.family": [_LATIN_FONT, chinese_font()]}]):
        figure, title = plot.draw(), plot.title
        FigureCanvasAgg(figure)
        if simulated:
            warning = str(note("simulated"))
            figure.suptitle(wrapped(warning, int(14 * figure.get_figwidth())), color=RED, fontsize=7.5)
            title = f"{title}. {warning}"
        figure.savefig(folder / f"{plot.name}.png", dpi=DPI, metadata={"Title": title})
        figure.set_layout_engine("none")
        with _truetype_only(figure):
            # In memory, since the PDF writer hides a full disk behind an error of its own.
            figure.savefig(
                pdf := BytesIO(), format="pdf", dpi=DPI, metadata={"Title": title, "CreationDate": None}
            )
        (folder / f"{plot.name}.pdf").write_bytes(pdf.getvalue())


@contextmanager
def _truetype_only(figure: Figure) -> Iterator[None]:
    """Sets the figure's Chinese text in a TrueType font, whose file lasts as long as this context."""
    texts = [text for text in figure.findobj(Text) if chinese_in(text.get_text())]
    characters = chinese_in("".join(text.get_text() for text in texts))
    with TemporaryDirectory() as folder:
        if characters:
            # Matplotlib remembers fonts by name, so each goes by that of its own folder.
            file = Path(folder, "subset.ttf")
            file.write_bytes(truetype(characters, "NotoSansCJK-Subset"))
            font_manager.fontManager.ttflist.append(font_manager.FontEntry(str(file), name=folder))
            for text in texts:
                text.set_fontfamily([_LATIN_FONT, folder])
        yield
