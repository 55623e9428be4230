"""model.json: all that a saved model holds but its arrays and its acoustic model."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vcd_mandarin.cohort.words import fold
from vcd_mandarin.digests import digest_file
from vcd_mandarin.errors import UsageError, UserError, raise_problems

FORMAT = 1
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
    channel: int | None
    limits: dict[str, Any]
    validated: dict[str, str]  # its row of validated.tsv
    doubts: list[str]  # what its study found against that figure
    simulated: bool
    trained_on: list[str]  # digests of the training audio
    copy_distance: float  # a vector this near a training vector is that recording in another coding
    files: dict[str, str]  # digests of the model's other files

    def caveats(self) -> list[str]:
        """What anyone who sees a prediction must know."""
        lines = ["For research, not for diagnosis."]
        if self.simulated:
            lines.append("This model was trained on simulated patients, and says nothing about real ones.")
        lines.append(
            f"It knows only these classes, and gives one of them to any voice: {', '.join(self.classes)}."
        )
        if not any(_HEALTHY.search(fold(name).replace("_", " ")) for name in self.classes):
            lines.append(
                "None is named as healthy, and without such a class it cannot tell healthy from ill."
            )
        if self.limits["sex"]:
            lines.append(f"It was trained on {'men' if self.limits['sex'] == 'm' else 'women'} only.")
        uar, low, high, chance = (
            float(self.validated[name]) for name in ("uar", "uar_low", "uar_high", "chance")
        )
        lines.append(
            f"Expected on new patients of the same clinic: UAR {uar:.1%} "
            f"(95% interval {low:.1%} to {high:.1%}), where chance is {chance:.1%}."
        )
        return lines + self.doubts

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


def read_description(folder: Path) -> Description:
    """Also checks that the folder's other files are those that were saved."""
    try:
        fields = json.loads((folder / FILE).read_bytes())
        if fields["format"] > FORMAT:
            raise UserError(
                f"{folder} has format {fields['format']}, and this version reads {FORMAT}; upgrade it"
            )
        about = Description(**fields)
    except (FileNotFoundError, NotADirectoryError):
        raise UserError(
            f"{folder} is not a saved model: it has no {FILE}. Stage 6 writes exp/<name>/model"
        ) from None
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{folder / FILE} is damaged; copy the model again") from None
    damaged = [
        f"{name} is missing or changed; copy the model again"
        for name, digest in about.files.items()
        if not (folder / name).is_file() or digest_file(folder / name) != digest
    ]
    raise_problems(folder, damaged)
    return about
