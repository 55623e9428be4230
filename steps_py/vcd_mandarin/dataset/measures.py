"""The features that a clinician can read, in real units."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.manifest import SPEECH, VOWEL
from vcd_mandarin.phones import WHOLE


@dataclass(frozen=True)
class Unit:
    name: str  # findings/glossary.toml has the words for it, and for each measure
    convert: Callable[[Floats], Floats] = np.asarray


_DB = Unit("dB")
_PERCENT = Unit("%", lambda share: 100 * share)

# Columns of the profile, which every phoneme has too.
_PROFILE_UNITS = {
    "pitch": Unit("semitones"),
    "harmonicity": _DB,
    "harmonicity_low": _DB,
    "harmonicity_mid": _DB,
    "harmonicity_high": _DB,
    "cepstral_peak": _DB,
    "first_harmonic": _DB,
    "tilt": _DB,
    "level": _DB,
    # The profile averages the logarithm of each change, so these are geometric means.
    "pitch_change": Unit("semitones/10ms", np.exp),
    "level_change": Unit("dB/10ms", np.exp),
}
_PRAAT_UNITS = {
    "f0_hz": Unit("Hz"),
    "f0_sd_hz": Unit("Hz"),
    "jitter_local": _PERCENT,
    "shimmer_local": _PERCENT,
    "hnr_db": _DB,
    "cpps_db": _DB,
    "syllables_per_s": Unit("syllables/s"),
}

# What a patient's page has room for.
_PRAAT_SHOWN = ("f0_hz", "jitter_local", "shimmer_local", "hnr_db", "cpps_db", "syllables_per_s")
_PROFILE_SHOWN = ("pitch", "harmonicity", "cepstral_peak", "first_harmonic", "tilt")


@dataclass(frozen=True)
class Measure:
    task: str
    part: str  # a phoneme, or WHOLE
    name: str
    unit: str


def readable_measures(blocks: Mapping[str, Block], phonemes: Sequence[str]) -> dict[Measure, Floats]:
    """A value for each case: those of the whole speech, of each of `phonemes` in it, and of the vowel."""
    found = _praat_measures(blocks, SPEECH)
    if "profile" in blocks:
        means = blocks["profile"].select(list(_PROFILE_UNITS), ["mean"])
        found |= _converted(SPEECH, WHOLE, _PROFILE_UNITS, means)
        for phoneme in phonemes:
            departures = blocks["profile_by_phone"].select(list(_PROFILE_UNITS), [phoneme])
            found |= _converted(SPEECH, phoneme, _PROFILE_UNITS, means + departures)
    return found | _praat_measures(blocks, VOWEL)


def main_measures(measures: Collection[Measure], tasks: Sequence[str]) -> list[Measure]:
    """The best known of each task's whole recording: Praat's or, failing those, the profile's."""
    found = []
    for task in tasks:
        own = {measure.name: measure for measure in measures if (measure.task, measure.part) == (task, WHOLE)}
        praat, profile = (
            [own[name] for name in names if name in own] for names in (_PRAAT_SHOWN, _PROFILE_SHOWN)
        )
        found += praat or profile
    return found


def spectrum_of(blocks: Mapping[str, Block], task: str, part: str) -> tuple[Floats, Floats]:
    """The bands' centres in Hz, and their levels in dB as (cases, bands)."""
    block = blocks[f"spectrum_{task}" if part == WHOLE else "spectrum_by_phone"]
    return np.array(block.columns, dtype=float), block.select(block.columns, [part])


def _praat_measures(blocks: Mapping[str, Block], task: str) -> dict[Measure, Floats]:
    if (block := blocks.get(f"praat_{task}")) is None:
        return {}
    units = {name: unit for name, unit in _PRAAT_UNITS.items() if name in block.columns}
    return _converted(task, WHOLE, units, block.select(list(units)))


def _converted(task: str, part: str, units: Mapping[str, Unit], values: Floats) -> dict[Measure, Floats]:
    """Without the measures that no case has."""
    return {
        Measure(task, part, name, unit.name): unit.convert(column.astype(np.float64))
        for (name, unit), column in zip(units.items(), values.T, strict=True)
        if not np.isnan(column).all()
    }
