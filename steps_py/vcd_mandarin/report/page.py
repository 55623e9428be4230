"""What report.html shows."""

from collections.abc import Sequence
from pathlib import Path

from vcd_mandarin.findings import caveats, credit
from vcd_mandarin.findings.differences import differences
from vcd_mandarin.findings.finding import Finding
from vcd_mandarin.findings.phoneme_questions import ranking_checks
from vcd_mandarin.findings.questions import cohort_size, comparisons, questions
from vcd_mandarin.findings.results import Results
from vcd_mandarin.report.error_tables import most_confused
from vcd_mandarin.report.evidence_figures import PHONEMES_SHOWN
from vcd_mandarin.report.glance import glance
from vcd_mandarin.report.html import render
from vcd_mandarin.report.methods import methods
from vcd_mandarin.report.outcomes import Outcomes
from vcd_mandarin.report.planning import patients_needed
from vcd_mandarin.report.plotting import Plot
from vcd_mandarin.report.provenance import card_as_html
from vcd_mandarin.report.syllables import tiles
from vcd_mandarin.report.table import Table
from vcd_mandarin.report.tripod import section_titles


def render_page(
    results: Results, outcomes: Outcomes, tables: Sequence[Table], plots: Sequence[Plot], figure_dir: Path
) -> str:
    return render(
        "page.html",
        results.simulated,
        tables,
        plots,
        figure_dir,
        has_files=True,
        results=results,
        sections=section_titles(results),
        finding=Finding.from_json,
        size=cohort_size(results),
        credited=credit.credits_voice(results),
        questions=questions(results),
        glance=glance(results),
        caveats=caveats.caveats(results),
        groups_left_out=caveats.groups_left_out(results),
        comparisons=comparisons(results),
        background=caveats.background(results),
        differences=differences(results),
        most_confused=most_confused(outcomes),
        patients_needed=patients_needed(results),
        ranking_checks=ranking_checks(results),
        phonemes_shown=PHONEMES_SHOWN,
        tiles=tiles(results),
        card=card_as_html(results.model_card),
        methods=methods(results),
    )
