"""The card that goes with a saved model."""

import re
from collections.abc import Iterator

from vcd_mandarin.dataset.manifest import SPEECH, VOWEL
from vcd_mandarin.findings.finding import note
from vcd_mandarin.findings.language import ENGLISH, language
from vcd_mandarin.findings.wording import _, sentences, with_interval
from vcd_mandarin.methods.registry import WITH_ENCODER, Kind, method_named
from vcd_mandarin.model.description import Description
from vcd_mandarin.model.limits import Limits
from vcd_mandarin.tables import number


def _plain(text: object) -> str:
    """Text with a user's words in it, kept from being read as Markdown or HTML."""
    return re.sub(r"([\\`*<>\[\]|&$])", r"\\\1", str(text))


def format_card(about: Description, phonemes: list[dict[str, object]]) -> str:
    """`phonemes` describes each of `about.experts`, as findings.phonemes.described does."""
    limits = Limits(**about.limits)
    paragraphs = [
        "# " + (_("Saved model (simulated patients)") if about.simulated else _("Saved model")),
        "\n".join(f"- {_plain(finding)}" for finding in about.caveats()),
        "\n".join(f"| {' | '.join(row)} |" for row in _by_class(about)),
        _(
            "These figures are the row of `validated.tsv` for method `{method}` in group `{group}`. They "
            "come from cross-validating the procedure that was then run on all of those patients. Another "
            "clinic, microphone or text can score lower: measure that with `--labels`.",
            method=about.method,
            group=about.group,
        ),
        "## " + _("Use"),
        "    local/predict.sh THIS_FOLDER AUDIO_FILE_OR_FOLDER...",
        sentences(*_inputs(about, limits, phonemes)),
        _("It answers `unsure`, with the reason, in each of these cases:"),
        "\n".join(f"- {line}" for line in _abstentions(limits)),
        "## " + _("What it holds"),
        _(
            "Weights, means and limits over all its patients, and smoothed quartiles of each class that has "
            "five or more. It holds nothing about any one of them: no audio, measurements, digest, name, "
            "chart number or file name."
        ),
        _(
            "`am/` is the acoustic model, and `conf/` and `script.json` are the feature settings. Format "
            "{format}, written by vcd_mandarin {version}.",
            format=about.format,
            version=about.recipe_version,
        ),
    ]
    if language() != ENGLISH:
        paragraphs.append(str(note("machine_translation")))
    return "\n\n".join(paragraphs) + "\n"


def _by_class(about: Description) -> Iterator[list[str]]:
    yield [_("Class"), _("Patients"), _("Sensitivity"), _("Specificity")]
    yield ["---"] * 4
    for name, patients in zip(about.classes, about.patients, strict=True):
        rates = (
            with_interval(*(number(about.validated[f"{rate}_{name}{end}"]) for end in ("", "_low", "_high")))
            for rate in ("sensitivity", "specificity")
        )
        yield [_plain(name), str(patients), *rates]


def _inputs(about: Description, limits: Limits, phonemes: list[dict[str, object]]) -> Iterator[str]:
    yield _plain(
        _(
            "The method is “{method:method}”. It takes: {tasks:list task}.",
            method=about.method,
            tasks=limits.tasks,
        )
    )
    if method_named(about.method).kind is Kind.COMBINED:
        yield _("It also uses data from the sheet; give those with `--labels`.")
    if about.method == WITH_ENCODER:
        yield _("It needs the pretrained encoder that `encoder.json` names, and refuses any other weights.")
    if phonemes:
        yield _plain(
            _("These phonemes have a classifier of their own: {phonemes:list phoneme}.", phonemes=phonemes)
        )
    yield _("Its probabilities assume equally common classes, unless `--prevalences` is given.")


def _abstentions(limits: Limits) -> Iterator[str]:
    if SPEECH in limits.tasks:
        yield _(
            "A reading is silent or noise, or has under {least:.1f} s or over {most:.1f} s of speech.",
            least=limits.min_speech_seconds,
            most=limits.max_speech_seconds,
        )
    if limits.needs_script:
        yield _("A reading is not of the study’s text.")
    if VOWEL in limits.tasks:
        yield _("What is listed as a vowel sounds like speech.")
    yield _("The recording was sampled below {rate} Hz.", rate=limits.min_sample_rate)
    for task, ranges in limits.conditions.items():
        for measure, (low, high) in ranges.items():
            values = {"task": task, "measure": measure}
            if low is not None:
                yield _(
                    "{task:task}: “{measure:background_title}” is below {limit:.0f}.", limit=low, **values
                )
            if high is not None:
                yield _(
                    "{task:task}: “{measure:background_title}” is above {limit:.0f}.", limit=high, **values
                )
    if limits.clinical:
        yield _plain(
            _(
                "One of these columns is blank, or holds a value that it does not know: {names:list}.",
                names=limits.clinical,
            )
        )
    if limits.sex:
        yield _("The patient is of the other sex, or their sex is not given.")
    yield _(
        "The two likeliest classes differ by less than {margin:g} in probability.", margin=limits.min_margin
    )
