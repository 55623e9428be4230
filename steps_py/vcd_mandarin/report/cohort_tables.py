"""Tables about the patients and their recordings."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator

from vcd_mandarin.cohort.confounds import CLIPPED_SHARE
from vcd_mandarin.cohort.covariates import MIN_SHARING
from vcd_mandarin.cohort.records import Reason
from vcd_mandarin.dataset.manifest import SPEECH
from vcd_mandarin.findings.results import Record, Results, first_of_each, where
from vcd_mandarin.findings.wording import _, listed, sentences, term
from vcd_mandarin.report.table import COUNT, MEAN_SD, PERCENT_SD, Column, Table


def cohort_tables(results: Results) -> list[Table]:
    return [cohort_table(results), _exclusions(results), _quality(results), _covariates(results)]


def _mean_and_sd(rows: Iterable[Record], column: str) -> tuple[float, float]:
    values = [row.number(column) for row in rows if row.get(column)]
    mean = statistics.fmean(values) if values else math.nan
    return mean, statistics.stdev(values) if len(values) > 1 else math.nan


def _by_class(recordings: list[Record]) -> Iterator[tuple[str, list[Record], bool]]:
    """Each class's recordings, and last all of them."""
    for name in sorted({row["class"] for row in recordings}):
        yield name, [row for row in recordings if row["class"] == name], False
    yield _("All classes"), recordings, True


def in_several_classes(results: Results, group: str = "all") -> str:
    """Why the classes' patients add up to more than all the patients, if they do."""
    if results.class_sizes(group).total() == len(first_of_each(results.members(group))):
        return ""
    return _("A patient with visits in several classes counts in each of them, and once in the total.")


def cohort_table(results: Results) -> Table:
    """The paper's Table 1."""
    sexes = {"m": _("Men"), "f": _("Women")} if results.knows("sex") else {}
    if sexes and where(results.patients, sex=""):
        sexes[""] = _("Sex unknown")
    columns = [Column(_("Class")), *(Column(title, COUNT) for title in (_("Patients"), *sexes.values()))]
    columns.append(Column(_("Age (years)"), MEAN_SD))
    for task in results.tasks:
        titles = _("Recordings"), _("Duration (s)")
        if results.tasks[1:]:
            titles = _("{task:task}: recordings", task=task), _("{task:task}: duration (s)", task=task)
        columns += [Column(titles[0], COUNT), Column(titles[1], MEAN_SD)]

    notes = [_("Mean ± SD."), in_several_classes(results)]
    if any(row["visit"] != "1" for row in results.recordings):
        notes.append(_("Age is that at the patient’s first visit in the class."))
    if unknown := len(where(results.patients, age="")):
        notes.append(
            _("Age is unknown for {patients:of} patients.", patients=(unknown, len(results.patients)))
        )
    # With the total's means, those of the other classes would give away a small one's.
    if hides_means := min(results.class_sizes("all").values()) < MIN_SHARING:
        notes.append(_("A class has under five patients, so no class’s means are shown."))
    table = Table("table1_cohort", _("Patients and recordings"), columns, note=sentences(*notes))
    for name, recordings, is_total in _by_class(results.recordings):
        patients = first_of_each(recordings)
        shows_means = len(patients) >= MIN_SHARING and (is_total or not hides_means)
        cells = [
            len(patients),
            *(len(where(patients, sex=sex)) for sex in sexes),
            _mean_and_sd(patients if shows_means else [], "age"),
        ]
        for own in (where(recordings, task=task) for task in results.tasks):
            cells += [len(own), _mean_and_sd(own if shows_means else [], "duration")]
        table.add(name, *cells, stressed=is_total)
    return table


def _exclusions(results: Results) -> Table:
    """Only counts leave this function. A class that was not analysed may be private, so has no column."""
    excluded = results.exclusions
    left = Counter(row["original_speaker"] for row in results.keys)
    left.update(row["speaker"] for row in excluded)
    has_others = any(row["class"] not in results.classes for row in excluded)

    def by_class(rows: list[Record]) -> list[int]:
        counts = [sum(row["class"] == name for row in rows) for name in results.classes]
        return [*counts, len(rows) - sum(counts)] if has_others else counts

    notes = [
        _("The classes’ columns count recordings. A patient is lost at the step that takes their last one.")
    ]
    classes = [*results.classes, _("Another class, or none")] if has_others else results.classes
    titles = _("Recordings"), _("Patients"), *classes
    columns = [Column(_("Step")), *(Column(title, COUNT) for title in titles)]
    table = Table(
        "exclusions", _("From the list of recordings to the analysis"), columns, note=sentences(*notes)
    )
    table.add(_("Listed"), left.total(), len(left), *by_class(results.recordings + excluded))
    for reason in Reason:
        if lost := where(excluded, reason=reason):
            before, left = len(left), left - Counter(row["speaker"] for row in lost)
            table.add(
                _("Left out: {reason:term}", reason=reason.value),
                len(lost),
                before - len(left),
                *by_class(lost),
            )
    analysed = len(results.recordings), len(results.patients), *by_class(results.recordings)
    table.add(_("Analysed"), *analysed, stressed=True)
    return table


def _quality(results: Results) -> Table:
    columns = [Column(_("Class")), Column(_("Voice heard (s)"), MEAN_SD), Column(_("Level (dB)"), MEAN_SD)]
    columns += [Column(_("Clipped"), COUNT), Column(_("Original format"))]
    note = _(
        "Mean ± SD, and counts of recordings. Level is relative to full scale. A recording is clipped if "
        "{share:percent} or more of its samples are at full scale.",
        share=CLIPPED_SHARE,
    )
    if results.script:
        columns += [Column(_("Script agreement"), PERCENT_SD), Column(_("Script not found"), COUNT)]
        columns.append(Column(_("Speech left out (s)"), MEAN_SD))
        explained = _(
            "Script agreement is the share of the script’s syllables that were found. Speech outside the "
            "script, such as an examiner’s, is left out. Below {least:.0%} agreement the script counts as "
            "not found: the recording is kept, and all its speech is used.",
            least=float(results.conf("pool")["min-agreement"]),
        )
        note = sentences(note, explained)
    table = Table(
        "recording_quality", _("Recording quality by class"), columns, note=note, section_title=_("Task")
    )
    for task in results.tasks:
        for name, rows, is_total in _by_class(where(results.recordings, task=task)):
            formats = Counter(f"{row['codec']} {row.number('sample_rate') / 1000:g} kHz" for row in rows)
            cells = [
                _mean_and_sd(rows, "speech_seconds"),
                _mean_and_sd(rows, "level_db"),
                sum(row.number("clipped") >= CLIPPED_SHARE for row in rows),
                listed(f"{kind} ({size})" for kind, size in formats.most_common()),
            ]
            if results.script and task == SPEECH:
                not_found = len(where(rows, is_reading="no"))
                cells += [_mean_and_sd(rows, "agreement"), not_found, _mean_and_sd(rows, "left_out_seconds")]
            table.add(
                name, *cells, section=term("task", task) if results.tasks[1:] else "", stressed=is_total
            )
    return table


def _covariates(results: Results) -> Table:
    columns = [Column(_("Value")), *(Column(name, COUNT) for name in results.classes)]
    title = _("Patients by class and further columns of the sheet")
    note = _("A value that fewer than five patients share could identify them, and is not shown.")
    table = Table("covariates", title, columns, note=note, section_title=_("Column"))
    for row in results.table("covariates"):
        sizes = (int(row[f"patients_{name}"]) for name in results.classes)
        table.add(term("level", f"{row['level']}:{row['value']}"), *sizes, section=row["covariate"])
    return table
