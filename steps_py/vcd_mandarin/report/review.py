"""The private sheet on which errors can be checked against charts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vcd_mandarin.cohort.confounds import CLIPPED_SHARE
from vcd_mandarin.findings.results import Record, Results, read_records
from vcd_mandarin.report.outcomes import Outcomes
from vcd_mandarin.report.table import PERCENT, SCORE, Column, Kind, Table
from vcd_mandarin.report.textgrids import textgrid_path
from vcd_mandarin.report.workbook import write_workbook

FILE = "review.xlsx"
_NUMBER = Kind(str, "General")


def write_review(results: Results, outcomes: Outcomes) -> None:
    sheets = {"Recordings": _recordings(results, outcomes), "Left out": _left_out(results)}
    write_workbook(results.data / FILE, sheets, results.simulated)


def _recordings(results: Results, outcomes: Outcomes) -> Table:
    columns = [*map(Column, ("File", "Patient", "Listed at", "Diagnosis", "Class", "Prediction"))]
    columns += [Column("Seeds right", PERCENT), *(Column(f"P({name})", SCORE) for name in outcomes.classes)]
    columns += [Column("Flags"), Column("Sex"), Column("Age", _NUMBER), Column("Script agreement", PERCENT)]
    note = (
        "The prediction is the primary method’s commonest answer over the seeds, from models that had not "
        "seen the patient. P is its mean probability. Paths start at this file’s folder."
    )
    title = "PRIVATE: this sheet identifies patients. The worst errors come first."
    table = Table("review", title, [*columns, Column("TextGrid"), Column("Audio")], note=note)

    keys = {row["utterance"]: row for row in results.keys}
    for row, answer, flags in _answers(results, outcomes):
        key, utterance = keys[row["utterance"]], row["utterance"]
        table.add(
            *(key["file"], key["original_speaker"], key["place"], key["diagnosis"], row["class"], *answer),
            "; ".join([*flags, *_flags(row)]),
            *(row["sex"], row.number("age"), row.number("agreement")),
            *(str(textgrid_path(utterance)), f"wav/{utterance}.wav"),
        )
    return table


def _answers(results: Results, outcomes: Outcomes) -> Iterator[tuple[Record, list[Any], list[str]]]:
    """Every recording with its prediction, share of seeds right and probabilities, and any flag on them."""
    probabilities, votes, hits, labels = (
        outcomes.probabilities.mean(axis=0),
        outcomes.votes,
        outcomes.hits,
        outcomes.truth.labels,
    )
    for index in np.lexsort((probabilities[np.arange(len(labels)), labels], hits)):
        answer = np.lexsort((probabilities[index], votes[index]))[-1]
        cells = [outcomes.classes[answer], hits[index], *probabilities[index]]
        yield outcomes.recordings[index], cells, ["misclassified"] * bool(answer != labels[index])
    predicted = {row["utterance"] for row in outcomes.recordings}
    for row in results.recordings:
        if row["utterance"] not in predicted:
            yield row, [None] * (2 + len(outcomes.classes)), ["not in the primary group"]


def _flags(row: Record) -> list[str]:
    flags = {
        "not a reading of the script": row["is_reading"] == "no",
        "no speech found": row.number("speech_seconds") == 0,
        "clipped": row.number("clipped") >= CLIPPED_SHARE,
    }
    return [flag for flag, raised in flags.items() if raised]


def _left_out(results: Results) -> Table:
    titles = {
        "file": "File",
        "speaker": "Patient",
        "diagnosis": "Diagnosis",
        "reason": "Reason",
        "detail": "Detail",
    }
    table = Table("left_out", "PRIVATE: recordings that were left out.", [*map(Column, titles.values())])
    for row in read_records(results.data / "excluded.tsv"):
        table.add(*(row[column] for column in titles))
    return table
