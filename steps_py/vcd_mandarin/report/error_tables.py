"""Tables of where the primary method errs."""

import math
from collections.abc import Iterator

import numpy as np

from vcd_mandarin.arrays import Bools
from vcd_mandarin.evaluation import metrics
from vcd_mandarin.findings.finding import Finding, note
from vcd_mandarin.findings.results import Results
from vcd_mandarin.findings.wording import N_, _, sentences
from vcd_mandarin.report.cohort_tables import in_several_classes
from vcd_mandarin.report.outcomes import Outcomes
from vcd_mandarin.report.table import COUNT, MEAN_COUNT, PERCENT, PERCENT_CI, SCORE, Column, Table

_AGE_BANDS = {N_("Under 40"): (0, 40), N_("40 to 59"): (40, 60), N_("60 and over"): (60, math.inf)}


def error_tables(results: Results, outcomes: Outcomes) -> list[Table]:
    return [
        by_class_table(results, outcomes),
        _confusion(outcomes),
        counts_table(outcomes),
        by_sex_and_age_table(results, outcomes),
    ]


def most_confused(outcomes: Outcomes) -> Finding:
    shares = outcomes.confusion()
    both_ways = np.triu(shares + shares.T, 1)
    if not both_ways.any():
        return note("none_confused")
    first, second = np.unravel_index(both_ways.argmax(), both_ways.shape)
    if first not in outcomes.present:
        first, second = second, first
    return note(
        "most_confused" if second in outcomes.present else "most_confused_one_way",
        first=outcomes.classes[first],
        second=outcomes.classes[second],
        first_as_second=shares[first, second],
        second_as_first=shares[second, first],
    )


def by_class_table(results: Results, outcomes: Outcomes) -> Table:
    columns = [Column(_("Class")), Column(_("Patients"), COUNT), Column(_("Sensitivity"), PERCENT_CI)]
    columns += [Column(_("Specificity"), PERCENT_CI), Column("AUC", SCORE)]
    explained = _(
        "Each class against all the others, with 95% intervals. The AUC over all classes is {auc[0]:.2f} "
        "(95% CI {auc[1]:.2f} to {auc[2]:.2f}).",
        auc=results.primary.interval("auc"),
    )
    explained = sentences(explained, in_several_classes(results, results.group))
    table = Table("by_class", _("The primary method by class"), columns, note=explained)
    for label, name in outcomes.present.items():
        rates = (results.primary.interval(f"{rate}_{name}") for rate in ("sensitivity", "specificity"))
        area = outcomes.roc(label)[2] if len(outcomes.present) > 1 else math.nan
        table.add(name, outcomes.sizes[label], *rates, area)
    return table


def _confusion(outcomes: Outcomes) -> Table:
    columns = [Column(_("True class"))]
    columns += [Column(_("Predicted: {name}", name=name), PERCENT) for name in outcomes.classes]
    table = Table(
        "confusion", _("The primary method’s confusion matrix"), columns, note=_("Each row sums to 100%.")
    )
    for name, shares in zip(outcomes.classes, outcomes.confusion(), strict=True):
        table.add(name, *shares.tolist())
    return table


def counts_table(outcomes: Outcomes) -> Table:
    columns = [Column(_("True class")), Column(_("Patients"), COUNT)]
    columns += [Column(_("Predicted: {name}", name=name), MEAN_COUNT) for name in outcomes.classes]
    explained = _(
        "Counts are averaged over the repeats of the cross-validation and over a patient’s visits, so they "
        "need not be whole."
    )
    table = Table("confusion_counts", _("Patients by true and predicted class"), columns, note=explained)
    for label, name in outcomes.present.items():
        size = outcomes.sizes[label]
        table.add(name, size, *(size * outcomes.confusion()[label]).tolist())
    return table


def _subgroups(results: Results, outcomes: Outcomes) -> Iterator[tuple[str, str, Bools]]:
    sex = np.array([row["sex"] for row in outcomes.cases])
    age = np.array([row.number("age") for row in outcomes.cases])
    if "sex" in results.demographics(results.group):
        for code, title in {"m": _("Men"), "f": _("Women"), "": _("Unknown")}.items():
            yield _("Sex"), title, sex == code
    if "age" in results.demographics(results.group):
        for title, (low, high) in _AGE_BANDS.items():
            yield _("Age"), _(title), (low <= age) & (age < high)
        yield _("Age"), _("Unknown"), np.isnan(age)


def by_sex_and_age_table(results: Results, outcomes: Outcomes) -> Table:
    columns = [Column(_("Patients")), *(Column(name, COUNT) for name in outcomes.present.values())]
    columns += [Column("UAR", PERCENT_CI), Column(_("Chance"), PERCENT)]
    explained = _(
        "The number of patients in each class, and the primary method’s UAR among them, with its 95% "
        "interval. These are the primary predictions, split up; nothing is refitted. UAR covers the "
        "classes present, and has no interval if one of them has a single patient."
    )
    title = _("The primary method by sex and age")
    table, truth = (
        Table("by_sex_and_age", title, columns, note=explained, section_title=_("By")),
        outcomes.truth,
    )
    for section, title, inside in _subgroups(results, outcomes):
        if inside.any():
            # A patient's visits in the subgroup share one unit of weight, wherever their others fall.
            among = metrics.make_truth(
                truth.labels[inside], truth.patients[inside].astype(str), truth.widening
            )
            score = metrics.uar(among, outcomes.hits[inside])
            sizes = [len(set(among.patients[among.labels == label])) for label in outcomes.present]
            chance = 1 / len(among.classes) if len(among.classes) > 1 else math.nan
            table.add(title, *sizes, (score.value, score.low, score.high), chance, section=section)
    return table
