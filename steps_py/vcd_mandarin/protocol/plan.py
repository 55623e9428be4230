"""What the sweep covers: which groups, which phonemes, which folds, and in which job."""

from collections.abc import Sequence

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.dataset.study import Roster, Study
from vcd_mandarin.phones import WHOLE, is_silence
from vcd_mandarin.protocol.folds import assign_folds, first_visits
from vcd_mandarin.protocol.settings import ProtocolSettings


def patients_by_class(study: Study, among: Bools | None = None) -> Ints:
    """(classes,) patients by their first diagnosis; only those with a recording `among` if given."""
    first, patient = first_visits(study.speakers, study.visit)
    counted = first if among is None else first[np.unique(patient[among])]
    return np.bincount(study.labels[counted], minlength=len(study.classes))


def patients_by_any_visit(study: Roster) -> Ints:
    """(classes,) patients with that diagnosis at any visit."""
    return np.array([len(set(study.speakers[study.labels == label])) for label in range(len(study.classes))])


def reason_to_skip(study: Roster, settings: ProtocolSettings) -> str:
    """Why a group cannot be cross-validated, or "" if two classes have a patient for each fold."""
    # By any visit, as stage 0 counts: in a before-and-after study, no first visit has the second class.
    patients = patients_by_any_visit(study)
    if not patients.any():
        return "no patient is known to be of this sex"
    if np.count_nonzero(patients >= settings.num_folds) >= 2:
        return ""
    found = ", ".join(f"{count} {name}" for name, count in zip(study.classes, patients, strict=True))
    needed = settings.num_folds
    return f"{needed} folds need two classes of at least {needed} patients each, and it has {found}"


def phoneme_features(study: Study, phoneme: str) -> tuple[Floats, Bools]:
    """The mean MFCCs (recordings, coefficients), and which recordings have the phoneme."""
    if phoneme == WHOLE:
        return study.features.whole, study.features.has_speech
    index = study.features.phones.index(phoneme)
    return study.features.pooled[:, index], study.features.counts[:, index] > 0


def ranked_phonemes(study: Study, settings: ProtocolSettings) -> list[str]:
    """The whole recording, then each phoneme that more than `min_patients` patients have."""
    patient = np.unique(study.speakers, return_inverse=True)[1]
    return [WHOLE] + [
        phone
        for phone, counts in zip(study.features.phones, study.features.counts.T, strict=True)
        if not is_silence(phone) and len(np.unique(patient[counts > 0])) > settings.min_patients
    ]


def outer_folds(study: Study, settings: ProtocolSettings) -> Ints:
    """(seeds, recordings): the one assignment that serves every phoneme and method."""
    patients = study.speakers, study.labels, study.visit
    return np.stack([assign_folds(*patients, settings.num_folds, seed) for seed in range(settings.num_seeds)])


def share_out(sizes: Sequence[int], num_jobs: int) -> Ints:
    """A job, from 0, for each item of `sizes` recordings: the largest first, to the least loaded job."""
    # Solver steps and the length of each both grow with the rows, but so slowly that time is near linear.
    costs = np.array(sizes, dtype=np.float64) ** 1.2
    load, job = np.zeros(num_jobs), np.empty(len(sizes), dtype=np.int64)
    for item in np.argsort(-costs, kind="stable"):
        job[item] = load.argmin()
        load[job[item]] += costs[item]
    return job
