"""What a run has written so far. The tables of a stage that has not run are empty.

Like the findings, this loads no numerical library, so that the summary starts at once.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from vcd_mandarin.cohort.records import listed_exclusions
from vcd_mandarin.dataset.manifest import SPEECH, first_filled, read_cases
from vcd_mandarin.evaluation.names import Outcome
from vcd_mandarin.findings.finding import COHORT_FILE, Finding, read_findings
from vcd_mandarin.methods.registry import DEMOGRAPHICS, method_named
from vcd_mandarin.phones import WHOLE, Ties, read_ties
from vcd_mandarin.script.text import Script, load_script
from vcd_mandarin.settings import read_conf
from vcd_mandarin.tables import number, read_tsv

# The settings that each stage really used, in the copy that it keeps.
CONF_FOLDERS = {"mfcc": "mfcc", "pool": "aligned", "protocol": "sweep", "validate": "validate"}

Interval = tuple[float, float, float]  # a value, then the ends of its 95% interval


class Record(dict[str, str]):
    """A row of a table."""

    def number(self, column: str) -> float:
        return number(self.get(column, ""))

    def interval(self, column: str) -> Interval:
        return self.number(column), self.number(f"{column}_low"), self.number(f"{column}_high")


def where(rows: Iterable[Record], **wanted: str) -> list[Record]:
    return [row for row in rows if all(row[column] == value for column, value in wanted.items())]


def best_first(rows: Iterable[Record], column: str) -> list[Record]:
    """Rows with no value in `column` are left out."""
    return sorted((row for row in rows if row[column]), key=lambda row: -row.number(column))


def first_of_each(recordings: Iterable[Record]) -> list[Record]:
    """Each patient's earliest recording among these."""
    first: dict[str, Record] = {}
    for row in sorted(recordings, key=lambda row: int(row["visit"])):
        first.setdefault(row["speaker"], row)
    return list(first.values())


def read_records(path: Path) -> list[Record]:
    return [Record(row) for row in read_tsv(path)] if path.exists() else []


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


@dataclass(frozen=True)
class Results:
    data: Path
    exp: Path
    # Those of exp's folders that lie elsewhere, by name, as they may when a stage is run by hand.
    elsewhere: Mapping[str, Path] = field(default_factory=dict)
    outdated: Collection[Path] = ()  # files and folders that are to count as absent

    def folder(self, name: str) -> Path:
        return self.elsewhere.get(name, self.exp / name)

    def table(self, name: str, **wanted: str) -> list[Record]:
        """The matching rows of one of the tables in results/."""
        return where(self._records(self.folder("results") / f"{name}.tsv"), **wanted)

    def _records(self, path: Path) -> list[Record]:
        return read_records(path) if self.has(path) else []

    def has(self, path: Path) -> bool:
        return path.exists() and not any(map(path.is_relative_to, self.outdated))

    def conf(self, stage: str) -> dict[str, str]:
        path = self.folder(CONF_FOLDERS[stage]) / f"{stage}.conf"
        return read_conf(path) if path.exists() else {}

    @cached_property
    def recordings(self) -> list[Record]:
        """In the order of their ids: what stage 0 knows of each, and stage 3 if it has run."""
        checks = {row["utterance"]: row for row in self._records(self.folder("aligned") / "recordings.tsv")}
        rows = [
            Record(row | {"age": first_filled(case, "age")} | checks.get(row["utterance"], Record()))
            for case in (read_cases(self.data) if (self.data / "cohort.tsv").exists() else [])
            for row in case
        ]
        return sorted(rows, key=lambda row: row["utterance"])

    @cached_property
    def patients(self) -> list[Record]:
        """Each patient's first recording."""
        return first_of_each(self.recordings)

    @cached_property
    def classes(self) -> list[str]:
        return sorted({row["class"] for row in self.recordings})

    @property
    def readings(self) -> list[Record]:
        """The recordings of speech, as against sustained vowels."""
        return where(self.recordings, task=SPEECH)

    @property
    def tasks(self) -> list[str]:
        return sorted({row["task"] for row in self.recordings})

    @cached_property
    def keys(self) -> list[Record]:
        """Private: each recording's file and patient as the user named them."""
        return read_records(self.data / "key.tsv")

    @cached_property
    def exclusions(self) -> list[Record]:
        """Private: the sheet's rows that were left out."""
        return list(map(Record, listed_exclusions(self.data)))

    @cached_property
    def warnings(self) -> list[Finding]:
        return read_findings(self.data / COHORT_FILE)

    @cached_property
    def simulation(self) -> dict[str, Any]:
        """What was planted in the demo's patients."""
        return dict(json.loads(_text(self.data / "SIMULATED") or "{}"))

    @property
    def simulated(self) -> bool:
        return (self.data / "SIMULATED").exists()

    @cached_property
    def script(self) -> Script | None:
        return load_script(self.exp / "script.json") if self.readings else None

    @cached_property
    def acoustic_model(self) -> dict[str, Any]:
        return dict(json.loads(_text(self.exp / "am" / "info.json") or "{}"))

    @property
    def model_card(self) -> str:
        return _text(self.exp / "am" / "card.md")

    @cached_property
    def ties(self) -> Ties:
        return read_ties(self.folder("aligned"))

    def sounds_of(self, phone: str) -> list[str]:
        """`phone`, then any that the acoustic model cannot tell from it."""
        return list(dict.fromkeys([phone, *self.ties.group_of(phone)]))

    def phone_name(self, phone: str) -> str:
        return "/".join(self.sounds_of(phone))

    def is_off_script(self, phone: str) -> bool:
        return self.script is not None and self.script.phones.isdisjoint(self.sounds_of(phone))

    def is_planted(self, phone: str) -> bool:
        return not set(self.simulation.get("planted", [])).isdisjoint(self.sounds_of(phone))

    @cached_property
    def accuracies(self) -> list[Record]:
        return self.table("phoneme_accuracy")

    @property
    def ranked_groups(self) -> list[str]:
        return list(dict.fromkeys(row["group"] for row in self.accuracies))

    def ranking(self, group: str, classifier: str = "svm") -> list[Record]:
        rows = where(self.accuracies, group=group, classifier=classifier)
        return best_first((row for row in rows if row["phoneme"] != WHOLE), "accuracy_mean")

    def baseline(self, group: str, classifier: str = "svm") -> Record:
        return where(self.accuracies, group=group, classifier=classifier, phoneme=WHOLE)[0]

    @cached_property
    def validated(self) -> list[Record]:
        """Without the rivals that had nothing to go on."""
        idle = {(row["group"], row["rival"]) for row in self.table("rivals", outcome=Outcome.UNKNOWN)}
        idle |= {(group, DEMOGRAPHICS) for group in ("all", "male", "female") if not self.demographics(group)}
        return [row for row in self.table("validated") if (row["group"], row["method"]) not in idle]

    @property
    def validated_groups(self) -> list[str]:
        """The primary group first."""
        return list(dict.fromkeys(row["group"] for row in [self.primary, *self.validated]))

    @property
    def primary(self) -> Record:
        return where(self.validated, role="primary")[0]

    @property
    def voice(self) -> Record:
        """The primary row, or its voice-only twin if it also uses columns of the sheet."""
        twin = method_named(self.primary["method"]).voice_only
        return where(self.validated, group=self.group, method=twin)[0] if twin else self.primary

    @property
    def group(self) -> str:
        """The group that the findings are about."""
        return self.primary["group"] if self.validated else "all"

    def members(self, group: str) -> list[Record]:
        """The recordings of a group."""
        return self.recordings if group == "all" else where(self.recordings, sex=group[0])

    def class_sizes(self, group: str) -> Counter[str]:
        """The patients with a recording in each class."""
        return Counter(
            name for name, _ in sorted({(row["class"], row["speaker"]) for row in self.members(group)})
        )

    def knows(self, column: str, group: str = "all") -> bool:
        return any(row[column] for row in self.members(group))

    def demographics(self, group: str) -> list[str]:
        """Those of "sex" and "age" in which the group's patients differ."""
        return [name for name in ("sex", "age") if len({row[name] for row in self.members(group)} - {""}) > 1]

    @cached_property
    def evidence(self) -> list[Record]:
        """The primary group's phonemes, by their gain over the whole recording, named ones first."""
        rows = best_first(self.table("phoneme_evidence", group=self.group), "gain")
        return sorted(rows, key=lambda row: row["named"] != "yes")

    def shuffled(self, group: str, statistic: str) -> Record | None:
        return next(iter(self.table("chance", group=group, statistic=statistic)), None)
