"""Whether a model was trained on a recording. Only the study's private data directory can tell."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from vcd_mandarin.dataset.manifest import Case, read_manifest
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.errors import UserError
from vcd_mandarin.methods.registry import MAIN
from vcd_mandarin.model.description import Description
from vcd_mandarin.model.saved import Model
from vcd_mandarin.tables import read_keyed


def _training_audio(data_dir: Path, group: str) -> dict[str, str]:
    """The digest of each recording of the group."""
    digests = read_keyed(data_dir / "utt2hash")
    members = (row for row in read_manifest(data_dir) if group == "all" or row["sex"] == group[0])
    return {row["utterance"]: digests[row["utterance"]] for row in members}


def digest_of_training_audio(data_dir: Path, group: str) -> str:
    """One digest of them all, from which nothing follows about any one."""
    return hashlib.sha256(" ".join(sorted(_training_audio(data_dir, group).values())).encode()).hexdigest()


def find_training_data(about: Description, model_dir: Path, given: Path | None) -> Path | None:
    """`given`, or else data/N for a model that still lies in exp/N; None if that has other recordings."""
    run = model_dir.resolve().parent
    folder = given or run.parent.parent / "data" / run.name
    has_tables = all((folder / name).is_file() for name in ("utt2hash", "cohort.tsv"))
    if about.format == 1 or (
        has_tables and digest_of_training_audio(folder, about.group) == about.training_audio
    ):
        return folder
    if given:
        raise UserError(f"--training-data: {given} is not the data directory that this model was trained on")
    return None


def familiar_cases(
    model: Model,
    cases: Sequence[Case],
    observations: Observations,
    data_dir: Path,
    training_data: Path | None,
) -> list[bool] | None:
    """For each case, whether it has a training recording, even in another coding; None if that is unknown."""
    about = model.description
    if about.format == 1:  # which holds a digest and a vector of each
        digests = read_keyed(data_dir / "utt2hash")
        distances = model.classifier.terms[0].basis.square_distances(model.features(observations)[MAIN])
        return [
            digests[case[0]["utterance"]] in about.trained_on or bool(nearest < about.copy_distance)
            for case, nearest in zip(cases, distances.min(axis=1), strict=True)
        ]
    if training_data is None:
        return None

    from vcd_mandarin.cohort.twins import training_copies

    if (copies := training_copies(data_dir, training_data)) is None:
        return None
    used = _training_audio(training_data, about.group)
    return [any(copies.get(take["utterance"]) in used for take in case) for case in cases]
