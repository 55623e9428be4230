"""Feature blocks: arrays whose columns have names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from vcd_mandarin.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Block:
    """`values` is ([cases,] [parts,] columns), with NaN where unknown.

    An extractor gives one recording's. Parts are phones, families of phones, syllables and the like.
    """

    columns: tuple[str, ...]
    values: Floats
    parts: tuple[str, ...] = ()
    extractor: str = ""  # stage 3 fills in the rest
    version: int = 0
    task: str = ""  # of the recordings that it describes
    shifts: Floats | None = None  # like `values`, by simulated room and microphone: what each of those adds
    weights: str = ""  # a digest of the pretrained encoder behind it, if any

    def take(self, rows: Ints | Bools) -> "Block":
        return replace(self, values=self.values[rows])

    def select(self, columns: Sequence[str], parts: Sequence[str] = ()) -> Floats:
        """(cases, parts x columns), with the columns varying fastest."""
        values = self.values[:, _places(parts, self.parts)] if self.parts else self.values
        return values[..., _places(columns, self.columns)].reshape(len(values), -1)

    def layout(self) -> dict[str, Any]:
        """Its entry in blocks.json."""
        names = "columns", "parts", "extractor", "version", "task", "weights"
        return {name: getattr(self, name) for name in names}


def _places(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    place_of = {name: place for place, name in enumerate(names)}
    return [place_of[name] for name in wanted]
