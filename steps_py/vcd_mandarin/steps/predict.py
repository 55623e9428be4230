"""Prints a saved model's answers as TSV, for recordings that stages 0 to 3 have prepared."""

import argparse
import sys
from pathlib import Path

from vcd_mandarin.cohort.phrases import UNSURE
from vcd_mandarin.errors import raise_problems
from vcd_mandarin.model.answers import Answer, answer_all
from vcd_mandarin.model.external import score_cohort
from vcd_mandarin.model.saved import load_model
from vcd_mandarin.tables import Row, format_tsv, marked, write_tsv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prevalences", default="", metavar="CLASS=SHARE,...")
    parser.add_argument("--scores", type=Path, metavar="TSV", help="gets the scores, if diagnoses are known")
    parser.add_argument("model", type=Path)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("exp_dir", type=Path, help="the folder that holds aligned/")


def _row(answer: Answer, classes: list[str]) -> Row:
    chances = [None] * len(classes) if answer.probabilities is None else answer.probabilities.tolist()
    return {
        # "./" names the same file, and keeps a spreadsheet from taking the name for a formula.
        "file": "./" * answer.file.startswith(("=", "+", "-", "@")) + answer.file,
        "prediction": UNSURE if answer.probabilities is None else classes[answer.probabilities.argmax()],
        **{f"p_{name}": chance for name, chance in zip(classes, chances, strict=True)},
        "phonemes": " ".join(answer.phonemes),
        "reason": answer.reason,
        "trained_on": "yes" if answer.trained_on else "no",
    }


def run(args: argparse.Namespace) -> None:
    model = load_model(args.model)
    about = model.description
    priors = about.parse_prevalences(args.prevalences)
    answers = answer_all(model, args.data_dir, args.exp_dir, priors)
    sys.stdout.write(format_tsv(marked((_row(answer, model.classes) for answer in answers), about.simulated)))
    sys.stdout.flush()

    notes = about.caveats()
    if familiar := sum(answer.trained_on for answer in answers):
        notes.append(
            f"Warning: the model was trained on {familiar} of these recordings, and will flatter them."
        )
    scores, lines = score_cohort(answers, model.classes, priors)
    print("\n".join(notes + lines), file=sys.stderr)
    if args.scores:
        write_tsv(args.scores, marked(scores, about.simulated))
    raise_problems("the input", [f"{answer.file}: {answer.reason}" for answer in answers if answer.bad_file])
