"""What each method sees of the recordings. Nothing here knows a diagnosis."""

from collections.abc import Sequence

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.pooling.voice import MEASURES
from vcd_mandarin.validation.classifier import View
from vcd_mandarin.validation.covariates import encode_covariate
from vcd_mandarin.validation.metrics import has_demographics
from vcd_mandarin.validation.names import COVARIATE, RECOMMENDED, WITH_DEMOGRAPHICS
from vcd_mandarin.validation.observations import Observations

MAIN = "<main>"
_PENALTIES = (1.0, 0.3, 3.0)
_PART_PENALTY = (1.0,)

# Columns (recordings, ...) that count together for the given weight.
Block = tuple[Floats, float]


def fitted_methods(seen: Observations) -> list[str]:
    """The methods that `views_of` offers for these recordings."""
    voice = ["mean_mfcc", RECOMMENDED] + [WITH_DEMOGRAPHICS] * has_demographics(seen.sex, seen.age)
    return [
        "demographics",
        "duration",
        "phonemes_detected",
        *(COVARIATE + name for name in seen.covariates),
        *voice,
    ]


def views_of(method: str, seen: Observations, phonemes: Sequence[str]) -> list[View]:
    """The method's main view, then an expert for each of `phonemes` if it uses experts."""
    if method in (RECOMMENDED, WITH_DEMOGRAPHICS):
        blocks = _voice_blocks(seen) + (_demographics(seen) if method == WITH_DEMOGRAPHICS else [])
        columns = [seen.features.phones.index(phoneme) for phoneme in phonemes]
        experts = [part_view(seen.features.phones[i], seen.profile_by_phone[:, i]) for i in columns]
        return [_main_view(blocks), *experts]
    if method.startswith(COVARIATE):
        values = seen.covariates[method.removeprefix(COVARIATE)]
        return [_main_view([(block, 1) for block in encode_covariate(values)])]
    blocks = {
        "mean_mfcc": [(seen.features.whole, 1.0)],
        "demographics": _demographics(seen),
        "duration": [(np.log(seen.duration), 1.0)],
        "phonemes_detected": [((seen.features.counts > 0).astype(float), 1.0)],
    }[method]
    return [_main_view(blocks)]


def part_view(name: str, features: Floats) -> View:
    """A linear view of one phoneme or syllable."""
    return View(name, features.astype(np.float64), np.ones(features.shape[1]), "linear", _PART_PENALTY)


def _voice_blocks(seen: Observations) -> list[Block]:
    mfcc, voice = slice(None, -len(MEASURES)), slice(-len(MEASURES), None)
    tables = seen.profile[:, :2], seen.profile_by_family, seen.profile_by_position
    speech_time = seen.profile[:, 2, 0]
    return [(speech_time, 0.2), *((table[:, :, kind], 1) for table in tables for kind in (mfcc, voice))]


def _demographics(seen: Observations) -> list[Block]:
    return [(np.where(seen.sex == "", np.nan, seen.sex == "m"), 0.5), (seen.age, 0.5)]


def _main_view(blocks: Sequence[Block]) -> View:
    columns = [block.reshape(len(block), -1) for block, _ in blocks]
    weights = [
        np.full(part.shape[1], weight / part.shape[1])
        for part, (_, weight) in zip(columns, blocks, strict=True)
    ]
    return View(MAIN, np.hstack(columns, dtype=np.float64), np.concatenate(weights), "rbf", _PENALTIES)
