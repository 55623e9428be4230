"""Writes the pages. They name patients and files, so only their owner may read them."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np

from vcd_mandarin.dataset.observations import Observations, load_observations
from vcd_mandarin.findings.finding import doubt
from vcd_mandarin.model.answers import Answer
from vcd_mandarin.model.description import Description
from vcd_mandarin.report.html import render
from vcd_mandarin.report.origin import Origin, origin_of
from vcd_mandarin.report.patient.measures import comparable_sex, gauges
from vcd_mandarin.report.patient.script import shade_script
from vcd_mandarin.script.text import Script, load_script
from vcd_mandarin.tables import write_text

_LONGEST_STEM = 50  # characters, which take up to four of a file name's 255 bytes each


def page_name(answer: Answer) -> str:
    """The first file's name, then a digest of its path, patient and sound.

    So a page replaces only that of the same recording, even if a recorder gives all its files one name.
    """
    stem = re.sub(r"\W+", "_", unicodedata.normalize("NFC", Path(answer.file).stem))[:_LONGEST_STEM]
    digest = hashlib.sha256(os.fsencode("\n".join([answer.file, answer.speaker, answer.audio])))
    return f"{stem}-{digest.hexdigest()[:12]}.html"


def write_pages(
    folder: Path,
    model_dir: Path,
    about: Description,
    answers: Sequence[Answer],
    prevalences: Sequence[float] | None,
    data_dir: Path,
    exp_dir: Path,
) -> None:
    origin, script = origin_of(model_dir, about), load_script(model_dir / "script.json")
    any_decoded = any(answer.row is not None for answer in answers)
    observations = load_observations(data_dir, exp_dir / "aligned") if any_decoded else Observations({})
    usual_mask = os.umask(0o077)
    try:
        for answer in answers:
            page = render_page(about, origin, script, answer, observations, prevalences)
            # A file's name need not be Unicode, and the page must.
            write_text(folder / page_name(answer), page.encode(errors="replace").decode())
    finally:
        os.umask(usual_mask)


def render_page(
    about: Description,
    origin: Origin,
    script: Script | None,
    answer: Answer,
    observations: Observations,
    prevalences: Sequence[float] | None,
) -> str:
    probabilities = _probabilities(about, answer)
    # A recording that the model refuses is no more comparable with the study's in its measures.
    measures, sex = [], comparable_sex(about, answer.sex)
    tasks = [task for task in about.limits["tasks"] if any(take["task"] == task for take in answer.takes)]
    if probabilities:
        measures = gauges(about, observations.take(np.array([answer.row])).blocks, tasks, sex)
    weights = answer.weights
    was_read = bool(weights.by_position) and answer.takes[0]["is_reading"] == "yes"
    return render(
        "patient.html",
        about.simulated,
        about=about,
        origin=origin,
        answer=answer,
        today=date.today().isoformat(),
        warnings=[*origin.warnings, doubt("familiar_recording")] if answer.trained_on else origin.warnings,
        probabilities=probabilities,
        prevalences=prevalences and dict(zip(about.classes, prevalences, strict=True)),
        tasks=tasks,
        gauges=measures,
        compared_sex=sex,
        syllables=shade_script(script, weights) if script and was_read else [],
        phonemes=[about.named[phone] for phone in weights.favouring if phone in about.named],
    )


def _probabilities(about: Description, answer: Answer) -> dict[str, float]:
    """A close call has them too."""
    if answer.probabilities is not None:
        return dict(zip(about.classes, answer.probabilities.tolist(), strict=True))
    return dict(answer.reason.values.get("probabilities", {})) if answer.reason else {}
