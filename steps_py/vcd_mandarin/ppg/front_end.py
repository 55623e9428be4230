"""The features that a model was trained on: spectrum, pitch and normalisation."""

from pathlib import Path

from vcd_mandarin.errors import UserError
from vcd_mandarin.ppg.model_dir import ModelDir
from vcd_mandarin.ppg.options import (
    FEATURE_TYPES,
    Options,
    checked,
    feature_dim,
    is_on,
    pitch_dim,
    read_checked,
    read_options,
)

Settings = dict[str, Options]


def find_features(model: ModelDir, input_dim: int, config: Path | None, pitch: str | None) -> Settings:
    """The one choice of spectrum and pitch that gives `input_dim` values per frame."""
    spectra = _spectra(model, config)
    pitches = {
        kind: (settings, sum(pitch_dim(options) for name, options in settings.items() if name != "pitch"))
        for kind, settings in _pitches(model, pitch).items()
    }
    dims = {path: feature_dim(*spectrum) for path, spectrum in spectra.items()}
    fitting = [
        (path, kind) for path in spectra for kind in pitches if dims[path] + pitches[kind][1] == input_dim
    ]
    # Beside a high-resolution config, the plain one belongs to the recipe's GMM stages.
    fitting = [
        (path, kind) for path, kind in fitting if (path.with_stem(f"{path.stem}_hires"), kind) not in fitting
    ]

    if not fitting:
        offered = "; ".join(f"{path} gives {dim}" for path, dim in dims.items())
        added = " or ".join(map(str, sorted({dim for _, dim in pitches.values()})))
        lacks_pitch = input_dim - 3 in dims.values() and added == "0" and not pitch
        way_out = (
            f"It seems to use pitch: add pitch.conf or online_pitch.conf to {model.conf}, or give --pitch "
            "offline for Kaldi's default settings"
            if lacks_pitch
            else "Check --pitch, or name the config that it was trained with by --feature-config"
        )
        raise UserError(
            f"the network expects {input_dim} features per frame, but {offered}, "
            f"and pitch adds {added}. {way_out}"
        )
    paths = list(dict.fromkeys(path for path, _ in fitting))
    if len(paths) > 1:
        raise UserError(
            f"{' and '.join(map(str, paths))} all fit the network's {input_dim} inputs. "
            "Name the one that it was trained with by --feature-config"
        )
    if len(fitting) > 1:
        raise UserError(
            f"the network takes pitch, and {model.conf} has both pitch.conf and online_pitch.conf. "
            "Give --pitch offline if it was trained with make_mfcc_pitch.sh (AISHELL's 1a), "
            "or --pitch online if with make_mfcc_pitch_online.sh (2a)"
        )
    path, kind = fitting[0]
    feature_type, options = spectra[path]
    return {feature_type: checked(feature_type, options, path), **pitches[kind][0]}


def _spectra(model: ModelDir, config: Path | None) -> dict[Path, tuple[str, Options]]:
    """The feature type and options of each config that could be the model's."""
    if config:
        named = [name for name in FEATURE_TYPES if name in config.name]
        if len(named) != 1 or not model.first([config]):
            raise UserError(f"--feature-config {config} must be a file with mfcc, fbank or plp in its name")
        return {config: (named[0], read_options(config))}
    if model.online is not None:
        feature_type = model.online.get("feature-type", "mfcc")
        if feature_type not in FEATURE_TYPES:
            raise UserError(
                f"{model.conf}/online.conf: --feature-type={feature_type} is not mfcc, fbank or plp"
            )
        path = model.named_by(model.online, f"{feature_type}-config")
        return {path or model.conf / "online.conf": (feature_type, read_options(path))}
    spectra = {
        path: (feature_type, read_options(path))
        for feature_type in FEATURE_TYPES
        for suffix in ("_hires", "")
        if (
            path := model.in_conf(f"{feature_type}{suffix}.conf") or model.own(f"{feature_type}{suffix}.conf")
        )
    }
    if not spectra:
        raise UserError(
            f"{model.conf} has no mfcc_hires.conf, mfcc.conf or fbank.conf, so the features are unknown. "
            "Put the config that it was trained with there, or name it by --feature-config"
        )
    return spectra


def _pitches(model: ModelDir, chosen: str | None) -> dict[str, Settings]:
    """The settings of each kind of pitch ("none", "offline", "online") that the model could have."""
    offline, online = model.in_conf("pitch.conf"), model.in_conf("online_pitch.conf")
    if model.online is not None:
        chosen = chosen or ("online" if is_on(model.online, "add-pitch", False) else "none")
        online = model.named_by(model.online, "online-pitch-config") if chosen == "online" else None
    elif model.is_vosk:
        # Vosk passes pitch.conf to Kaldi's online pipeline.
        offline, online = (offline if chosen == "offline" else None), online or offline
    elif chosen == "online" and not online:
        raise UserError(f"--pitch online needs {model.conf / 'online_pitch.conf'}, which is missing")

    kinds: dict[str, Settings] = {"none": {}}
    if chosen == "offline" or (offline and not chosen):
        process = read_checked("pitch_process", model.in_conf("pitch_process.conf"))
        kinds["offline"] = {"pitch": read_checked("pitch", offline), "pitch_process": process}
    if chosen == "online" or (online and not chosen):
        kinds["online"] = {"online_pitch": read_checked("online_pitch", online)}
    return {chosen: kinds[chosen]} if chosen else kinds


def find_cmvn(model: ModelDir, extractor_stats: Path | None) -> tuple[Settings, Path | None]:
    """The normalisation of the network's input, and the global statistics if it is of the online kind."""
    if model.online is not None:
        config = model.named_by(model.online, "cmvn-config")
        options, is_online = read_options(config), config is not None
        stats = model.named_by(model.online, "global-cmvn-stats") if is_online else None
    else:
        config, stats = model.own("cmvn_opts"), model.own("global_cmvn.stats")
        options = read_options(config)
        options = read_options(model.named_by(options, "config")) | options
        options.pop("config", None)
        has_window = not {"cmn-window", "global-frames", "speaker-frames"}.isdisjoint(options)
        # Kaldi's training scripts leave global statistics beside a model only for online CMVN.
        is_online = bool(model.own("online_cmvn") or stats or has_window)
        if not (config or is_online or model.is_vosk):
            raise UserError(
                f"{model.root / 'cmvn_opts'} is missing, so the normalisation of the features is unknown. "
                'Create it with the options of training; most i-vector models have "--norm-means=false"'
            )

    if not (config or is_online) or not is_on(options, "norm-means", True):
        return {}, None
    if not is_online:
        return {"cmvn": checked("cmvn", options, config)}, None
    if not (stats := stats or extractor_stats):
        raise UserError(
            f"the model uses online CMVN, which needs {model.network.with_name('global_cmvn.stats')}"
        )
    return {"online_cmvn": checked("online_cmvn", options, config)}, stats
