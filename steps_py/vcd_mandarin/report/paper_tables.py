"""Tables of the paper's protocol."""

import math

from vcd_mandarin.evaluation.names import TOP_OF_RANKING
from vcd_mandarin.findings import phonemes
from vcd_mandarin.findings.results import Record, Results
from vcd_mandarin.findings.wording import _, sentences, term
from vcd_mandarin.report.table import COUNT, PERCENT, PERCENT_SD, Column, Table
from vcd_mandarin.report.validation_tables import shuffle_cells, shuffle_columns

_TOP = 10
_CLASSIFIERS = ("nn", "svm")


def paper_tables(results: Results) -> list[Table]:
    if not results.accuracies:
        return []
    return [_baselines(results), _top_ten(results), _chance_of_top(results), _all_phonemes(results)]


def _accuracy(row: Record) -> tuple[float, float]:
    return row.number("accuracy_mean"), row.number("accuracy_sd")


def _spread(results: Results) -> str:
    protocol = results.conf("protocol")
    return _(
        "Accuracy, mean ± SD over the test folds of a repeated cross-validation ({repeats} × {folds} folds).",
        repeats=protocol["num-seeds"],
        folds=protocol["num-folds"],
    )


def _baselines(results: Results) -> Table:
    """The paper's Table 4."""
    groups = results.ranked_groups
    columns = [Column(_("Classifier")), *(Column(term("group_title", group), PERCENT_SD) for group in groups)]
    title = _("Accuracy from the whole recording’s average spectrum")
    table = Table("table4_whole_recording", title, columns, note=_spread(results))
    for classifier in _CLASSIFIERS:
        table.add(
            term("classifier", classifier),
            *(_accuracy(results.baseline(group, classifier)) for group in groups),
        )
    shares = (results.baseline(group).number("majority_accuracy") for group in groups)
    table.add(_("Share of the commonest class"), *((share, math.nan) for share in shares))
    return table


def _top_ten(results: Results) -> Table:
    """The paper's Table 5."""
    columns = [Column(_("Rank"), COUNT)]
    for name in map(str.upper, _CLASSIFIERS):
        columns += [
            Column(_("{classifier} phoneme", classifier=name)),
            Column(_("{classifier} accuracy", classifier=name), PERCENT_SD),
            Column(_("{classifier} patients", classifier=name), COUNT),
        ]
    tops = {
        group: [results.ranking(group, name)[:_TOP] for name in _CLASSIFIERS]
        for group in results.ranked_groups
    }
    shown = (row["phoneme"] for pair in tops.values() for top in pair for row in top)
    note = _(
        "NN: neural network. SVM: support vector machine. Each phoneme is scored on the patients who have "
        "it. The top of a ranking is the best of many scores, and no estimate for new patients."
    )
    note = sentences(_spread(results), note, phonemes.key_to_marks(results, shown))
    table = Table("table5_top_phonemes", _("The most accurate phonemes"), columns, note=note)
    for group, pair in tops.items():
        for rank, rows in enumerate(zip(*pair, strict=False), 1):
            cells = (
                (phonemes.label(results, row["phoneme"]), _accuracy(row), int(row["patients"]))
                for row in rows
            )
            table.add(rank, *(cell for three in cells for cell in three), section=term("group_title", group))
    return table


def _chance_of_top(results: Results) -> Table:
    columns = [Column(_("Group")), Column(_("Phonemes"), COUNT), Column(_("Top, by SVM"), PERCENT)]
    columns += [Column(_("Top, by the faster classifier"), PERCENT), *shuffle_columns()]
    note = _(
        "The best phoneme’s accuracy. Repeating the SVM’s search for every shuffle would take too long, so a "
        "faster classifier (ridge) takes its place. The p value compares that classifier’s top on the true "
        "classes with its top on shuffled ones."
    )
    table = Table(
        "top_rank_by_chance", _("What the top of the ranking reaches by chance"), columns, note=note
    )
    for row in results.table("chance", statistic=TOP_OF_RANKING):
        ranking = results.ranking(row["group"])
        top = ranking[0].number("accuracy_mean")
        table.add(term("group_title", row["group"]), len(ranking), top, *shuffle_cells(row))
    return table


def _all_phonemes(results: Results) -> Table:
    columns = [Column(_("Classifier")), Column(_("Rank"), COUNT), Column(_("Phoneme"))]
    columns += [Column(_("Accuracy"), PERCENT_SD), Column("UAR", PERCENT)]
    columns += [Column(_("Share of the commonest class"), PERCENT), Column(_("Patients"), COUNT)]
    columns += [Column(_("Patients: {name}", name=name), COUNT) for name in results.classes]
    shown = (row["phoneme"] for group in results.ranked_groups for row in results.ranking(group))
    note = sentences(_spread(results), phonemes.key_to_marks(results, shown))
    table = Table("all_phonemes", _("Accuracy of every ranked phoneme"), columns, note=note)
    for group in results.ranked_groups:
        for classifier in _CLASSIFIERS:
            for rank, row in enumerate(results.ranking(group, classifier), 1):
                names = term("classifier", classifier), rank, phonemes.label(results, row["phoneme"])
                scores = _accuracy(row), row.number("uar"), row.number("majority_accuracy")
                sizes = (
                    int(row["patients"]),
                    *(int(row.get(f"patients_{name}") or 0) for name in results.classes),
                )
                table.add(*names, *scores, *sizes, section=term("group_title", group))
    return table
