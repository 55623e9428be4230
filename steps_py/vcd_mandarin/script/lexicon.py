"""Learns from a model's lexicon how its phones spell Mandarin's initials and finals.

A lexicon lists words, may lack the script's, and marks no syllables. So its Chinese words are read with the
dictionary and cut into syllables, and each unit is given the phones that are usual in it.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, pairwise
from pathlib import Path

from vcd_mandarin.phones import family_of, without_position
from vcd_mandarin.script.characters import commonest_reading, is_character, simplified
from vcd_mandarin.script.pinyin import syllable_units
from vcd_mandarin.script.units import PLACEHOLDERS, base_and_tone
from vcd_mandarin.text_files import read_text

Phones = tuple[str, ...]
Votes = defaultdict[str, defaultdict[str, float]]

# The shortest words say most, since they need the fewest cuts.
_MAX_WORDS = 20_000
_MAX_SYLLABLES = 4
_MAX_PHONES_IN_SYLLABLE = 6
# A phone is usual in a unit with this share of the votes of the commonest.
_USUAL_SHARE = 0.15
# Another model's lexicon has phones that this one lacks.
_MIN_SHARE_OF_ENTRIES = 0.95
_NUMBER = re.compile(r"[\d.]+(e-\d+)?")


@dataclass(frozen=True)
class Entry:
    readings: tuple[tuple[str, str], ...]  # an initial and a final for each syllable
    phones: Phones
    weight: float


@dataclass(frozen=True)
class PhoneSet:
    spellings: dict[str, list[str]]  # the phones of each unit
    families: dict[str, str]  # of each phone in those


def read_lexicon(path: Path, phones: Collection[str]) -> list[Entry]:
    """The Mandarin words, in characters or numbered pinyin, of a lexicon, lexiconp or align_lexicon.txt.

    Raises ValueError, with the reason, if it is no Mandarin lexicon in these `phones`.
    """
    known, spelled = set(phones), defaultdict(set)
    for word, *fields in filter(None, map(str.split, read_text(path).splitlines())):
        if (all(map(is_character, word)) and len(word) <= _MAX_SYLLABLES) or re.fullmatch(
            "[a-z]+[1-5]", word
        ):
            # Before the phones come probabilities, or the word again.
            while fields and fields[0] not in known and (fields[0] == word or _NUMBER.fullmatch(fields[0])):
                del fields[0]
            spelled[word].add(tuple(field if field in known else without_position(field) for field in fields))
    unknown = [set(spelling) - known for spellings in spelled.values() for spelling in spellings]
    if sum(map(bool, unknown)) > (1 - _MIN_SHARE_OF_ENTRIES) * len(unknown):
        raise ValueError(f"{path} has phones that the model lacks, such as {min(set().union(*unknown))}")
    entries = []
    for word in sorted(spelled, key=lambda word: 1 if word.isascii() else len(word))[:_MAX_WORDS]:
        with suppress(ValueError):
            syllables = [word] if word.isascii() else commonest_reading(simplified(word))
            readings = tuple(map(syllable_units, syllables))
            # Only one of a word's spellings is of that reading.
            weight = len(spelled[word]) ** -2
            entries += [
                Entry(readings, spelling, weight)
                for spelling in sorted(spelled[word])
                if known.issuperset(spelling)
                and 1 <= len(spelling) / len(readings) <= _MAX_PHONES_IN_SYLLABLE
            ]
    if not entries:
        raise ValueError(f'{path} has no Chinese words, on lines such as "中国 JH UH1 NG1 G UW2 AO2"')
    return entries


def learn_phone_set(entries: list[Entry]) -> PhoneSet:
    syllables = list(_syllables(entries))
    with_consonant = [entry for entry in syllables if entry.readings[0][0] not in PLACEHOLDERS]
    beginnings = [entry for entry in entries if entry.readings[0][0] not in PLACEHOLDERS]
    consonants = _usual_phones(beginnings, lambda entry: [(entry.readings[0][0], entry.phones[0])])
    vowels = _usual_phones(
        with_consonant, lambda entry: [(entry.readings[0][1], p) for p in entry.phones[1:]]
    )
    units, families = _no_votes(), _no_votes()
    for entry in syllables:
        ((initial, final),), phones = entry.readings, entry.phones
        onset = 0 if initial in PLACEHOLDERS and phones[0] in vowels else min(1, len(phones) - 1)
        while 0 < onset < len(phones) - 1 and phones[onset] in consonants:
            onset += 1
        for phone in phones[: max(onset, 1)]:
            units[initial][phone] += entry.weight
        for phone in phones[:onset]:
            families[phone][family_of(initial)] += entry.weight / onset**2
        for phone, family in zip(phones[onset:], _families_in(final, len(phones) - onset), strict=True):
            units[final][phone] += entry.weight
            families[phone][family] += entry.weight
    return PhoneSet(
        _usual(units), {phone: max(votes, key=votes.__getitem__) for phone, votes in families.items()}
    )


def _syllables(entries: list[Entry]) -> Iterator[Entry]:
    """Each word is cut where its phones are most like those that begin and end words with such syllables."""
    begins, ends = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for entry in entries:
        begins.update((unit, entry.phones[0]) for unit in (entry.readings[0][0], ""))
        ends.update(
            (unit, base_and_tone(entry.phones[-1])[0])
            for unit in (base_and_tone(entry.readings[-1][1])[0], "")
        )

    def fit(entry: Entry, cuts: tuple[int, ...]) -> float:
        # In a small lexicon the counts say little, and even lengths decide.
        total = -float(sum((end - start) ** 2 for start, end in pairwise([0, *cuts, len(entry.phones)])))
        for cut, ((_, final), (initial, _)) in zip(cuts, pairwise(entry.readings), strict=True):
            last = base_and_tone(entry.phones[cut - 1])[0]
            sides = (ends, base_and_tone(final)[0], last), (begins, initial, entry.phones[cut])
            for counts, unit, phone in sides:
                total += math.log(counts[unit, phone] + (counts["", phone] + 0.1) / len(entries))
        return total

    for entry in entries:
        options = combinations(range(1, len(entry.phones)), len(entry.readings) - 1)
        cuts = max(options, key=lambda cuts: fit(entry, cuts))
        for reading, (start, end) in zip(entry.readings, pairwise([0, *cuts, None]), strict=True):
            yield Entry((reading,), entry.phones[start:end], entry.weight)


def _families_in(final: str, count: int) -> list[str]:
    """The family of each of the `count` phones that spell `final`: the outer ones go by its outer letters."""
    if count == 1:
        return [family_of(final)]
    letters = base_and_tone(final)[0].rstrip("gxyz")
    first, last = (family_of(letter + "1") for letter in (letters[0], letters[-1]))
    return [first, *[family_of(final)] * (count - 2), last]


def _no_votes() -> Votes:
    return defaultdict(lambda: defaultdict(float))


def _usual(votes: Votes) -> dict[str, list[str]]:
    return {
        unit: sorted(phone for phone in phones if phones[phone] >= _USUAL_SHARE * max(phones.values()))
        for unit, phones in sorted(votes.items())
    }


def _usual_phones(entries: list[Entry], votes_of: Callable[[Entry], list[tuple[str, str]]]) -> set[str]:
    """The phones that are usual in some unit, given each entry's pairs of a unit and a phone."""
    votes = _no_votes()
    for entry in entries:
        for unit, phone in votes_of(entry):
            votes[unit][phone] += entry.weight
    return set().union(*_usual(votes).values())
