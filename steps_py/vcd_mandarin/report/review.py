"""The private sheet on which errors can be checked against charts."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from vcd_mandarin.cohort.confounds import CLIPPED_SHARE
from vcd_mandarin.dataset.manifest import SPEECH
from vcd_mandarin.findings.results import Record, Results
from vcd_mandarin.findings.wording import _, translated
from vcd_mandarin.report.outcomes import Outcomes
from vcd_mandarin.report.table import PERCENT, SCORE, Column, Kind, Table
from vcd_mandarin.report.textgrids import textgrid_path
from vcd_mandarin.report.workbook import write_workbook

FILE = "review.xlsx"
_NUMBER = Kind(str, "General")


def write_review(results: Results, outcomes: Outcomes, folder: Path) -> None:
    sheets = {_("Recordings"): _recordings(results, outcomes), _("Left out"): _left_out(results)}
    write_workbook(folder / FILE, sheets, results.simulated)


def _recordings(results: Results, outcomes: Outcomes) -> Table:
    titles = _("File"), _("Patient"), _("Listed at"), _("Diagnosis"), _("Class"), _("Prediction")
    columns = [*map(Column, titles), Column(_("Repeats right"), PERCENT)]
    columns += [
        *(Column(f"P({name})", SCORE) for name in outcomes.classes),
        Column(_("Flags")),
        Column(_("Sex")),
    ]
    columns += [Column(_("Age"), _NUMBER), Column(_("Script agreement"), PERCENT)]
    note = _(
        "The prediction is the primary method’s commonest answer over the repeats of the cross-validation, "
        "from models that had not seen the patient. The recordings of one visit share it. P is its mean "
        "probability. Paths start at this file’s folder."
    )
    title = _("PRIVATE: this sheet identifies patients. The worst errors come first.")
    table = Table("review", title, [*columns, Column("TextGrid"), Column(_("Audio"))], note=note)

    keys = {row["utterance"]: row for row in results.keys}
    for row, answer, flags in _answers(results, outcomes):
        key, utterance = keys[row["utterance"]], row["utterance"]
        table.add(
            *(key["file"], key["original_speaker"], key["place"], key["diagnosis"], row["class"], *answer),
            "; ".join([*flags, *_flags(row)]),
            *(row["sex"], row.number("age"), row.number("agreement")),
            str(textgrid_path(utterance)) if row["task"] == SPEECH else "",
            f"wav/{utterance}.wav",
        )
    return table


def _answers(results: Results, outcomes: Outcomes) -> Iterator[tuple[Record, list[Any], list[str]]]:
    """Every recording with its prediction, share of seeds right and probabilities, and any flag on them."""
    by_visit = defaultdict(list)
    for row in results.recordings:
        by_visit[row["speaker"], row["visit"]].append(row)
    probabilities, labels = outcomes.probabilities.mean(axis=0), outcomes.truth.labels
    votes, hits = outcomes.votes, outcomes.hits
    for index in np.lexsort((probabilities[np.arange(len(labels)), labels], hits)):
        answer, case = np.lexsort((probabilities[index], votes[index]))[-1], outcomes.cases[index]
        cells = [outcomes.classes[answer], hits[index], *probabilities[index]]
        for row in by_visit.pop((case["speaker"], case["visit"])):
            yield row, cells, [] if answer == labels[index] else [_("misclassified")]
    for rows in by_visit.values():
        for row in rows:
            yield row, [None] * (2 + len(outcomes.classes)), [_("not in the primary group")]


def _flags(row: Record) -> list[str]:
    flags = {
        _("not a reading of the script"): row.get("is_reading") == "no",
        _("no speech found"): row["task"] == SPEECH and row.number("speech_seconds") == 0,
        _("clipped"): row.number("clipped") >= CLIPPED_SHARE,
    }
    return [flag for flag, raised in flags.items() if raised]


def _left_out(results: Results) -> Table:
    titles = _("File"), _("Patient"), _("Diagnosis"), _("Reason"), _("Detail")
    table = Table("left_out", _("PRIVATE: recordings that were left out."), [*map(Column, titles)])
    for row in results.exclusions:
        table.add(row["file"], row["speaker"], row["diagnosis"], translated(row["reason"]), row["detail"])
    return table
