"""The config files from which a job's Kaldi programs take a model's settings."""

from pathlib import Path

from vcd_mandarin.ppg.form import EXTRACTOR_FILES
from vcd_mandarin.ppg.options import FEATURE_TYPES, Options
from vcd_mandarin.tables import write_text

_NO_PITCH_NOISE = {"delta-pitch-noise-stddev": "0"}

_FIXED = {
    # A shorter recording could give an empty matrix. Left out, it is reported by name at the end.
    **{name: {"dither": "0", "allow-downsample": "true", "min-duration": "0.05"} for name in FEATURE_TYPES},
    "pitch_process": _NO_PITCH_NOISE,
    "online_pitch": _NO_PITCH_NOISE,
    "ivector": {
        "cmvn-config": "conf/ivector_cmvn.conf",
        "splice-config": "conf/ivector_splice.conf",
        "num-threads": "1",
        **{option: f"model/ivector/{name}" for option, name in EXTRACTOR_FILES.items()},
    },
}


def write_job_configs(folder: Path, settings: dict[str, Options]) -> None:
    """Write conf/SECTION.conf for programs that run in `folder`, where `model` is the imported model."""
    for section, options in settings.items():
        lines = (f"--{name}={value}\n" for name, value in (options | _FIXED.get(section, {})).items())
        write_text(folder / "conf" / f"{section}.conf", "".join(lines))
