"""Makes the ids of a data directory from the audio alone.

A digest of a chart number can be reversed by trying every number; a digest of a recording cannot. It is
also the same whatever the files are called and however the rows are ordered. All ids of a kind are
equally long, so utterances sort in the order of their speakers, as Kaldi needs.
"""

import hashlib
import itertools
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence

_DIGITS = 10
_UTTERANCE = re.compile(rf"(p[0-9a-f]{{{_DIGITS}}})-([0-9a-f]{{{_DIGITS}}})")


def make_ids(recordings: Sequence[tuple[str, str]], earlier: Mapping[str, str]) -> list[str]:
    """An id `speaker-recording` for each (patient, audio digest).

    `earlier` maps the last run's utterance ids to their patients, who keep their pseudonyms.
    """
    digests = defaultdict(list)
    for patient, digest in sorted(recordings, key=lambda recording: recording[1]):
        digests[patient].append(digest)
    pseudonyms = _kept_pseudonyms(digests, earlier)
    taken = set(pseudonyms.values())
    for patient, found in digests.items():
        if patient not in pseudonyms:
            pseudonyms[patient] = _unused("p", _rehash(f"speaker {found[0]}"), taken)
            taken.add(pseudonyms[patient])

    ids: dict[str, None] = {}
    for patient, digest in recordings:
        ids[_unused(f"{pseudonyms[patient]}-", digest, ids)] = None
    return list(ids)


def speaker_of(utterance: str) -> str:
    return utterance.partition("-")[0]


def is_utterance_id(name: str) -> bool:
    return bool(_UTTERANCE.fullmatch(name))


def _kept_pseudonyms(digests: Mapping[str, list[str]], earlier: Mapping[str, str]) -> dict[str, str]:
    """Patients are recognised by id and audio, else by audio (a corrected id), else by id (new audio)."""
    by_patient, by_audio = defaultdict(set), defaultdict(set)
    for utterance, patient in earlier.items():
        if match := _UTTERANCE.fullmatch(utterance):
            by_patient[patient].add(match[1])
            by_audio[match[2]].add(match[1])
    heard = {
        patient: {name for digest in found for name in by_audio[digest[:_DIGITS]]}
        for patient, found in digests.items()
    }
    claims: Iterable[tuple[str, set[str]]] = itertools.chain(
        ((patient, heard[patient] & by_patient[patient]) for patient in digests),
        heard.items(),
        ((patient, by_patient[patient]) for patient in digests),
    )
    kept: dict[str, str] = {}
    taken: set[str] = set()
    for patient, names in claims:
        if patient not in kept and (free := names - taken):
            kept[patient] = min(free)
            taken.add(kept[patient])
    return kept


def _unused(prefix: str, digest: str, taken: Container[str]) -> str:
    while (name := prefix + digest[:_DIGITS]) in taken:
        digest = _rehash(digest)
    return name


def _rehash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
