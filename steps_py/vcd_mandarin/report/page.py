"""The report as one HTML file that needs no other."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from vcd_mandarin import __version__
from vcd_mandarin.findings import wording
from vcd_mandarin.findings.caveats import caveats, groups_left_out
from vcd_mandarin.findings.credit import voice_free_rows
from vcd_mandarin.findings.questions import cohort_size, questions
from vcd_mandarin.findings.results import Results, where
from vcd_mandarin.report import fonts, labels
from vcd_mandarin.report.evidence_figures import PHONEMES_SHOWN
from vcd_mandarin.report.methods import methods
from vcd_mandarin.report.plotting import Plot
from vcd_mandarin.report.provenance import card_as_html
from vcd_mandarin.report.syllables import tiles
from vcd_mandarin.report.table import Table

_FONT_SLOT = "/* the Chinese font */"


def render_page(results: Results, tables: Sequence[Table], plots: Sequence[Plot], figure_dir: Path) -> str:
    def image(plot: Plot) -> str:
        return (
            "data:image/png;base64,"
            + base64.b64encode((figure_dir / f"{plot.name}.png").read_bytes()).decode()
        )

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    whole = where(results.validated, group=results.group, method="mean_mfcc")
    glance = {
        row["method"]: row for row in [results.primary, results.voice, *whole, voice_free_rows(results)[0]]
    }
    page = environment.get_template("page.html").render(
        results=results,
        wording=wording,
        version=__version__,
        labels=labels,
        size=cohort_size(results),
        findings=questions(results),
        glance=glance.values(),
        caveats=caveats(results),
        groups_left_out=groups_left_out(results),
        tables={table.name: table for table in tables},
        plots={plot.name: plot for plot in plots},
        image=image,
        phonemes_shown=PHONEMES_SHOWN,
        tiles=tiles(results),
        card=card_as_html(results.model_card),
        methods=methods(results),
        font_slot=_FONT_SLOT,
    )
    return page.replace(_FONT_SLOT, fonts.font_face(page), 1)
