"""The tables. Only counts, scores and the model's own class names leave this module."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from vcd_mandarin.findings.finding import Finding
from vcd_mandarin.findings.results import Record, Results
from vcd_mandarin.findings.wording import _, sentences, term, translated
from vcd_mandarin.model.answers import Answer
from vcd_mandarin.model.description import Description
from vcd_mandarin.model.external import ScoredCohort, Scoring, label_of
from vcd_mandarin.report import error_tables, planning
from vcd_mandarin.report.cohort_tables import cohort_table, in_several_classes
from vcd_mandarin.report.outcomes import Outcomes
from vcd_mandarin.report.table import COUNT, MEAN_COUNT, PERCENT, PERCENT_CI, SCORE_CI, Column, Table
from vcd_mandarin.report.validation_tables import background_table

Scored = tuple[Results, Outcomes]


def external_tables(
    about: Description, cohort: ScoredCohort, strict: Scored, lenient: Scored | None
) -> list[Table]:
    """`strict` counts `unsure` as wrong, and `lenient` leaves it out."""
    assert cohort.strict
    results, outcomes = strict
    scorings = {_("Unsure counted as wrong"): strict}
    if lenient:
        scorings[_("Unsure left out")] = lenient
    tables = [
        _scores(about, scorings),
        _by_class(about, scorings),
        _unsure(cohort.strict, outcomes),
        _confusion(outcomes),
        _predictive_values(results),
        _exclusions(cohort, cohort.strict.answers),
        cohort_table(results),
        _by_sex_and_age(results, outcomes),
        background_table(results),
    ]
    return [table for table in tables if table.lines]


def _scores(about: Description, scorings: Mapping[str, Scored]) -> Table:
    columns = [
        Column(""),
        Column(_("Patients"), COUNT),
        Column("UAR", PERCENT_CI),
        Column(_("Chance"), PERCENT),
    ]
    columns += [Column(_("Matched UAR"), PERCENT_CI), Column(_("Accuracy"), PERCENT), Column("AUC", SCORE_CI)]
    explained = _(
        "95% intervals in brackets. UAR is the share of each class that is recognised, averaged over the "
        "classes present. Matched UAR gives the classes equal weight within each sex and decade of age. "
        "AUC is the area under the ROC curve; an unsure case that is counted has equal probabilities. The "
        "model’s own study answered every case."
    )
    table = Table("scores", _("The model’s scores"), columns, note=explained)
    rows = {
        title: (results.primary, len(results.classes)) for title, (results, _outcomes) in scorings.items()
    }
    rows[_("In its own study")] = Record(about.validated), len(about.classes)
    for title, (row, classes) in rows.items():
        chance = 1 / classes if classes > 1 else math.nan
        scores = row.interval("uar"), chance, row.interval("matched_uar"), row.number("accuracy")
        table.add(title, row.number("patients"), *scores, row.interval("auc"), stressed=not table.lines)
    return table


def _by_class(about: Description, scorings: Mapping[str, Scored]) -> Table:
    tables = {title: error_tables.by_class_table(*scored) for title, scored in scorings.items()}
    results, _outcomes = next(iter(scorings.values()))
    table = replace(
        next(iter(tables.values())),
        title=_("The model by class"),
        lines=[replace(line, section=title) for title, part in tables.items() for line in part.lines],
        note=sentences(
            _("Each class against all the others, with 95% intervals."), in_several_classes(results)
        ),
    )
    own = Record(about.validated)
    for name, patients in zip(about.classes, about.patients, strict=True):
        rates = (own.interval(f"{rate}_{name}") for rate in ("sensitivity", "specificity"))
        table.add(name, patients, *rates, math.nan, section=_("In its own study"))
    return table


def _unsure(scoring: Scoring, outcomes: Outcomes) -> Table:
    columns = [
        Column(_("Reason")),
        *(Column(name, COUNT) for name in (_("All classes"), *outcomes.present.values())),
    ]
    explained = _(
        "Counts of cases; a case is one visit of one patient. Compare the classes, since a model that "
        "refuses the worst voices flatters itself once they are left out."
    )
    table = Table("unsure", _("Why the model was unsure"), columns, note=explained)
    reasons = [_reason_title(answer.reason) if answer.reason else "" for answer in scoring.answers]
    counts = Counter(zip(reasons, scoring.truth.labels.tolist(), strict=True))

    def add(title: str, among: Sequence[str], stressed: bool = False) -> None:
        by_class = [sum(counts[reason, label] for reason in set(among)) for label in outcomes.present]
        table.add(title, sum(by_class), *by_class, stressed=stressed)

    for reason, _count in Counter(filter(None, reasons)).most_common():
        add(reason, [reason])
    add(_("Unsure"), list(filter(None, reasons)), stressed=True)
    add(_("All cases"), reasons)
    return table


def _reason_title(reason: Finding) -> str:
    """A reason's own words may quote the file."""
    if reason.code == "bad_file":
        return _("Unusable file: {reason}", reason=translated(reason.values["reason"]))
    return term("unsure", reason.code)


def _confusion(outcomes: Outcomes) -> Table:
    table = error_tables.counts_table(outcomes)
    are_whole = outcomes.truth.weights.min() == 1
    columns = [*table.columns, Column(_("Unsure"), MEAN_COUNT)]
    return replace(
        table,
        columns=[
            replace(column, kind=COUNT) if are_whole and not column.is_text else column for column in columns
        ],
        lines=[
            replace(line, values=[name, size, *counts, abs(size - sum(counts))])
            for line in table.lines
            for name, size, *counts in [line.values]
        ],
        note=""
        if are_whole
        else _("Counts are averaged over a patient’s visits, so they need not be whole."),
    )


def _predictive_values(results: Results) -> Table:
    table = planning.predictive_values(results)
    explained = _(
        "In the assumed rows, all classes have the prevalences given with --prevalences, or else equal ones; "
        "these rows need patients in every class. An unsure answer is neither positive nor negative."
    )
    return replace(table, note=sentences(table.note, explained))


def _exclusions(cohort: ScoredCohort, scored: list[Answer]) -> Table:
    """A class that the model lacks may be private, so it has no column."""
    given = [*scored, *(answer for lost in cohort.left_out.values() for answer in lost)]
    labels = {answer.file: label_of(answer, cohort.classes) for answer in given}
    names: dict[int | None, str] = dict(enumerate(cohort.classes))
    if None in labels.values():
        names[None] = _("Another class, or none")
    columns = [
        Column(_("Step")),
        *(Column(title, COUNT) for title in (_("Recordings"), _("Patients"), *names.values())),
    ]
    explained = _(
        "The classes’ columns count recordings. A patient is lost at the step that takes their last one."
    )
    table = Table("exclusions", _("From the list of recordings to the analysis"), columns, note=explained)

    def add(title: str, answers: list[Answer], patients: int, stressed: bool = False) -> None:
        files = Counter(labels[answer.file] for answer in answers for _file in answer.files)
        table.add(title, files.total(), patients, *(files[label] for label in names), stressed=stressed)

    left = Counter(answer.speaker for answer in given)
    add(_("Listed"), given, len(left))
    for why, lost in cohort.left_out.items():
        if lost:
            before, left = len(left), left - Counter(answer.speaker for answer in lost)
            add(_("Left out: {why:left_out}", why=why.value), lost, before - len(left))
    add(_("Analysed"), scored, len(left), stressed=True)
    return table


def _by_sex_and_age(results: Results, outcomes: Outcomes) -> Table:
    explained = _(
        "The number of patients in each class, and the UAR among them with unsure counted as wrong, with its "
        "95% interval. UAR covers the classes present, and has no interval if one of them has a single "
        "patient."
    )
    table = error_tables.by_sex_and_age_table(results, outcomes)
    return replace(table, title=_("The model by sex and age"), note=explained)
