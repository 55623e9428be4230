"""Fills in a template as one HTML file that needs no other. Pages extend base.html."""

import base64
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2

from vcd_mandarin import __version__
from vcd_mandarin.findings import wording
from vcd_mandarin.findings.finding import note
from vcd_mandarin.findings.language import language
from vcd_mandarin.findings.layout import ZHUYIN
from vcd_mandarin.report import fonts
from vcd_mandarin.report.plotting import Plot
from vcd_mandarin.report.table import Table

_FONT_SLOT = "/* the Chinese font */"
# A browser would break a line between any two of a syllable's letters.
_ZHUYIN_IN_TEXT = re.compile(ZHUYIN + r"(?![^<]*>)")
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(
    template: str,
    simulated: bool,
    tables: Iterable[Table] = (),
    plots: Iterable[Plot] = (),
    figure_dir: Path = Path(),
    **context: Any,
) -> str:
    """The macros of parts.html show `tables` and `plots` by name. The plots are already in `figure_dir`."""

    def image(plot: Plot) -> str:
        return (
            "data:image/png;base64,"
            + base64.b64encode((figure_dir / f"{plot.name}.png").read_bytes()).decode()
        )

    page = _TEMPLATES.get_template(template).render(
        context,
        _=wording._,
        wording=wording,
        note=note,
        language=language(),
        version=__version__,
        simulated=simulated,
        tables={table.name: table for table in tables},
        plots={plot.name: plot for plot in plots},
        image=image,
        font_slot=_FONT_SLOT,
    )
    head, tag, body = page.partition("<body>")
    body = _ZHUYIN_IN_TEXT.sub(r'<span class="together">\g<0></span>', body)
    return head.replace(_FONT_SLOT, fonts.font_face(page), 1) + tag + body
