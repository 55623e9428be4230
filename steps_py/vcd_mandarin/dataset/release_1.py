"""Names for the columns of release 0.1.0, whose work folders and saved models knew them only by position."""

from collections.abc import Sequence

_MEASURES = (
    *("pitch", "harmonicity", "harmonicity_low", "harmonicity_mid", "harmonicity_high", "cepstral_peak"),
    *("first_harmonic", "tilt", "level", "pitch_change", "level_change", "spectrum_change"),
)
_FAMILIES = ("open", "mid", "front", "back", "glide", "stop", "aspirate", "sonorant", "fricative", "pause")

Names = tuple[str, ...]


def layouts(num_mfccs: int, phones: Sequence[str], num_positions: int) -> dict[str, tuple[Names, Names]]:
    """The columns and parts of each block. All are version 1 of their extractors."""
    mfccs = tuple(f"mfcc_{index}" for index in range(num_mfccs))
    return {
        "pooled": (mfccs, tuple(phones)),
        "counts": (tuple(phones), ()),
        "whole": (mfccs, ()),
        "timing": (("log_speech_seconds",), ()),
        "profile": (mfccs + _MEASURES, ("mean", "sd")),
        "profile_by_phone": (mfccs + _MEASURES, tuple(phones)),
        "profile_by_family": (mfccs + _MEASURES, _FAMILIES),
        "profile_by_position": (mfccs + _MEASURES, tuple(map(str, range(num_positions)))),
    }
