"""Every extractor, declared once. Stage 3 stores what each gives, and methods name the blocks."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.features import pooled, profile, spectrum
from vcd_mandarin.features.recording import Recording


@dataclass(frozen=True)
class Extractor:
    """Raise `version` when a column keeps its name and changes its meaning; saved models then refuse it."""

    name: str
    version: int
    extract: Callable[[Recording], dict[str, Block]]


EXTRACTORS = (
    Extractor("pooled", 1, pooled.extract),
    Extractor("profile", 1, profile.extract),
    Extractor("spectrum", 1, spectrum.extract),
)


def extract_blocks(recording: Recording) -> dict[str, Block]:
    return {
        name: replace(block, extractor=extractor.name, version=extractor.version)
        for extractor in EXTRACTORS
        for name, block in extractor.extract(recording).items()
    }
