"""Every extractor, declared once. Stage 3 stores what each gives, and methods name the blocks."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.manifest import SPEECH, TASKS, VOWEL
from vcd_mandarin.features import background, clinical, encoder, pooled, profile, spectrum, vowel
from vcd_mandarin.features.recording import Recording


@dataclass(frozen=True)
class Extractor:
    """Raise `version` when a column keeps its name and changes its meaning; saved models then refuse it."""

    name: str
    version: int
    extract: Callable[[Recording], dict[str, Block]]
    tasks: tuple[str, ...] = (SPEECH,)  # the blocks of two tasks need different names
    on_copies: bool = False  # whether methods are to ignore what rooms and microphones do to its blocks


EXTRACTORS = (
    Extractor("pooled", 1, pooled.extract),
    Extractor("profile", 1, profile.extract, on_copies=True),
    Extractor("vowel", 1, vowel.extract, (VOWEL,), on_copies=True),
    Extractor("praat_speech", 1, clinical.extract_speech),
    Extractor("praat_vowel", 1, clinical.extract_vowel, (VOWEL,)),
    Extractor("encoder", 1, encoder.extract, on_copies=True),
    Extractor("encoder_vowel", 1, encoder.extract, (VOWEL,), on_copies=True),
    Extractor("background", 1, background.extract, TASKS),
    Extractor("spectrum", 1, spectrum.extract, TASKS),
)


def extract_blocks(recording: Recording, only: Collection[str] = ()) -> dict[str, Block]:
    """By every extractor of the recording's task, or `only` by those so named."""
    return {
        name: replace(block, extractor=extractor.name, version=extractor.version, task=recording.task)
        for extractor in EXTRACTORS
        if recording.task in extractor.tasks and (extractor.name in only or not only)
        for name, block in extractor.extract(recording).items()
    }
