"""Names for the columns of release 0.1.0, whose work folders and saved models knew them only by position."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vcd_mandarin.archives import read_scp
from vcd_mandarin.arrays import Floats
from vcd_mandarin.dataset.manifest import SPEECH
from vcd_mandarin.phones import read_phones
from vcd_mandarin.script.text import load_script

_MEASURES = (
    *("pitch", "harmonicity", "harmonicity_low", "harmonicity_mid", "harmonicity_high", "cepstral_peak"),
    *("first_harmonic", "tilt", "level", "pitch_change", "level_change", "spectrum_change"),
)
_FAMILIES = ("open", "mid", "front", "back", "glide", "stop", "aspirate", "sonorant", "fricative", "pause")


def index(num_mfccs: int, phones_txt: Path, script_json: Path) -> dict[str, dict[str, Any]]:
    """What blocks.json would have said."""
    mfccs, phones = tuple(f"mfcc_{place}" for place in range(num_mfccs)), tuple(read_phones(phones_txt))
    positions = tuple(f"tenth_{place}" for place in range(10))
    if script := load_script(script_json):
        positions = tuple(f"syllable_{place}" for place in range(len(script.syllables)))
    layouts = {
        "pooled": ("pooled", mfccs, phones),
        "counts": ("pooled", phones, ()),
        "whole": ("pooled", mfccs, ()),
        "timing": ("profile", ("log_speech_seconds",), ()),
        "profile": ("profile", mfccs + _MEASURES, ("mean", "sd")),
        "profile_by_phone": ("profile", mfccs + _MEASURES, phones),
        "profile_by_family": ("profile", mfccs + _MEASURES, _FAMILIES),
        "profile_by_position": ("profile", mfccs + _MEASURES, positions),
    }
    return {
        name: {"extractor": extractor, "version": 1, "task": SPEECH, "columns": columns, "parts": parts}
        for name, (extractor, columns, parts) in layouts.items()
    }


def index_of_work_folder(aligned_dir: Path) -> dict[str, dict[str, Any]]:
    num_mfccs = len(next(iter(read_scp(aligned_dir / "whole.scp").values())))
    return index(num_mfccs, aligned_dir / "phones.txt", aligned_dir / "script.json")


def read_arrays(aligned_dir: Path, name: str) -> Mapping[str, Floats]:
    """The timing was in a third row of the profile."""
    if name not in ("profile", "timing"):
        return read_scp(aligned_dir / f"{name}.scp")
    profiles = read_scp(aligned_dir / "profile.scp")
    return {key: rows[:2] if name == "profile" else rows[2, :1] for key, rows in profiles.items()}
