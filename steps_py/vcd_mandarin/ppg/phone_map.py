"""From a transition model's pdfs to the phones of a posteriorgram."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.phones import without_position


@dataclass(frozen=True)
class Transitions:
    """The phone (id - 1) and pdf of each transition, in the order of transition ids."""

    phone: Ints
    pdf: Ints


def parse_transitions(text: str) -> Transitions:
    """Read what show-transitions prints when each phone is named by its id."""
    pairs = []
    for state in text.split("Transition-state ")[1:]:
        header, *arcs = state.splitlines()
        phone = int(re.findall(r"phone = (\d+)", header)[0])
        # A chain topology has a forward pdf, then a self-loop pdf; the others have one for both.
        pdfs = re.findall(r"pdf = (\d+)", header)
        pairs += [(phone - 1, int(pdfs[-1 if "self-loop" in arc else 0])) for arc in arcs]
    return Transitions(*np.array(pairs).T)


def merge_positions(phones: list[str]) -> tuple[list[str], Ints]:
    """The phones without their word positions (_B, _E, _I, _S), and the new index of each of `phones`."""
    is_marked = any(all(f"{name[:-2]}_{mark}" in phones for mark in "BEIS") for name in phones)
    plain = [without_position(name) for name in phones] if is_marked else phones
    index = {name: position for position, name in enumerate(dict.fromkeys(plain))}
    return list(index), np.array([index[name] for name in plain])


def count_pairs(transitions: Transitions, weights: Floats | None = None) -> Floats:
    """The sum of `weights`, or the number of transitions, for each pair: (pdfs, phones)."""
    counts = np.zeros((transitions.pdf.max() + 1, transitions.phone.max() + 1))
    np.add.at(counts, (transitions.pdf, transitions.phone), 1 if weights is None else weights)
    return counts


def tied_phones(counts: Floats, phones: list[str]) -> list[list[str]]:
    """The groups of phones that have all their pdfs in common, each with its most frequent phone first."""
    groups = defaultdict(list)
    for phone in np.argsort(-counts.sum(axis=0), kind="stable"):
        groups[(counts[:, phone] > 0).tobytes()].append(phones[phone])
    return sorted(group for group in groups.values() if len(group) > 1)
