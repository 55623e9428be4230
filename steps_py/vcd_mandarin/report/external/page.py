"""Writes the report as one HTML file, which names no patient, file or folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from vcd_mandarin.dataset.observations import load_observations
from vcd_mandarin.dataset.study import Roster
from vcd_mandarin.errors import UserError
from vcd_mandarin.evaluation import external_rivals, metrics
from vcd_mandarin.evaluation.descriptions import background_block, background_rows
from vcd_mandarin.evaluation.external_rivals import Check
from vcd_mandarin.evaluation.names import Outcome
from vcd_mandarin.findings.questions import cohort_size
from vcd_mandarin.findings.results import Record
from vcd_mandarin.findings.wording import _, sentences
from vcd_mandarin.model.description import Description
from vcd_mandarin.model.external import ScoredCohort, Scoring
from vcd_mandarin.report.class_figures import class_plots
from vcd_mandarin.report.error_tables import most_confused
from vcd_mandarin.report.external.cohort import as_results
from vcd_mandarin.report.external.tables import Scored, external_tables
from vcd_mandarin.report.external.verdict import Verdict
from vcd_mandarin.report.html import render
from vcd_mandarin.report.origin import origin_of
from vcd_mandarin.report.plotting import Plot, save_plot
from vcd_mandarin.tables import Row, write_text


def write_external_report(
    path: Path,
    model_dir: Path,
    about: Description,
    cohort: ScoredCohort | None,
    prevalences: Sequence[float] | None,
    data_dir: Path,
    exp_dir: Path,
) -> None:
    if not (cohort and (scoring := cohort.strict)):
        raise UserError(
            f"--report: no recording has one of the model's classes ({', '.join(about.classes)}) as its "
            "diagnosis. Name the sheet's column with --diagnosis-column, or map its words in a classes.conf"
        )
    roster, hits = _roster(scoring, about.classes), metrics.hit_rate(scoring.truth, scoring.predicted)
    background, conditions = _conditions(roster, scoring, data_dir, exp_dir)
    strict = results, outcomes = as_results(scoring, about.classes, background)
    lenient = as_results(cohort.lenient, about.classes, ()) if cohort.lenient else None
    verdict = Verdict(
        results,
        lenient[0] if lenient else None,
        scoring,
        Record(about.validated),
        about.classes,
        cohort.trained_on,
        external_rivals.check_demographics(roster, scoring.truth, hits),
        conditions,
    )
    plots = _plots(lenient) if lenient else []
    with TemporaryDirectory() as figure_dir:
        for plot in plots:
            save_plot(plot, Path(figure_dir), about.simulated)
        page = render(
            "external.html",
            about.simulated,
            external_tables(about, cohort, strict, lenient),
            plots,
            Path(figure_dir),
            about=about,
            origin=origin_of(model_dir, about),
            verdict=verdict,
            size=cohort_size(results),
            most_confused=most_confused(outcomes),
            prevalences=prevalences and dict(zip(about.classes, prevalences, strict=True)),
        )
    write_text(path, page)


def _roster(scoring: Scoring, classes: Sequence[str]) -> Roster:
    answers = scoring.answers
    return Roster(
        utterances=np.array([answer.file for answer in answers]),
        speakers=np.array([answer.speaker for answer in answers]),
        visit=np.array([int(answer.case) + 1 for answer in answers]),
        sex=np.array([answer.sex for answer in answers]),
        age=np.array([answer.age for answer in answers]),
        labels=scoring.truth.labels,
        classes=tuple(classes),
    )


def _conditions(roster: Roster, scoring: Scoring, data_dir: Path, exp_dir: Path) -> tuple[list[Row], Check]:
    """The rows of background.tsv, and whether what differs in them could explain the score."""
    rows = [answer.row for answer in scoring.answers]
    decoded = np.array([row is not None for row in rows])
    if not decoded.any():
        return [], Check(Outcome.UNKNOWN)
    observations = load_observations(data_dir, exp_dir / "aligned")
    observations = observations.take(np.array([row for row in rows if row is not None]))
    table = list(background_rows(roster.take(decoded), observations, external_rivals.SIGNIFICANCE))
    block, differing = background_block(observations), {}
    for measure in dict.fromkeys(str(row["measure"]) for row in table if row["differs"] == "yes"):
        assert block is not None
        differing[measure] = np.full(len(rows), np.nan)
        differing[measure][decoded] = block.select([measure])[:, 0]
    described = {row["class"] for row in table if not np.isnan(np.asarray(row["median"]))}
    if not differing and len(described) < max(len(scoring.truth.classes), 2):
        return table, Check(Outcome.UNKNOWN)
    hits = metrics.hit_rate(scoring.truth, scoring.predicted)
    return table, external_rivals.check_conditions(roster, scoring.truth, hits, differing)


def _plots(answered: Scored) -> list[Plot]:
    results, outcomes = answered
    if len(outcomes.present) < 2:
        return []
    plots, left_out = (
        {plot.name: plot for plot in class_plots(results, outcomes)},
        _("Unsure cases are left out."),
    )
    return [
        replace(plots["roc"], caption=sentences(_("Each class against all the others."), left_out)),
        replace(plots["calibration"], caption=sentences(plots["calibration"].caption, left_out)),
    ]
