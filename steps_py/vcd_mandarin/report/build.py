"""Writes all of stage 7's files."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from vcd_mandarin.errors import UserError
from vcd_mandarin.findings.results import Results
from vcd_mandarin.report import textgrids
from vcd_mandarin.report.class_figures import class_plots
from vcd_mandarin.report.cohort_tables import cohort_tables
from vcd_mandarin.report.difference_figures import difference_plots
from vcd_mandarin.report.differences import difference_tables
from vcd_mandarin.report.error_tables import error_tables
from vcd_mandarin.report.evidence_figures import evidence_plots
from vcd_mandarin.report.methods import methods_in_english
from vcd_mandarin.report.outcomes import load_outcomes
from vcd_mandarin.report.page import render_page
from vcd_mandarin.report.paper_figures import paper_plots
from vcd_mandarin.report.paper_tables import paper_tables
from vcd_mandarin.report.planning import planning_plots, predictive_values
from vcd_mandarin.report.plotting import save_plot
from vcd_mandarin.report.provenance import provenance_tables
from vcd_mandarin.report.recordings import write_recordings
from vcd_mandarin.report.review import write_review
from vcd_mandarin.report.tripod import tripod_table
from vcd_mandarin.report.validation_tables import validation_tables
from vcd_mandarin.report.variables import study_variables
from vcd_mandarin.report.workbook import write_workbook
from vcd_mandarin.tables import write_text

_TEXTGRIDS_PER_TASK = 100
_MAX_WORKERS = 8


def _write_recordings(data_dir: Path, exp_dir: Path, folder: Path) -> None:
    write_recordings(study_variables(data_dir, exp_dir / "aligned", exp_dir / "features"), folder)


def write_report(results: Results, num_jobs: int, shared: Path, private: Path) -> None:
    """What may be passed on goes to the folder `shared`, and the rest to `private`."""
    if not (results.recordings and results.validated):
        raise UserError(f"{results.data} and {results.exp} do not hold a run through stage 5; do that first")
    outcomes = load_outcomes(results)
    tables = [
        *cohort_tables(results),
        *paper_tables(results),
        *validation_tables(results),
        *error_tables(results, outcomes),
        *difference_tables(results),
        predictive_values(results),
        tripod_table(results),
        *provenance_tables(results),
    ]
    tables = [table for table in tables if table.lines]
    plots = [
        *paper_plots(results),
        *evidence_plots(results),
        *class_plots(results, outcomes),
        *difference_plots(results),
        *planning_plots(results),
    ]

    figure_dir, table_dir = shared / "figures", shared / "tables"
    for folder in (figure_dir, table_dir, private / textgrids.FOLDER):
        folder.mkdir(exist_ok=True)
    for table in tables:
        write_workbook(table_dir / f"{table.name}.xlsx", {table.name: table}, results.simulated)
    write_review(results, outcomes, private)

    tasks: list[Callable[[], None]] = [
        partial(save_plot, plot, figure_dir, results.simulated) for plot in plots
    ]
    tasks.insert(0, partial(_write_recordings, results.data, results.exp, private))
    readings = results.readings
    tasks += [
        partial(textgrids.write_textgrids, results, readings[start : start + _TEXTGRIDS_PER_TASK], private)
        for start in range(0, len(readings), _TEXTGRIDS_PER_TASK)
    ]
    with ProcessPoolExecutor(min(num_jobs, _MAX_WORKERS)) as pool:
        for task in [pool.submit(task) for task in tasks]:
            task.result()
    write_text(shared / "methods.txt", methods_in_english(results))
    write_text(shared / "report.html", render_page(results, outcomes, tables, plots, figure_dir))
