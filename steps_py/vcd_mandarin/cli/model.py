"""Stage 6, and predictions with its model."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from vcd_mandarin.cohort.records import UNSURE
from vcd_mandarin.errors import raise_problems
from vcd_mandarin.findings.finding import caveat, doubt
from vcd_mandarin.tables import Row, format_tsv, marked, write_tsv

if TYPE_CHECKING:
    from vcd_mandarin.model.answers import Answer


def save_model(
    data_dir: Path,
    exp_dir: Path,
    *,
    conf_dir: Path | None = None,
    channel: int | None = None,
    out: Path | None = None,
) -> None:
    """Stage 6: fits the primary method on all its patients, and saves it as EXP_DIR/model or --out."""
    from vcd_mandarin.model.build import build_model

    build_model(data_dir, exp_dir, conf_dir, channel, out or exp_dir / "model")


def check_model(
    model: Path, *, prevalences: str = "", pages: Path | None = None, report: Path | None = None
) -> None:
    """Checks a saved model and the prevalences meant for it.

    Prints its usual task, the extractors that it and those outputs need, and its audio channel if it has one.
    A second line has its clinical inputs.
    """
    from vcd_mandarin.model.description import read_description

    about = read_description(model)
    about.parse_prevalences(prevalences)
    extractors = set(about.extractors)
    if pages:
        extractors |= {"profile", *(f"praat_{task}" for task in about.limits["tasks"])}
    if report:
        extractors.add("background")
    print(about.limits["tasks"][0], ",".join(sorted(extractors)), about.channel or "")
    print(",".join(about.clinical_coding))


def predict(
    model: Path,
    data_dir: Path,
    exp_dir: Path,
    *,
    prevalences: str = "",
    scores: Path | None = None,
    training_data: Path | None = None,
    pages: Path | None = None,
    report: Path | None = None,
) -> None:
    """Prints a saved model's answers as TSV, for recordings that stages 0 to 3 have prepared."""
    from vcd_mandarin.model.answers import answer_all
    from vcd_mandarin.model.familiar import find_training_data
    from vcd_mandarin.model.saved import load_model

    saved = load_model(model)
    about = saved.description
    priors = about.parse_prevalences(prevalences)
    answers = answer_all(saved, data_dir, exp_dir, priors, find_training_data(about, model, training_data))
    rows = [_row(answer, saved.classes) for answer in answers]
    if pages:
        from vcd_mandarin.report.patient.page import page_name

        rows = [{**row, "page": pages / page_name(answer)} for row, answer in zip(rows, answers, strict=True)]
    sys.stdout.write(format_tsv(marked(rows, about.simulated)))
    sys.stdout.flush()

    notes = about.caveats()
    if familiar := sum(bool(answer.trained_on) for answer in answers):
        notes.append(doubt("familiar_recordings", count=familiar))
    if any(answer.trained_on is None for answer in answers):
        notes.append(caveat("training_not_checked"))
    cohort = None
    if any(answer.diagnosis for answer in answers):
        from vcd_mandarin.model.external import score_cohort

        cohort = score_cohort(answers, saved.classes, priors)
        notes += cohort.findings()
    print(*notes, sep="\n", file=sys.stderr)
    if scores:
        write_tsv(scores, marked(cohort.rows() if cohort else [], about.simulated))
    if pages:
        from vcd_mandarin.report.patient.page import write_pages

        write_pages(pages, model, about, answers, priors if prevalences else None, data_dir, exp_dir)
    if report:
        from vcd_mandarin.report.external.page import write_external_report

        write_external_report(
            report, model, about, cohort, priors if prevalences else None, data_dir, exp_dir
        )
    raise_problems("the input", [f"{answer.file}: {answer.reason}" for answer in answers if answer.bad_file])


def _row(answer: "Answer", classes: list[str]) -> Row:
    chances = [None] * len(classes) if answer.probabilities is None else answer.probabilities.tolist()
    return {
        # "./" names the same file, and keeps a spreadsheet from taking the name for a formula.
        "file": "./" * answer.file.startswith(("=", "+", "-", "@")) + answer.file,
        "prediction": UNSURE if answer.probabilities is None else classes[answer.probabilities.argmax()],
        **{f"p_{name}": chance for name, chance in zip(classes, chances, strict=True)},
        "phonemes": " ".join(answer.phonemes),
        "reason": str(answer.reason or ""),
        "trained_on": {True: "yes", False: "no", None: "unknown"}[answer.trained_on],
        **({"other_files": "; ".join(answer.files[1:])} if answer.files[1:] else {}),
    }
