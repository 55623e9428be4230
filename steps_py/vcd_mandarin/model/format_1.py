"""Reads a saved model of format 1 as one of today's, by naming what it left unsaid."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vcd_mandarin.dataset import release_1
from vcd_mandarin.findings.finding import doubt
from vcd_mandarin.methods.registry import MAIN
from vcd_mandarin.settings import read_conf

_KALDI_NUM_CEPS = 13
OWN_FIELDS = ("trained_on", "copy_distance")
# It checks neither the recording conditions nor close calls, and answers without knowing the sex.
_LIMITS = {"needs_sex": False, "tasks": ["speech"], "conditions": {}, "min_margin": 0}


def migrate_description(fields: dict[str, Any], folder: Path) -> dict[str, Any]:
    num_mfccs = int(read_conf(folder / "conf" / "mfcc.conf").get("num-ceps", _KALDI_NUM_CEPS))
    index = release_1.index(num_mfccs, folder / "am" / "phones.txt", folder / "script.json")

    def select(block: str, among: slice = slice(None)) -> dict[str, Any]:
        return {"block": block, **index[block], "columns": index[block]["columns"][among]}

    main = [select("whole")]
    if fields["method"] != "mean_mfcc":
        main = [select("timing")]
        for block in ("profile", "profile_by_family", "profile_by_position"):
            main += [select(block, slice(num_mfccs)), select(block, slice(num_mfccs, None))]
    if fields["method"] == "recommended_with_demographics":
        main.append(
            {"block": "demographics", "extractor": "", "version": 0, "task": "", "columns": ["male", "age"]}
        )
    experts = {phone: [select("profile_by_phone") | {"parts": [phone]}] for phone in fields["experts"]}
    doubts = [doubt("stored_sentence", text=text).to_json() for text in fields["doubts"]]
    return fields | {
        "columns": {MAIN: main, **experts},
        "doubts": doubts,
        "limits": fields["limits"] | _LIMITS,
    }


def migrate_arrays(stored: Mapping[str, Any]) -> dict[str, Any]:
    return {**stored, "inverse_temperature": stored["sharpness"]}
