"""How a pdf's posterior is shared among the phones that use it, such as the tones of one final.

Kaldi's reference shares it as the training alignments do. Released models have none, so the shares are
then estimated from the best evidence left of how common each phone is.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.ppg.graph import Graph
from vcd_mandarin.ppg.phone_map import Transitions, count_pairs
from vcd_mandarin.ppg.tree import Tree
from vcd_mandarin.script.pinyin import syllable_units

# The weight of a phone's frequency alone, beside that of the syllables in which it reaches a pdf.
_BACKOFF = 0.1


@dataclass(frozen=True)
class Evidence:
    counts: Floats | None  # frames per transition in the alignments
    phone_lm: Graph | None
    tree: Tree | None


def weigh_pairs(
    transitions: Transitions, phones: list[str], column: Ints, evidence: Evidence
) -> tuple[Floats, str]:
    """Weights (pdfs, phones), positive exactly where a phone uses a pdf, and the name of their source.

    `column` gives the index in `phones` of each of the model's own phones.
    """
    merged = Transitions(column[transitions.phone], transitions.pdf)
    pairs = count_pairs(merged)
    if (np.count_nonzero(pairs, axis=1) <= 1).all():
        return pairs, "none"
    if evidence.counts is not None:
        return count_pairs(merged, evidence.counts + 1), "alignments"

    spread = pairs / pairs.sum(axis=0)
    if evidence.phone_lm:
        frequency = np.bincount(column, evidence.phone_lm.label_frequencies(len(column)))
        return spread * (frequency + 1e-6), "phone_lm"
    index = {name: position for position, name in enumerate(phones)}
    syllables = _mandarin_syllables()
    known = {units: count for units, count in syllables.items() if all(unit in index for unit in units)}
    if sum(known.values()) < syllables.total() / 2:
        return pairs, "transitions"

    # How often each initial (rows) comes before each final.
    bigrams = np.zeros((len(phones), len(phones)))
    for (initial, final), count in known.items():
        bigrams[index[initial], index[final]] = count
    weights = spread * (bigrams.sum(axis=0) + bigrams.sum(axis=1) + 1)
    if evidence.tree:
        weights = _BACKOFF * weights + (pairs > 0) * _through_tree(evidence.tree, bigrams, column, len(pairs))
    return weights, "dictionary"


def _through_tree(tree: Tree, bigrams: Floats, column: Ints, num_pdfs: int) -> Floats:
    variants = np.bincount(column)
    unmerged = (bigrams / np.outer(variants, variants))[np.ix_(column, column)]
    left, phone = np.nonzero(unmerged)
    weights = np.zeros((num_pdfs, len(bigrams)))
    for pdf, ids, weight in tree.count_pdfs(left + 1, phone + 1, unmerged[left, phone]):
        weights[pdf] += np.bincount(column[ids - 1], weight, len(bigrams))
    return weights


def _mandarin_syllables() -> Counter[tuple[str, str]]:
    """How often each initial and toned final occur together in pypinyin's list of words."""
    # The list is slow to load, and few models need it.
    from pypinyin.contrib.tone_convert import to_tone3
    from pypinyin.phrases_dict import phrases_dict

    syllables: Counter[tuple[str, str]] = Counter()
    for spelling, count in Counter(sounds[0] for word in phrases_dict.values() for sounds in word).items():
        with suppress(ValueError):
            syllables[syllable_units(to_tone3(spelling, neutral_tone_with_five=True))] += count
    return syllables
