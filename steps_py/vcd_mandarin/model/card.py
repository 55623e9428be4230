"""The card that goes with a saved model."""

import re

from vcd_mandarin.model.description import Description
from vcd_mandarin.model.limits import Limits


def _plain(text: str) -> str:
    """A user's words, kept from being read as Markdown or HTML."""
    return re.sub(r"([\\`*<>\[\]|&$])", r"\\\1", text)


def format_card(about: Description) -> str:
    limits = Limits(**about.limits)
    caveats = "\n".join(f"- {_plain(str(line))}" for line in about.caveats())
    classes = "\n".join(
        f"| {_plain(name)} | {patients} | {float(about.validated[f'sensitivity_{name}']):.1%} "
        f"| {float(about.validated[f'specificity_{name}']):.1%} |"
        for name, patients in zip(about.classes, about.patients, strict=True)
    )
    inputs = "the voice, sex and age" if "demographics" in about.blocks else "the voice only"
    experts = (
        f" Phonemes with a classifier of their own: {_plain(', '.join(about.experts))}."
        if about.experts
        else ""
    )
    text = "is no reading of the study's text" if limits.needs_script else "is silent"
    return f"""# Saved model{" (simulated patients)" if about.simulated else ""}

{caveats}

| Class | Patients | Sensitivity | Specificity |
|---|---|---|---|
{classes}

These figures are the row of `validated.tsv` for method `{about.method}` in group `{about.group}`.
They come from cross-validating the procedure that was then run on all of those patients. Another clinic,
microphone or text can score lower: measure that with `--labels`.

## Use

    local/predict.sh THIS_FOLDER AUDIO_FILE_OR_FOLDER...

The model uses {inputs}.{experts}
Its probabilities assume equally common classes, unless `--prevalences` is given.

It answers `unsure` for a recording that {text}, is noise, has under
{limits.min_speech_seconds:.1f} s or over {limits.max_speech_seconds:.1f} s of speech, or was sampled below \
{limits.min_sample_rate} Hz.

## What it holds

Weights, and means and limits over all its patients. It holds nothing about any one of them: no audio,
measurements, digest, name, chart number or file name.

`am/` is the acoustic model, and `conf/` and `script.json` are the feature settings.
Format {about.format}, written by vcd_mandarin {about.recipe_version}.
"""
