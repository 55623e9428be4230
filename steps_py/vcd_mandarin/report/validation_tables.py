"""Tables of what holds on new patients, and of what else could explain it."""

from vcd_mandarin.evaluation.names import Outcome
from vcd_mandarin.findings import credit, phonemes
from vcd_mandarin.findings.results import Record, Results, where
from vcd_mandarin.findings.wording import _, method_title, pronunciation, sentences, term
from vcd_mandarin.methods.registry import BEST_PHONEME, MEAN_MFCC, Kind, method_named
from vcd_mandarin.report.table import (
    COUNT,
    P_VALUE,
    PERCENT,
    PERCENT_CI,
    POINTS,
    POINTS_CI,
    QUARTILES,
    SCORE_CI,
    Column,
    Table,
)
from vcd_mandarin.script.pinyin import pinyin_of


def validation_tables(results: Results) -> list[Table]:
    makers = _comparison, _pairs, _rivals, background_table, _shuffles, _phoneme_evidence, _position_evidence
    return [make(results) for make in makers]


def methods_in_order(results: Results, group: str) -> list[Record]:
    """Those that use the voice first, and each kind in the reverse of validated.tsv's order."""
    rows = where(results.validated, group=group)[::-1]
    return sorted(rows, key=lambda row: list(Kind).index(method_named(row["method"]).kind))


def _comparison_note(results: Results) -> str:
    notes = [
        _(
            "95% intervals in brackets. The primary result was fixed in the settings, and every other row is "
            "exploratory. AUC is the area under the ROC curve. Matched UAR gives the classes equal weight "
            "within each sex and decade of age."
        )
    ]
    if results.primary["matched_patients"]:
        effective = results.primary.number("matched_patients")
        notes.append(
            _("That leaves the primary result an effective {patients:.0f} patients.", patients=effective)
        )
    for best in where(results.validated, group=results.group, method=BEST_PHONEME):
        notes.append(
            _("Gains are in points of UAR over the whole recording’s average spectrum, on the same patients.")
        )
        if best["uar_with_phoneme"]:
            explained = _(
                "The best phoneme is chosen within each training fold. Among {group:group}, {share:percent} "
                "had it; on them it scores {own:percent}, and the whole recording {whole:percent}. The rest "
                "get the whole recording’s answer.",
                group=results.group,
                share=best.number("share_with_phoneme"),
                own=best.number("uar_with_phoneme"),
                whole=best.number("mean_mfcc_uar_with_phoneme"),
            )
            notes.append(explained)
        if unranked := [group for group in results.validated_groups if not results.ranking(group)]:
            explained = _(
                "No phoneme was ranked among {groups:and group}, so there the best phoneme’s row repeats the "
                "whole recording’s.",
                groups=unranked,
            )
            notes.append(explained)
    return sentences(*notes)


def _comparison(results: Results) -> Table:
    columns = [Column(_("Method")), Column("UAR", PERCENT_CI), Column(_("Accuracy"), PERCENT)]
    columns += [Column("AUC", SCORE_CI), Column(_("Matched UAR"), PERCENT_CI)]
    if results.readings:
        columns.append(Column(_("Gain over the whole recording"), POINTS_CI))
    title = _("Every method, on patients that it was not trained on")
    table = Table("validated", title, columns, note=_comparison_note(results))
    for group in results.validated_groups:
        rows = methods_in_order(results, group)
        size = max(int(row["patients"]) for row in rows)
        section = _(
            "{group:group_title} (n = {size}; chance {chance:percent})",
            group=group,
            size=size,
            chance=rows[0].number("chance"),
        )
        for row in rows:
            is_primary = row["role"] == "primary"
            name = (
                _("{method:method}: primary", method=row["method"])
                if is_primary
                else method_title(row["method"])
            )
            cells = [
                row.interval("uar"),
                row.number("accuracy"),
                row.interval("auc"),
                row.interval("matched_uar"),
            ]
            if results.readings and row["method"] != MEAN_MFCC:
                cells.append(row.interval("gain"))
            table.add(name, *cells, section=section, stressed=is_primary)
    return table


def _pairs(results: Results) -> Table:
    columns = [Column(_("Method")), Column(_("Compared with")), Column(_("Patients"), COUNT)]
    note = _("In points of UAR, on the same patients and folds, with the 95% interval.")
    columns.append(Column(_("Difference"), POINTS_CI))
    table = Table("comparisons", _("One method against another"), columns, note=note)
    for group in results.validated_groups:
        for row in results.table("comparisons", group=group):
            names = method_title(row["method"]), method_title(row["against"])
            table.add(
                *names, int(row["patients"]), row.interval("difference"), section=term("group_title", group)
            )
    return table


def _rivals(results: Results) -> Table:
    columns = [Column(_("Knowing only")), Column("UAR", PERCENT_CI), Column(_("The voice’s lead"), POINTS_CI)]
    columns += [
        Column(_("The voice, with it held equal"), PERCENT_CI),
        Column(_("Effective patients"), COUNT),
    ]
    columns += [Column(_("Patients with a blank"), COUNT), Column(_("Outcome"))]
    note = _(
        "{group:group_title}, with 95% intervals. The voice is “{method:method}”, and its lead is in points "
        "of UAR. Holding something equal means weighting the patients so that the classes are alike in it, "
        "and also in sex and age if those tell the classes apart. That leaves fewer effective patients, and "
        "none with a blank cell.",
        group=results.group,
        method=results.voice["method"],
    )
    table = Table("other_explanations", _("What else tells the classes apart"), columns, note=note)
    for row in credit.rivals(results):
        scores = [row.interval(column) for column in ("uar", "voice_lead", "matched_uar")]
        cells = [*scores, row.number("matched_patients"), row.number("blank_patients")]
        table.add(
            method_title(row["rival"]),
            *([None] * len(cells) if row["outcome"] == Outcome.UNKNOWN else cells),
            term("outcome", row["outcome"]),
            stressed=row["outcome"] in (Outcome.NOT_SHOWN, Outcome.UNTESTABLE),
        )
    return table


def background_table(results: Results) -> Table:
    rows, classes = (
        results.table("background", group=results.group),
        sorted(results.class_sizes(results.group)),
    )
    columns = [
        Column(_("Measure")),
        *(Column(name, QUARTILES) for name in classes),
        Column(_("Differs by class")),
    ]
    note = _(
        "Median, with the quartiles in brackets. These are measured where and when the voice is weakest, so "
        "breath or a very weak voice can change them too. A dash means that the recordings did not allow it."
    )
    table = Table("background", _("The background by class"), columns, note=note)
    for measure in dict.fromkeys(row["measure"] for row in rows):
        own = {row["class"]: row for row in where(rows, measure=measure)}
        cells = [tuple(map(own.get(name, Record()).number, ("median", "low", "high"))) for name in classes]
        differs = bool(where(own.values(), differs="yes"))
        answer = (
            _("yes")
            if differs
            else _("not shown")
            if any(row["median"] for row in own.values())
            else _("not measurable")
        )
        table.add(term("background_title", measure), *cells, answer, stressed=differs)
    return table


def shuffle_columns() -> list[Column]:
    shuffled = _("Shuffled: mean"), _("Shuffled: 95th percentile")
    return [*(Column(title, PERCENT) for title in shuffled), Column("p", P_VALUE)]


def shuffle_cells(row: Record) -> list[float]:
    return [row.number(column) for column in ("observed", "shuffled_mean", "shuffled_95", "p_value")]


def _shuffles(results: Results) -> Table:
    columns = [Column(_("Method")), Column(_("True classes"), PERCENT), *shuffle_columns()]
    note = _(
        "UAR, with {shuffles} shuffles that keep sex and decade of age, where known. Shuffles that score "
        "above chance show how much sex and age give away. The test draws folds of its own, without looking "
        "at the classes, so its UAR for the true ones can differ from the estimate. The p value tests this "
        "UAR.",
        shuffles=results.conf("validate")["num-permutations"],
    )
    if results.readings:
        note = sentences(note, _("For the best phoneme, a faster classifier (ridge) takes the SVM’s place."))
    table = Table("permutation_tests", _("Tests against shuffled classes"), columns, note=note)
    for group in results.validated_groups:
        for method in methods_in_order(results, group):
            if row := results.shuffled(group, method["method"]):
                title, is_primary = method_title(method["method"]), method["role"] == "primary"
                table.add(title, *shuffle_cells(row), section=term("group_title", group), stressed=is_primary)
    return table


def _phoneme_evidence(results: Results) -> Table:
    columns = [Column(_("Phoneme")), Column(_("Patients"), COUNT), Column("UAR", PERCENT)]
    columns += [Column(_("Whole recording"), PERCENT), Column(_("Gain"), POINTS_CI)]
    columns += [Column(_("Detectable gain"), POINTS), Column(_("Adjusted p"), P_VALUE), Column(_("Named"))]
    columns += [Column(_("Chosen as best"), PERCENT), Column(_("Added to the profile"), PERCENT)]
    note = _(
        "{group:group_title}. UAR of a linear classifier on the phoneme’s average spectrum, and on the whole "
        "recording’s in the same patients. The detectable gain is the one that this cohort would name four "
        "times in five. The p value is the larger of two one-sided ones, against the whole recording and "
        "against chance, times the number of phonemes; the interval is not adjusted. A phoneme is named if "
        "that p is at most {significance} and the voice is credited. The last two columns are "
        "shares of the training folds.",
        group=results.group,
        significance=results.conf("validate")["significance"],
    )
    note = sentences(note, phonemes.key_to_marks(results, (row["phoneme"] for row in results.evidence)))
    table = Table("phoneme_evidence", _("Phonemes against the whole recording"), columns, note=note)
    for row in results.evidence:
        named = row["named"] == "yes"
        table.add(
            *(phonemes.label(results, row["phoneme"]), int(row["patients"]), row.number("uar")),
            *(row.number("whole_uar"), row.interval("gain"), row.number("detectable_gain")),
            *(row.number("p_adjusted"), _("yes") if named else _("no")),
            *(row.number("chosen_as_best"), row.number("chosen_as_expert")),
            stressed=named,
        )
    return table


def _position_evidence(results: Results) -> Table:
    script, columns = results.script, [Column(_("Position"), COUNT)]
    title = _("UAR from each stretch of the speech alone")
    if script:
        title = _("UAR from each syllable of the script alone")
        columns += [Column(_("Syllable")), Column(_("Pronunciation")), Column(_("Units"))]
    table = Table(
        "position_evidence", title, [*columns, Column(_("Patients"), COUNT), Column("UAR", PERCENT_CI)]
    )
    for row in results.table("position_evidence", group=results.group):
        position, words = int(row["position"]), []
        if script:
            syllable = script.syllables[position]
            words = [
                syllable.text,
                pronunciation(pinyin_of(*syllable.readings[0])),
                " ".join(syllable.readings[0]),
            ]
        table.add(position + 1, *words, int(row["patients"]), row.interval("uar"))
    return table
