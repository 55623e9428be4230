"""A saved model's answer for each file, from the output of stages 0 to 3."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vcd_mandarin.archives import read_scp
from vcd_mandarin.arrays import Floats
from vcd_mandarin.cohort.records import Reason
from vcd_mandarin.dataset.observations import load_observations
from vcd_mandarin.findings.finding import Finding, doubt
from vcd_mandarin.findings.results import Results
from vcd_mandarin.methods.registry import MAIN
from vcd_mandarin.model.explain import phoneme_weights
from vcd_mandarin.model.limits import Limits
from vcd_mandarin.model.saved import Model
from vcd_mandarin.phones import read_families, read_ties
from vcd_mandarin.tables import number, read_keyed, read_tsv

_PHONEMES_SHOWN = 3


@dataclass(frozen=True)
class Answer:
    file: str
    speaker: str
    diagnosis: str  # the class in the sheet, if any
    reason: Finding | None = None  # why the model abstains
    probabilities: Floats | None = None
    phonemes: list[str] = field(default_factory=list)
    sex: str = ""
    age: float = np.nan
    audio: str = ""  # a digest
    trained_on: bool = False
    bad_file: bool = False


def answer_all(model: Model, data_dir: Path, exp_dir: Path, prevalences: Sequence[float]) -> list[Answer]:
    """One answer per file, in the order that they were given."""
    answers = {answer.file: answer for answer in _not_decoded(data_dir)}
    if read_keyed(data_dir / "wav.scp"):
        answers |= {answer.file: answer for answer in _decoded(model, data_dir, exp_dir, prevalences)}
    order = (data_dir / "order.txt").read_text(encoding="utf-8", errors="surrogateescape")
    return [answers[file] for file in order.split("\n")[:-1]]


def _not_decoded(data_dir: Path) -> Iterator[Answer]:
    for row in read_tsv(data_dir / "excluded.tsv"):
        reason = doubt("bad_file", reason=row["reason"], detail=row["detail"])
        bad_file = row["reason"] not in (Reason.SILENT, Reason.TOO_SHORT)
        yield Answer(row["file"], row["speaker"], row["class"], reason, bad_file=bad_file)


def _decoded(model: Model, data_dir: Path, exp_dir: Path, prevalences: Sequence[float]) -> Iterator[Answer]:
    aligned_dir = exp_dir / "aligned"
    observations = load_observations(data_dir, aligned_dir)
    keys, digests = (
        {row["utterance"]: row for row in read_tsv(data_dir / "key.tsv")},
        read_keyed(data_dir / "utt2hash"),
    )
    phone_ids, positions = read_scp(aligned_dir / "ali.scp"), read_scp(aligned_dir / "positions.scp")
    about = model.description
    limits, probabilities = Limits(**about.limits), model.probabilities(observations, prevalences)
    nearest = model.classifier.terms[0].basis.square_distances(model.features(observations)[MAIN]).min(axis=1)

    phones, ties = observations.blocks["counts"].columns, read_ties(aligned_dir)
    families = read_families(aligned_dir, phones)

    for row, known in enumerate(Results(data_dir, exp_dir).recordings):
        utterance = known["utterance"]
        reason = limits.reason_to_abstain(known)
        if not reason and "demographics" in about.blocks and not (known["sex"] or known["age"]):
            reason = doubt("needs_sex_and_age")
        weights = phoneme_weights(
            model,
            observations.take(np.array([row])),
            families,
            phone_ids[utterance] - 1,
            positions[utterance],
        )
        heaviest = [index for index in np.argsort(-weights)[:_PHONEMES_SHOWN] if weights[index] > 0]
        yield Answer(
            keys[utterance]["file"],
            keys[utterance]["original_speaker"],
            known["class"],
            reason,
            probabilities=None if reason else probabilities[row],
            phonemes=[] if reason else [ties.name_of(phones[index]) for index in heaviest],
            sex=known["sex"],
            age=number(known["age"]),
            audio=digests[utterance],
            trained_on=digests[utterance] in about.trained_on or nearest[row] < about.copy_distance,
        )
