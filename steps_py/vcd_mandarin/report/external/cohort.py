"""An external cohort in the form of a study's results, so that the same tables and figures serve it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from vcd_mandarin.evaluation.predictive_values import predictive_rows
from vcd_mandarin.findings.results import Record, Results, where
from vcd_mandarin.model.external import Scoring
from vcd_mandarin.report.outcomes import Outcomes
from vcd_mandarin.tables import Row, format_tsv, parse_tsv


@dataclass(frozen=True)
class Cohort(Results):
    """It has no folders: its recordings and tables are given."""

    takes: Sequence[Record] = ()
    tables: Mapping[str, list[Record]] = field(default_factory=dict)

    @cached_property
    def recordings(self) -> list[Record]:
        return list(self.takes)

    def table(self, name: str, **wanted: str) -> list[Record]:
        return where(self.tables.get(name, []), **wanted)


def as_results(
    scoring: Scoring, classes: Sequence[str], background: Iterable[Row]
) -> tuple[Cohort, Outcomes]:
    cases = []
    for answer, label in zip(scoring.answers, scoring.truth.labels, strict=True):
        age = "" if math.isnan(answer.age) else str(answer.age)
        patient = {"speaker": answer.speaker, "class": classes[label], "sex": answer.sex, "age": age}
        cases.append([Record(take | patient | {"visit": str(int(answer.case) + 1)}) for take in answer.takes])
    tables = {
        "validated": _records([{"role": "primary", "method": "", **scoring.scores}]),
        "predictive_values": _records(_predictive_rows(scoring, classes)),
        "background": _records(background),
    }
    return (
        Cohort(Path(), Path(), takes=[take for case in cases for take in case], tables=tables),
        Outcomes(
            [case[0] for case in cases],
            list(classes),
            scoring.truth,
            scoring.predicted,
            scoring.probabilities,
        ),
    )


def _records(rows: Iterable[Row]) -> list[Record]:
    """As they would be read back from results/."""
    return list(map(Record, parse_tsv(format_tsv({"group": "all", **row} for row in rows).split("\n"))))


def _predictive_rows(scoring: Scoring, classes: Sequence[str]) -> Iterator[Row]:
    """Each class at its share of the cohort, and then at the prevalence that the model was told."""
    if len(scoring.truth.classes) < 2:
        return
    for row in predictive_rows(scoring.truth, scoring.predicted, classes, ()):
        yield row
        name = row["class"]
        if (prevalence := scoring.scores.get(f"prevalence_{name}")) is not None:
            values = {
                f"{value}{end}": scoring.scores[f"{value}_{name}{end}"]
                for value in ("ppv", "npv")
                for end in ("", "_low", "_high")
            }
            yield {"class": name, "basis": "stated", "prevalence": prevalence, **values}
