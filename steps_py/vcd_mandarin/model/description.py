"""model.json: all that a saved model holds but its arrays and its acoustic model."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from vcd_mandarin.cohort.words import fold
from vcd_mandarin.digests import digest_file
from vcd_mandarin.errors import UsageError, UserError, raise_problems
from vcd_mandarin.findings.finding import Finding, caveat, note
from vcd_mandarin.methods.registry import CLINICAL_INPUT, MAIN
from vcd_mandarin.model import format_1
from vcd_mandarin.tables import write_json

FORMAT = 2
FILE = "model.json"

_HEALTHY = re.compile(r"\b(healthy|normal|controls?)\b|健康|(?<!不)正常|對照|对照")


@dataclass(frozen=True)
class Description:
    format: int
    recipe_version: str
    method: str
    group: str
    classes: list[str]
    patients: list[int]  # of each class
    experts: list[str]  # the phonemes that have a classifier of their own
    columns: dict[str, list[dict[str, Any]]]  # what each term of the classifier sees: views.Selection
    channel: int | None
    limits: dict[str, Any]
    validated: dict[str, str]  # its row of validated.tsv
    doubts: list[dict[str, Any]]  # the findings of its study against that figure
    simulated: bool
    files: dict[str, str]  # digests of the model's other files
    training_audio: str = ""  # one digest, by which its study's data directory is recognised
    # For a patient's page. Format 1 has none of these.
    credited: bool | None = None  # whether its study credited the voice
    questions: list[dict[str, Any]] = field(default_factory=list)  # those of its study's first screen
    named: dict[str, dict[str, Any]] = field(default_factory=dict)  # the phonemes that its study named
    ranges: list[dict[str, Any]] = field(default_factory=list)  # see ranges.py
    # Only format 1 has these, which tell of single patients.
    trained_on: list[str] = field(default_factory=list)  # digests of the training audio
    copy_distance: float = 0  # a vector this near a training vector is that recording in another coding

    @property
    def blocks(self) -> set[str]:
        return {selection["block"] for selections in self.columns.values() for selection in selections}

    @property
    def clinical_coding(self) -> dict[str, list[str]]:
        """The columns of each clinical input, by its name in the sheet."""
        return {
            selection["block"].removeprefix(CLINICAL_INPUT): selection["columns"]
            for selection in self.columns[MAIN]
            if selection["block"].startswith(CLINICAL_INPUT)
        }

    @property
    def extractors(self) -> list[str]:
        """Those that a prediction needs."""
        names = {selection["extractor"] for selections in self.columns.values() for selection in selections}
        if self.limits["conditions"]:
            names.add("background")
        return sorted(names - {""})

    def caveats(self) -> list[Finding]:
        """What anyone who sees a prediction must know."""
        found = [caveat("research_only")]
        if self.simulated:
            found.append(caveat("model_simulated"))
        found.append(caveat("model_classes", classes=self.classes))
        if not any(_HEALTHY.search(fold(name).replace("_", " ")) for name in self.classes):
            found.append(caveat("no_healthy_class"))
        if self.limits["sex"]:
            found.append(caveat("trained_on_men" if self.limits["sex"] == "m" else "trained_on_women"))
        uar = [float(self.validated[name]) for name in ("uar", "uar_low", "uar_high")]
        found.append(note("expected_uar", uar=uar, chance=float(self.validated["chance"])))
        found += map(Finding.from_json, self.doubts)
        return [*found, note("format_1")] if self.format == 1 else found

    def parse_prevalences(self, text: str) -> list[float]:
        """A share for each class from "a=0.7,b=0.3"; equal shares if `text` is empty."""
        if not text:
            return [1 / len(self.classes)] * len(self.classes)
        given = re.findall(r"(.+?)=\s*(\d*\.?\d+)\s*%?\s*(?:,|$)", text)
        shares = {fold(name): float(share) for name, share in given}
        if sorted(fold(name) for name, _ in given) != sorted(map(fold, self.classes)) or 0 in shares.values():
            example = ",".join(f"{name}={1 / len(self.classes):.2f}" for name in self.classes)
            raise UsageError(f"--prevalences needs a positive share for each class, as in {example}")
        return [shares[fold(name)] / sum(shares.values()) for name in self.classes]


def _seal(fields: dict[str, Any]) -> str:
    """The order of the keys counts, since that of `columns` is the order of the classifier's terms."""
    return hashlib.sha256(json.dumps(fields).encode()).hexdigest()


def write_description(folder: Path, about: Description) -> None:
    fields = {name: value for name, value in asdict(about).items() if name not in format_1.OWN_FIELDS}
    write_json(folder / FILE, fields | {"digest": _seal(fields)})


def read_description(folder: Path) -> Description:
    """Also checks that the folder's files, this one included, are those that were saved."""
    try:
        fields = json.loads((folder / FILE).read_bytes())
        if fields["format"] > FORMAT:
            raise UserError(
                f"{folder} has format {fields['format']}, and this version reads {FORMAT}; upgrade it"
            )
        digest = fields.pop("digest", None)
        if (fields["format"] > 1 or "columns" in fields) and digest != _seal(fields):
            raise UserError(f"{folder / FILE} has been edited, which can change its answers; copy it again")
        damaged = [
            f"{name} is missing or changed; copy the model again"
            for name, digest in fields["files"].items()
            if not (folder / name).is_file() or digest_file(folder / name) != digest
        ]
        raise_problems(folder, damaged)
        return Description(
            **(format_1.migrate_description(fields, folder) if fields["format"] == 1 else fields)
        )
    except (FileNotFoundError, NotADirectoryError):
        raise UserError(
            f"{folder} is not a saved model: it has no {FILE}. Stage 6 writes exp/<name>/model"
        ) from None
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{folder / FILE} is damaged; copy the model again") from None
