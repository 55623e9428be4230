"""The options of Kaldi's feature programs that a model may set.

Only listed names with plain values pass. Kaldi's other options take file names, which it runs as
commands if they end in "|", and an imported model may come from someone else.
"""

import re
from pathlib import Path

from vcd_mandarin.errors import UserError

Options = dict[str, str]

FEATURE_TYPES = ("mfcc", "fbank", "plp")

_SPECTRUM = """blackman-coeff energy-floor frame-length frame-shift high-freq htk-compat low-freq num-mel-bins
    preemphasis-coefficient raw-energy remove-dc-offset round-to-power-of-two sample-frequency snip-edges
    subtract-mean use-energy vtln-high vtln-low vtln-warp window-type """
_PITCH = """delta-pitch frame-length frame-shift frames-per-chunk lowpass-cutoff lowpass-filter-width max-f0
    max-frames-latency min-f0 nccf-ballast nccf-ballast-online penalty-factor preemphasis-coefficient
    recompute-frame resample-frequency sample-frequency simulate-first-pass-online snip-edges soft-min-f0
    upsample-filter-width """
_PITCH_PROCESS = """add-delta-pitch add-normalized-log-pitch add-pov-feature add-raw-log-pitch delay
    delta-pitch-scale delta-window normalization-left-context normalization-right-context pitch-scale
    pov-offset pov-scale """
_CMVN = "norm-means norm-vars skip-dims "
_ONLINE_CMVN = _CMVN + "cmn-window global-frames speaker-frames"

_ALLOWED = {
    "mfcc": _SPECTRUM + "cepstral-lifter num-ceps",
    "fbank": _SPECTRUM + "use-log-fbank use-power",
    "plp": _SPECTRUM + "cepstral-lifter cepstral-scale compress-factor lpc-order num-ceps",
    "pitch": _PITCH,
    "pitch_process": _PITCH_PROCESS,
    "online_pitch": _PITCH + _PITCH_PROCESS,
    "cmvn": _CMVN,
    "online_cmvn": _ONLINE_CMVN,
    "ivector": "ivector-period max-count min-post num-gselect online-cmvn-iextractor posterior-scale",
    "ivector_cmvn": _ONLINE_CMVN,
    "ivector_splice": "left-context right-context",
}

# What the recipe decides itself (noise, audio handling, files), and what matters only to a live decoder.
_IGNORED = """allow-downsample allow-upsample channel debug-mel delta-pitch-noise-stddev dither srand verbose
    max-feature-vectors min-duration greedy-ivector-extractor max-remembered-frames use-most-recent-ivector
    cmvn-config diag-ubm global-cmvn-stats ivector-extractor lda-matrix splice-config"""


def read_options(path: Path | None) -> Options:
    """The `--name=value` settings of a Kaldi config or `*_opts` file; none if `path` is None."""
    text = re.sub("#.*", "", path.read_text(encoding="utf-8", errors="replace")) if path else ""
    options = {}
    for setting in re.split(r"(?:^|\s)--", text)[1:]:
        name, *value = re.split(r"\s*=\s*|\s+", setting.strip(), maxsplit=1)
        options[name.lower().replace("_", "-")] = value[0] if value else "true"
    return options


def checked(section: str, options: Options, source: object) -> Options:
    """Those of `options` that shape the features of `section`. Anything unknown is an error."""
    kept = {name: value for name, value in options.items() if name not in _IGNORED.split()}
    for name, value in kept.items():
        if name not in _ALLOWED[section].split() or not re.fullmatch(r"[\w.:+-]+", value):
            raise UserError(f"{source}: --{name}={value} is not a {section} setting that this recipe applies")
    return kept


def read_checked(section: str, path: Path | None) -> Options:
    return checked(section, read_options(path), path)


def is_on(options: Options, name: str, default: bool) -> bool:
    return options[name].lower() in ("true", "t", "1") if name in options else default


def number(options: Options, name: str, default: float) -> float:
    try:
        return float(options.get(name, default))
    except ValueError:
        raise UserError(f"the model's setting --{name}={options[name]} is not a number") from None


def feature_dim(feature_type: str, options: Options) -> int:
    if feature_type == "fbank":
        return int(number(options, "num-mel-bins", 23)) + is_on(options, "use-energy", False)
    return int(number(options, "num-ceps", 13))


def pitch_dim(options: Options) -> int:
    usual = ("add-pov-feature", "add-normalized-log-pitch", "add-delta-pitch")
    return sum(is_on(options, name, True) for name in usual) + is_on(options, "add-raw-log-pitch", False)
