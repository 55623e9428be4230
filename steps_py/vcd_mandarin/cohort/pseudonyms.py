"""Makes the ids of a data directory.

An id is a digest of a recording under a key, and the key is a digest of the whole cohort: all its audio, and
which recordings share a class. So the same study gets the same ids, and with them the same folds, whatever
its files are called and however its rows are ordered; and only someone who already has every recording and
every class can work out whose an id is. All ids of a kind are equally long, so utterances sort in the order
of their speakers, as Kaldi needs.
"""

import hashlib
import hmac
import itertools
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

_DIGITS = 10
_UTTERANCE = re.compile(rf"p[0-9a-f]{{{_DIGITS}}}-[0-9a-f]{{{_DIGITS}}}")


class Recorded(NamedTuple):
    patient: str
    digest: str  # of the audio
    label: str = ""


def make_ids(recordings: Sequence[Recorded], earlier: Mapping[str, Recorded]) -> list[str]:
    """An id `speaker-recording` for each. The last run's patients and recordings, `earlier`, keep theirs."""
    earlier = {utterance: was for utterance, was in earlier.items() if is_utterance_id(utterance)}
    key = _cohort_key(recordings)
    digests = defaultdict(list)
    for recording in sorted(recordings, key=lambda recording: recording.digest):
        digests[recording.patient].append(recording.digest)
    pseudonyms = _kept_pseudonyms(digests, earlier)
    taken = set(pseudonyms.values())
    for patient, found in digests.items():
        if patient not in pseudonyms:
            pseudonyms[patient] = _unused("p", key, found[0], taken)
            taken.add(pseudonyms[patient])

    kept = {(speaker_of(utterance), was.digest): utterance for utterance, was in earlier.items()}
    taken, ids = set(), []
    for patient, digest, _ in recordings:
        speaker = pseudonyms[patient]
        ids.append(kept.pop((speaker, digest), "") or _unused(f"{speaker}-", key, digest, taken))
        taken.add(ids[-1])
    return ids


def speaker_of(utterance: str) -> str:
    return utterance.partition("-")[0]


def is_utterance_id(name: str) -> bool:
    return bool(_UTTERANCE.fullmatch(name))


def _cohort_key(recordings: Sequence[Recorded]) -> bytes:
    by_class = defaultdict(list)
    for recording in recordings:
        by_class[recording.label].append(recording.digest)
    return hashlib.sha256(repr(sorted(map(sorted, by_class.values()))).encode()).digest()


def _kept_pseudonyms(digests: Mapping[str, list[str]], earlier: Mapping[str, Recorded]) -> dict[str, str]:
    """Patients are recognised by id and audio, else by audio (a corrected id), else by id (new audio)."""
    by_patient, by_audio = defaultdict(set), defaultdict(set)
    for utterance, was in earlier.items():
        by_patient[was.patient].add(speaker_of(utterance))
        by_audio[was.digest].add(speaker_of(utterance))
    heard = {
        patient: {name for digest in found for name in by_audio[digest]} for patient, found in digests.items()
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


def _unused(prefix: str, key: bytes, digest: str, taken: Container[str]) -> str:
    while True:
        digest = hmac.digest(key, (prefix + digest).encode(), "sha256").hex()
        if (name := prefix + digest[:_DIGITS]) not in taken:
            return name
