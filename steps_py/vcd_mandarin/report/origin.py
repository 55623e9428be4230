"""What a page says of the study that a saved model comes from."""

from dataclasses import dataclass
from pathlib import Path

from vcd_mandarin.findings.finding import Finding, Question, doubt
from vcd_mandarin.model.description import Description
from vcd_mandarin.runs.outdated import is_outdated


@dataclass(frozen=True)
class Origin:
    warnings: list[Finding]  # against relying on the model at all
    questions: list[Question]
    scope: list[Finding]  # what the model is for
    doubts: list[Finding]  # the gravest first


def origin_of(model_dir: Path, about: Description) -> Origin:
    warnings = []
    if not about.credited:
        warnings.append(doubt("credit_not_recorded" if about.credited is None else "model_not_credited"))
    if is_outdated(model_dir):
        warnings.append(doubt("outdated_model"))
    questions = list(map(Question.from_json, about.questions))
    doubts = list(map(Finding.from_json, about.doubts))
    # The footer, the banner and the first question say these.
    said = (
        ["research_only", "model_simulated", "expected_uar"]
        if questions
        else ["research_only", "model_simulated"]
    )
    scope = [found for found in about.caveats() if found.code not in said and found not in doubts]
    return Origin(warnings, questions, scope, doubts)
