"""Tables of the paper's protocol."""

from vcd_mandarin.evaluation.names import TOP_OF_RANKING
from vcd_mandarin.findings.results import Record, Results
from vcd_mandarin.report import labels
from vcd_mandarin.report.labels import CLASSIFIERS, GROUPS, marked_phone
from vcd_mandarin.report.table import COUNT, P_VALUE, PERCENT, PERCENT_SD, Column, Table

_TOP = 10


def paper_tables(results: Results) -> list[Table]:
    return [_baselines(results), _top_ten(results), _chance_of_top(results), _all_phonemes(results)]


def _accuracy(row: Record) -> tuple[float, float]:
    return row.number("accuracy_mean"), row.number("accuracy_sd")


def _spread(results: Results) -> str:
    protocol = results.conf("protocol")
    return (
        f"Accuracy, mean ± SD over {protocol['num-folds']} folds × "
        f"{labels.count(protocol['num-seeds'], 'seed')}."
    )


def _baselines(results: Results) -> Table:
    """The paper's Table 4."""
    groups = results.ranked_groups
    columns = [Column("Model"), *(Column(GROUPS[group], PERCENT_SD) for group in groups)]
    table = Table(
        "table4_whole_recording",
        "Accuracy from the whole recording’s mean MFCCs",
        columns,
        note=_spread(results),
    )
    for classifier, title in CLASSIFIERS.items():
        table.add(title, *(_accuracy(results.baseline(group, classifier)) for group in groups))
    shares = (results.baseline(group).number("majority_accuracy") for group in groups)
    table.add("Share of the commonest class", *((share, float("nan")) for share in shares))
    return table


def _top_ten(results: Results) -> Table:
    """The paper's Table 5."""
    columns = [Column("Rank", COUNT)]
    for title in ("NN", "SVM"):
        columns += [
            Column(f"{title} phoneme"),
            Column(f"{title} accuracy", PERCENT_SD),
            Column(f"{title} patients", COUNT),
        ]
    tops = {
        group: [results.ranking(group, name)[:_TOP] for name in CLASSIFIERS]
        for group in results.ranked_groups
    }
    shown = (row["phoneme"] for pair in tops.values() for top in pair for row in top)
    note = (
        f"{_spread(results)} NN: neural network. Each phoneme is scored on the patients who have it. The "
        "top of a ranking is the best of many scores, and no estimate for new patients. "
        f"{labels.key_to_marks(results, shown)}"
    )
    table = Table("table5_top_phonemes", "The most accurate phonemes", columns, note=note.strip())
    for group, pair in tops.items():
        for rank, rows in enumerate(zip(*pair, strict=False), 1):
            cells = (
                (marked_phone(results, row["phoneme"]), _accuracy(row), int(row["patients"])) for row in rows
            )
            table.add(rank, *(cell for three in cells for cell in three), section=GROUPS[group])
    return table


def _chance_of_top(results: Results) -> Table:
    titles = "SVM’s top", "Stand-in’s top", "Shuffled: mean", "Shuffled: 95th percentile"
    columns = [
        Column("Group"),
        Column("Phonemes", COUNT),
        *(Column(title, PERCENT) for title in titles),
        Column("p", P_VALUE),
    ]
    note = (
        "The best phoneme’s accuracy. Repeating the SVM’s grid search for every shuffle would take too "
        "long, so a ridge classifier stands in for it. The p value compares the stand-in’s top on the true "
        "diagnoses with its top on shuffled ones."
    )
    table = Table("top_rank_by_chance", "What the top of the ranking reaches by chance", columns, note=note)
    for row in results.table("chance", statistic=TOP_OF_RANKING):
        ranking = results.ranking(row["group"])
        values = map(row.number, ("observed", "shuffled_mean", "shuffled_95", "p_value"))
        table.add(GROUPS[row["group"]], len(ranking), ranking[0].number("accuracy_mean"), *values)
    return table


def _all_phonemes(results: Results) -> Table:
    columns = [Column("Model"), Column("Rank", COUNT), Column("Phoneme"), Column("Accuracy", PERCENT_SD)]
    columns += [
        Column("UAR", PERCENT),
        Column("Share of the commonest class", PERCENT),
        Column("Patients", COUNT),
    ]
    columns += [Column(f"Patients: {name}", COUNT) for name in results.classes]
    shown = (row["phoneme"] for group in results.ranked_groups for row in results.ranking(group))
    note = f"{_spread(results)} {labels.key_to_marks(results, shown)}"
    table = Table("all_phonemes", "Accuracy of every ranked phoneme", columns, note=note.strip())
    for group in results.ranked_groups:
        for classifier, title in CLASSIFIERS.items():
            for rank, row in enumerate(results.ranking(group, classifier), 1):
                scores = _accuracy(row), row.number("uar"), row.number("majority_accuracy")
                sizes = int(row["patients"]), *(int(row[f"patients_{name}"]) for name in results.classes)
                table.add(
                    title, rank, marked_phone(results, row["phoneme"]), *scores, *sizes, section=GROUPS[group]
                )
    return table
