"""A saved model's answer for each case, from the output of stages 0 to 3."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vcd_mandarin.archives import read_scp
from vcd_mandarin.arrays import Floats
from vcd_mandarin.cohort.records import Reason
from vcd_mandarin.dataset.manifest import SPEECH, first_filled, read_cases
from vcd_mandarin.dataset.observations import load_observations
from vcd_mandarin.findings.finding import Finding, doubt
from vcd_mandarin.findings.results import Results
from vcd_mandarin.model.explain import Weights, weigh
from vcd_mandarin.model.familiar import familiar_cases
from vcd_mandarin.model.limits import Limits
from vcd_mandarin.model.saved import Model
from vcd_mandarin.phones import read_families, read_phones, read_ties
from vcd_mandarin.tables import number, read_keyed, read_tsv

_PHONEMES_SHOWN = 3


@dataclass(frozen=True)
class Answer:
    files: list[str]  # of one visit, speech first
    speaker: str
    diagnosis: str  # the class in the sheet, if any
    reason: Finding | None = None  # why the model abstains
    probabilities: Floats | None = None
    phonemes: list[str] = field(default_factory=list)
    sex: str = ""
    age: float = np.nan
    audio: str = ""  # a digest
    trained_on: bool | None = False  # None if that could not be checked
    bad_file: bool = False
    case: str = ""  # with `speaker`, this names the visit
    takes: list[dict[str, str]] = field(default_factory=list)  # what is known of each of `files`
    row: int | None = None  # among the observations; None for a file that could not be used
    weights: Weights = field(default_factory=Weights)

    @property
    def file(self) -> str:
        return self.files[0]


def answer_all(
    model: Model, data_dir: Path, exp_dir: Path, prevalences: Sequence[float], training_data: Path | None
) -> list[Answer]:
    """One answer per case or unusable file, in the order that the files were given."""
    answers = list(_not_decoded(data_dir))
    if read_keyed(data_dir / "wav.scp"):
        answers += _decoded(model, data_dir, exp_dir, prevalences, training_data)
    order = (data_dir / "order.txt").read_text(encoding="utf-8", errors="surrogateescape").split("\n")
    place = {file: index for index, file in enumerate(order)}
    return sorted(answers, key=lambda answer: min(place[file] for file in answer.files))


def _not_decoded(data_dir: Path) -> Iterator[Answer]:
    for row in read_tsv(data_dir / "excluded.tsv"):
        reason = doubt("bad_file", reason=row["reason"], detail=row["detail"])
        bad_file = row["reason"] not in (Reason.SILENT, Reason.TOO_SHORT)
        yield Answer(
            [row["file"]],
            row["speaker"],
            row["class"],
            reason,
            sex=row["sex"],
            age=number(row["age"]),
            bad_file=bad_file,
            case=row["case"],
            takes=[row],
        )


def _decoded(
    model: Model, data_dir: Path, exp_dir: Path, prevalences: Sequence[float], training_data: Path | None
) -> Iterator[Answer]:
    aligned_dir, limits = exp_dir / "aligned", Limits(**model.description.limits)
    cases, observations = read_cases(data_dir), load_observations(data_dir, aligned_dir)
    observations = observations.with_clinical(model.description.clinical_coding)
    facts = {row["utterance"]: row for row in Results(data_dir, exp_dir).recordings}
    keys = {row["utterance"]: row for row in read_tsv(data_dir / "key.tsv")}
    digests = read_keyed(data_dir / "utt2hash")
    phones, ties = read_phones(aligned_dir / "phones.txt"), read_ties(aligned_dir)
    families = read_families(aligned_dir, phones)
    phone_ids, positions = read_scp(aligned_dir / "ali.scp"), read_scp(aligned_dir / "positions.scp")
    probabilities = model.probabilities(observations, prevalences)
    familiar = familiar_cases(model, cases, observations, data_dir, training_data)

    for row, case in enumerate(cases):
        first, sex, age = case[0]["utterance"], first_filled(case, "sex"), first_filled(case, "age")
        reason = limits.reason_to_abstain(
            [facts[take["utterance"]] for take in case], observations.blocks, row
        )
        if not reason and "demographics" in model.description.blocks and not (sex or age):
            reason = doubt("needs_sex_and_age")
        if not reason and limits.is_close_call(probabilities[row]):
            reason = doubt(
                "close_call", probabilities=dict(zip(model.classes, probabilities[row].tolist(), strict=True))
            )
        weights = Weights()
        if not reason and case[0]["task"] == SPEECH:
            one = observations.take(np.array([row]))
            weights = weigh(model, one, families, phone_ids[first] - 1, positions[first])
        yield Answer(
            [keys[take["utterance"]]["file"] for take in case],
            keys[first]["original_speaker"],
            case[0]["class"],
            reason,
            probabilities=None if reason else probabilities[row],
            phonemes=[ties.name_of(phone) for phone in weights.favouring[:_PHONEMES_SHOWN]],
            sex=sex,
            age=number(age),
            audio=digests[first],
            trained_on=None if familiar is None else familiar[row],
            case=keys[first]["case"],
            takes=[facts[take["utterance"]] for take in case],
            row=row,
            weights=weights,
        )
