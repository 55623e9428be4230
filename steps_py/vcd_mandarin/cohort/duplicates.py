"""No sound may stand for two patients or two classes: the one would be tested on what the other taught."""

import itertools
from collections import defaultdict

from vcd_mandarin.cohort.records import Entry, Listing, Reason
from vcd_mandarin.cohort.twins import Take, copies_among

# The share of a passage that may also lie in its neighbour, as padded segments do.
MAX_OVERLAP = 0.25


def screen_duplicates(listing: Listing) -> None:
    """Of rows that agree, the first stays. If they disagree, nothing says which is right, and none stays."""
    by_digest = defaultdict(list)
    for entry in listing.usable():
        if entry.sound:
            by_digest[entry.sound.digest].append(entry)
    for first, *others in by_digest.values():
        for entry in others:
            _reject(entry, first, "is the same audio as")
        if not all(_agree(entry, first) for entry in others):
            _reject(first, others[0], "is the same audio as")
    _screen_overlaps(listing)
    _screen_copies([first for first, *_ in by_digest.values()])


def _screen_overlaps(listing: Listing) -> None:
    """One file may hold several patients, but no moment of one channel belongs to two."""
    passages = defaultdict(list)
    for entry in listing.usable():
        if entry.sound:
            passages[entry.source, entry.passage.channel].append(entry)
    for found in passages.values():
        found.sort(key=lambda entry: entry.passage.start)
        for first, second in itertools.pairwise(found):
            shared = first.passage.start + first.decoded.duration - second.passage.start
            if first.speaker != second.speaker and shared > second.decoded.duration * MAX_OVERLAP:
                for entry, other in (first, second), (second, first):
                    detail = (
                        f"overlaps the passage of patient {other.speaker} in {other.place}; correct the times"
                    )
                    entry.reject(Reason.DUPLICATE, detail)


def _screen_copies(entries: list[Entry]) -> None:
    """A patient's own passages may overlap, so a copy is a fault only where the rows disagree."""
    takes = [Take(entry.decoded.fingerprint, entry.wav) for entry in entries if entry.wav]
    for first, second in copies_among(takes):
        for entry, twin in itertools.permutations((entries[first], entries[second])):
            if not _agree(entry, twin):
                _reject(entry, twin, "is, but for its coding, level or length, the same audio as")


def _agree(entry: Entry, other: Entry) -> bool:
    return (entry.speaker, entry.label) == (other.speaker, other.label)


def _reject(entry: Entry, twin: Entry, relation: str) -> None:
    whose = "" if twin.speaker == entry.speaker else f", which is patient {twin.speaker}'s"
    entry.reject(Reason.DUPLICATE, f'{relation} "{twin.file}" in {twin.place}{whose}; keep one')
