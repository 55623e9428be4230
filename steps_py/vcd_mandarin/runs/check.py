"""Checks every settings file before any stage starts."""

import difflib
import sys
from pathlib import Path

from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.errors import UserError
from vcd_mandarin.evaluation.settings import ValidateSettings
from vcd_mandarin.features.settings import PoolSettings
from vcd_mandarin.methods.registry import WITH_ENCODER
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.recipe import RECIPE
from vcd_mandarin.settings import load_settings


def check_settings(inputs: dict[str, str]) -> None:
    conf_dir = Path(inputs["conf_dir"])
    known = [path.name for path in (RECIPE / "conf").glob("*.conf")]
    # Other files are let be, since a Kaldi user's conf/ holds many; a near miss would be silently unused.
    for path in conf_dir.iterdir():
        near = difflib.get_close_matches(path.name.lower().removesuffix(".txt"), known, n=1, cutoff=0.85)
        if near and not (conf_dir / near[0]).exists():
            raise UserError(f"{path} would not be read; rename it to {near[0]}, or move it away")

    own = [name for name in sorted(known) if (conf_dir / name).exists()]
    if own and not conf_dir.samefile(RECIPE / "conf"):
        print(f"Settings from {conf_dir}: {', '.join(own)}", file=sys.stderr)

    load_settings(CohortSettings, conf_dir)
    load_settings(ProtocolSettings, conf_dir)
    if load_settings(ValidateSettings, conf_dir).primary_method == WITH_ENCODER and "encoder" not in inputs:
        raise UserError(f"--primary-method={WITH_ENCODER} in validate.conf needs an --encoder")
    if load_settings(PoolSettings, conf_dir).frame_labels == "script" and inputs["script"] == "none":
        raise UserError("--frame-labels=script in pool.conf needs a --script, and this run has none")
