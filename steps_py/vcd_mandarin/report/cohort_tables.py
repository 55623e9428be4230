"""Tables about the patients and their recordings."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator

from vcd_mandarin.cohort.confounds import CLIPPED_SHARE
from vcd_mandarin.cohort.records import Reason
from vcd_mandarin.findings.results import Record, Results, read_records, where
from vcd_mandarin.report.table import COUNT, MEAN_SD, PERCENT_SD, Column, Table


def cohort_tables(results: Results) -> list[Table]:
    return [_cohort(results), _exclusions(results), _quality(results), _covariates(results)]


def _mean_and_sd(rows: Iterable[Record], column: str) -> tuple[float, float]:
    values = [row.number(column) for row in rows if row[column]]
    return statistics.fmean(values) if values else math.nan, statistics.stdev(values) if values[
        1:
    ] else math.nan


def _by_class(results: Results) -> Iterator[tuple[str, list[Record], bool]]:
    """Each class's recordings, and last all of them."""
    for name in results.classes:
        yield name, [row for row in results.recordings if row["class"] == name], False
    yield "All classes", results.recordings, True


def _cohort(results: Results) -> Table:
    """The paper's Table 1."""
    sexes = {"m": "Men", "f": "Women"} if results.knows("sex") else {}
    if sexes and where(results.patients, sex=""):
        sexes[""] = "Sex unknown"
    counts = [Column(title, COUNT) for title in (*sexes.values(), "Patients", "Recordings")]
    note = "Mean ± SD."
    if len(results.patients) < len(results.recordings):
        note += " Patients are counted, and their age taken, at their first recording."
    if unknown := len(where(results.patients, age="")):
        note += f" Age is unknown for {unknown:,} of {len(results.patients):,} patients."
    columns = [Column("Class"), *counts, Column("Duration (s)", MEAN_SD), Column("Age (years)", MEAN_SD)]
    table = Table("table1_cohort", "Patients and recordings", columns, note=note)
    for name, recordings, is_total in _by_class(results):
        patients = where(recordings, visit="1")
        sizes = *(len(where(patients, sex=sex)) for sex in sexes), len(patients), len(recordings)
        means = _mean_and_sd(recordings, "duration"), _mean_and_sd(patients, "age")
        table.add(name, *sizes, *means, stressed=is_total)
    return table


def _exclusions(results: Results) -> Table:
    """Only counts leave this function: the two tables that it reads are private."""
    excluded = read_records(results.data / "excluded.tsv")
    listed = [row for row in excluded if row["reason"] != Reason.NOT_LISTED]
    left = Counter(row["original_speaker"] for row in results.keys)
    left.update(row["speaker"] for row in listed)

    note = "A patient is lost at the step that takes their last recording."
    if unlisted := len(excluded) - len(listed):
        note += f" The audio folder also held {unlisted:,} files that the sheet does not list."
    titles = "Recordings lost", "Patients lost", "Recordings left", "Patients left"
    columns = [Column("Step"), *(Column(title, COUNT) for title in titles)]
    table = Table("exclusions", "From the list of recordings to the analysis", columns, note=note)
    table.add("Listed", None, None, left.total(), len(left))
    for reason in Reason:
        if lost := Counter(row["speaker"] for row in where(listed, reason=reason)):
            before, left = len(left), left - lost
            table.add(f"Left out: {reason}", lost.total(), before - len(left), left.total(), len(left))
    table.add("Analysed", None, None, len(results.recordings), len(results.patients), stressed=True)
    return table


def _quality(results: Results) -> Table:
    columns = [
        Column("Class"),
        Column("Speech (s)", MEAN_SD),
        Column("Level (dB)", MEAN_SD),
        Column("Clipped", COUNT),
    ]
    columns += [Column("Original format")]
    note = (
        f"Mean ± SD, and counts of recordings. Level is relative to full scale. A recording is clipped if "
        f"{CLIPPED_SHARE:.1%} or more of its samples are at full scale."
    )
    if results.script:
        columns += [Column("Script agreement", PERCENT_SD), Column("Not a reading", COUNT)]
        note += (
            " Script agreement is the share of the script’s syllables that were found. Below "
            f"{float(results.conf('pool')['min-agreement']):.0%}, a recording is flagged as not a reading, "
            "and kept."
        )
    table = Table("recording_quality", "Recording quality by class", columns, note=note)
    for name, rows, is_total in _by_class(results):
        formats = Counter(f"{row['codec']} {row.number('sample_rate') / 1000:g} kHz" for row in rows)
        described = ", ".join(f"{kind} ({size})" for kind, size in formats.most_common())
        clipped = sum(row.number("clipped") >= CLIPPED_SHARE for row in rows)
        script = (
            (_mean_and_sd(rows, "agreement"), len(where(rows, is_reading="no"))) if results.script else ()
        )
        means = _mean_and_sd(rows, "speech_seconds"), _mean_and_sd(rows, "level_db")
        table.add(name, *means, clipped, described, *script, stressed=is_total)
    return table


def _covariates(results: Results) -> Table:
    columns = [Column("Value"), *(Column(name, COUNT) for name in results.classes)]
    table = Table(
        "covariates", "Patients by class and further columns of the sheet", columns, section_title="Column"
    )
    for row in results.table("covariates"):
        sizes = (int(row[f"patients_{name}"]) for name in results.classes)
        table.add(row["value"] or "(unknown)", *sizes, section=row["covariate"])
    return table
