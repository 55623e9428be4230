"""A finding is a code, a severity and values. catalogue.toml has its words."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from vcd_mandarin.findings.wording import _, catalogue, ngettext, sentences
from vcd_mandarin.tables import write_json

# Stage 0's findings, in the data directory.
COHORT_FILE = "findings.json"


class Severity(StrEnum):
    GOOD = "good"  # a test was passed
    NOTE = "note"  # a fact
    CAVEAT = "caveat"  # it limits the result
    DOUBT = "doubt"  # the result may not be what it seems, or there is none


@dataclass(frozen=True)
class Finding:
    """`values` fill the entry's placeholders. They are text, numbers, None, and lists or dicts of those."""

    code: str
    severity: Severity = Severity.NOTE
    values: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        """Its words, in the user's language."""
        entry = catalogue()[self.code]
        if isinstance(entry, str):
            return _(entry, **self.values)
        return ngettext(entry[0], entry[1], **self.values)

    def to_json(self) -> dict[str, Any]:
        """JSON has no NaN, so that becomes None, which is worded alike."""
        return dict(json.loads(json.dumps(asdict(self)), parse_constant=lambda name: None))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Finding":
        return cls(stored["code"], Severity(stored["severity"]), stored["values"])


@dataclass(frozen=True)
class Question:
    asked: Finding
    answer: Finding
    details: Sequence[Finding]

    @property
    def detail(self) -> str:
        return sentences(*self.details)

    def to_json(self) -> dict[str, Any]:
        details = [finding.to_json() for finding in self.details]
        return {"asked": self.asked.to_json(), "answer": self.answer.to_json(), "details": details}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Question":
        asked, answer, *details = map(
            Finding.from_json, [stored["asked"], stored["answer"], *stored["details"]]
        )
        return cls(asked, answer, details)


def good(code: str, /, **values: Any) -> Finding:
    return Finding(code, Severity.GOOD, values)


def note(code: str, /, **values: Any) -> Finding:
    return Finding(code, Severity.NOTE, values)


def caveat(code: str, /, **values: Any) -> Finding:
    return Finding(code, Severity.CAVEAT, values)


def doubt(code: str, /, **values: Any) -> Finding:
    return Finding(code, Severity.DOUBT, values)


def write_findings(path: Path, findings: Iterable[Finding]) -> None:
    write_json(path, [finding.to_json() for finding in findings])


def read_findings(path: Path) -> list[Finding]:
    return [Finding.from_json(stored) for stored in json.loads(path.read_bytes())] if path.exists() else []
