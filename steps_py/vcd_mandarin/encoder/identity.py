"""encoder.json: which weights an encoder's features come from. A saved model keeps a copy."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from vcd_mandarin.tables import write_json

FILE = "encoder.json"
# Later layers tell more of the words, and less of the voice.
NUM_LAYERS = 2


@dataclass(frozen=True)
class Identity:
    hub_name: str  # empty if it came from a folder, whose path is nobody else's business
    architecture: str
    layers: int
    digest: str  # of the weights that are used

    def __str__(self) -> str:
        return f"{self.hub_name or self.architecture} ({self.digest[:12]})"

    def write(self, folder: Path) -> None:
        write_json(folder / FILE, asdict(self))


def read_identity(folder: Path) -> Identity | None:
    """None if `folder` names no encoder."""
    return Identity(**json.loads((folder / FILE).read_bytes())) if (folder / FILE).is_file() else None
