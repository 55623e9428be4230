"""Tables of what holds on new patients."""

import math
from collections.abc import Iterator

import numpy as np

from vcd_mandarin.arrays import Bools
from vcd_mandarin.evaluation import metrics
from vcd_mandarin.findings import wording
from vcd_mandarin.findings.credit import voice_free_rows
from vcd_mandarin.findings.results import Record, Results, where
from vcd_mandarin.findings.wording import percent
from vcd_mandarin.methods.registry import Kind, method_named
from vcd_mandarin.report import labels
from vcd_mandarin.report.labels import GROUPS, method_title
from vcd_mandarin.report.outcomes import Outcomes
from vcd_mandarin.report.table import COUNT, P_VALUE, PERCENT, PERCENT_CI, POINTS_CI, SCORE, Column, Table

_AGE_BANDS = {"Under 40": (0, 40), "40 to 59": (40, 60), "60 and over": (60, math.inf)}


def validation_tables(results: Results, outcomes: Outcomes) -> list[Table]:
    return [
        _comparison(results),
        _rivals(results),
        _shuffles(results),
        _by_class(results, outcomes),
        _confusion(outcomes),
        _by_sex_and_age(results, outcomes),
        _phoneme_evidence(results),
        _position_evidence(results),
    ]


def methods_in_order(results: Results, group: str) -> list[Record]:
    """Those that use the voice first, and each kind in the reverse of validated.tsv's order."""
    rows = where(results.validated, group=group)[::-1]
    return sorted(rows, key=lambda row: list(Kind).index(method_named(row["method"]).kind))


def _comparison_note(results: Results) -> str:
    note = (
        "95% intervals in brackets; gains in points of UAR, on the same patients. The primary result was "
        "fixed in the settings. Every other row is exploratory. Matched UAR gives the classes equal weight "
        "within each sex and decade of age"
    )
    effective = results.primary.number("matched_patients")
    note += (
        "."
        if math.isnan(effective)
        else f", which leaves the primary result an effective {effective:.0f} patients."
    )
    best = where(results.validated, group=results.group, method="best_phoneme")[0]
    if best["uar_with_phoneme"]:
        note += (
            " The best phoneme is chosen within each training fold. Among "
            f"{labels.group_in_prose(results.group)}, {percent(best.number('share_with_phoneme'))} had it; "
            f"on them it scores {percent(best.number('uar_with_phoneme'))}, and mean MFCC "
            f"{percent(best.number('mean_mfcc_uar_with_phoneme'))}. The rest get the mean MFCC’s answer."
        )
    if unranked := [group for group in results.validated_groups if not results.ranking(group)]:
        groups = wording.joined(map(labels.group_in_prose, unranked))
        note += f" No phoneme was ranked among {groups}, so there the best phoneme’s row repeats mean MFCC’s."
    return note


def _comparison(results: Results) -> Table:
    columns = [Column("Method"), Column("UAR", PERCENT_CI), Column("Accuracy", PERCENT), Column("AUC", SCORE)]
    columns += [Column("Matched UAR", PERCENT_CI), Column("Gain over mean MFCC", POINTS_CI)]
    note = _comparison_note(results)
    table = Table("validated", "Every method, on patients that it was not trained on", columns, note=note)
    for group in results.validated_groups:
        for row in methods_in_order(results, group):
            is_primary = row["role"] == "primary"
            table.add(
                method_title(row["method"]) + ": primary" * is_primary,
                *(
                    row.interval("uar"),
                    row.number("accuracy"),
                    row.number("auc"),
                    row.interval("matched_uar"),
                ),
                None if row["method"] == "mean_mfcc" else row.interval("gain"),
                section=f"{GROUPS[group]} (n = {row['patients']}; chance {percent(row.number('chance'))})",
                stressed=is_primary,
            )
    return table


def _rivals(results: Results) -> Table:
    columns = [Column("Knowing only"), Column("UAR", PERCENT_CI), Column("The voice’s lead", POINTS_CI)]
    note = (
        f"{GROUPS[results.group]}. The lead is that of “{method_title(results.voice['method'])}”, in points "
        "of UAR. The voice is ahead if the lead’s 95% interval lies above 0. Length and the phonemes "
        "detected ignore how the voice sounds, though a disorder can change them too."
    )
    table = Table("voice_free", "Rival explanations", [*columns, Column("Voice ahead?")], note=note)
    for row in voice_free_rows(results):
        ahead = "yes" if row.number("voice_lead_low") > 0 else "no"
        table.add(method_title(row["method"]), row.interval("uar"), row.interval("voice_lead"), ahead)
    return table


def _shuffles(results: Results) -> Table:
    titles = "True diagnoses", "Shuffled: mean", "Shuffled: 95th percentile"
    columns = [Column("Method"), *(Column(title, PERCENT) for title in titles), Column("p", P_VALUE)]
    conf = results.conf("validate")
    note = (
        f"UAR, with {conf['num-permutations']} shuffles within sex and decade of age, where known. Shuffles "
        "that score above chance show how much sex and age give away. The test draws folds of its own, "
        "without looking at diagnoses, so its UAR for the true ones can differ from the estimate. For the "
        "best phoneme, a ridge classifier stands in for the SVM, and p is the stand-in’s."
    )
    table = Table("permutation_tests", "Tests against shuffled diagnoses", columns, note=note)
    for group in results.validated_groups:
        for method in methods_in_order(results, group):
            if row := results.shuffled(group, method["method"]):
                values = map(row.number, ("observed", "shuffled_mean", "shuffled_95", "p_value"))
                title = method_title(method["method"])
                table.add(title, *values, section=GROUPS[group], stressed=method["role"] == "primary")
    return table


def _by_class(results: Results, outcomes: Outcomes) -> Table:
    columns = [
        Column("Class"),
        Column("Patients", COUNT),
        Column("Sensitivity", PERCENT),
        Column("Specificity", PERCENT),
    ]
    note, sizes = "Each class against all the others.", results.class_sizes(results.group)
    if sizes.total() > int(results.primary["patients"]):
        note += " A patient whose diagnosis changed counts in each class."
    table = Table("by_class", "The primary method by class", [*columns, Column("AUC", SCORE)], note=note)
    for label, name in enumerate(outcomes.classes):
        rates = (results.primary.number(f"{rate}_{name}") for rate in ("sensitivity", "specificity"))
        table.add(name, sizes[name], *rates, outcomes.roc(label)[2])
    return table


def _confusion(outcomes: Outcomes) -> Table:
    columns = [Column("True class"), *(Column(f"Predicted: {name}", PERCENT) for name in outcomes.classes)]
    table = Table(
        "confusion", "The primary method’s confusion matrix", columns, note="Each row sums to 100%."
    )
    for name, shares in zip(outcomes.classes, outcomes.confusion(), strict=True):
        table.add(name, *shares.tolist())
    return table


def _subgroups(results: Results, outcomes: Outcomes) -> Iterator[tuple[str, str, Bools]]:
    sex = np.array([row["sex"] for row in outcomes.recordings])
    age = np.array([row.number("age") for row in outcomes.recordings])
    if "sex" in results.demographics(results.group):
        for code, title in {"m": "Men", "f": "Women", "": "Unknown"}.items():
            yield "Sex", title, sex == code
    if "age" in results.demographics(results.group):
        for title, (low, high) in _AGE_BANDS.items():
            yield "Age", title, (low <= age) & (age < high)
        yield "Age", "Unknown", np.isnan(age)


def _by_sex_and_age(results: Results, outcomes: Outcomes) -> Table:
    columns = [Column("Patients"), *(Column(name, COUNT) for name in outcomes.classes)]
    columns += [Column("UAR", PERCENT_CI), Column("Chance", PERCENT)]
    note = (
        "The number of patients in each class, and the primary method’s UAR among them, with its 95% "
        "interval. These are the primary predictions, split up; nothing is refitted. UAR covers the "
        "classes present, and has no interval if one of them has a single patient."
    )
    table = Table(
        "by_sex_and_age", "The primary method by sex and age", columns, note=note, section_title="By"
    )
    truth = outcomes.truth
    for section, title, inside in _subgroups(results, outcomes):
        if inside.any():
            # A patient's recordings in the subgroup share one unit of weight, wherever their others fall.
            among = metrics.make_truth(truth.labels[inside], truth.patients[inside].astype(str))
            score = metrics.uar(among, outcomes.hits[inside])
            sizes = [
                len(set(among.patients[among.labels == label])) for label in range(len(outcomes.classes))
            ]
            chance = 1 / len(among.classes) if len(among.classes) > 1 else math.nan
            table.add(title, *sizes, (score.value, score.low, score.high), chance, section=section)
    return table


def _phoneme_evidence(results: Results) -> Table:
    columns = [
        Column("Phoneme"),
        Column("Patients", COUNT),
        Column("UAR", PERCENT),
        Column("Whole recording", PERCENT),
    ]
    columns += [Column("Gain", POINTS_CI), Column("Adjusted p", P_VALUE), Column("Named")]
    columns += [Column("Chosen as best", PERCENT), Column("Used as expert", PERCENT)]
    note = (
        f"{GROUPS[results.group]}. UAR of a class-balanced linear classifier on the phoneme’s mean MFCCs, "
        "and of the whole recording’s on the same patients. The p value is the larger of two one-sided "
        "ones, against that and against chance, times the number of phonemes; "
        "the interval is not adjusted. A phoneme is named if that p is at most "
        f"{results.conf('validate')['significance']} and the voice profile also beats the shuffles. The "
        "last two columns are shares of the training folds. "
        + labels.key_to_marks(results, (row["phoneme"] for row in results.evidence))
    )
    table = Table("phoneme_evidence", "Phonemes against the whole recording", columns, note=note.strip())
    for row in results.evidence:
        table.add(
            *(labels.marked_phone(results, row["phoneme"]), int(row["patients"]), row.number("uar")),
            *(row.number("whole_uar"), row.interval("gain"), row.number("p_adjusted"), row["named"]),
            *(row.number("chosen_as_best"), row.number("chosen_as_expert")),
            stressed=row["named"] == "yes",
        )
    return table


def _position_evidence(results: Results) -> Table:
    script = results.script
    columns = [Column("Position", COUNT), *[Column("Syllable"), Column("Units")] * bool(script)]
    title = (
        "UAR from each syllable of the script alone"
        if script
        else "UAR from each stretch of the speech alone"
    )
    table = Table(
        "position_evidence", title, [*columns, Column("Patients", COUNT), Column("UAR", PERCENT_CI)]
    )
    for row in results.table("position_evidence", group=results.group):
        position = int(row["position"])
        syllable = script.syllables[position] if script else None
        words = (syllable.text, " ".join(syllable.readings[0])) if syllable else ()
        table.add(position + 1, *words, int(row["patients"]), row.interval("uar"))
    return table
