"""Kaldi's phonetic decision tree, which gives a phone's pdf from its neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats, Ints

_PDF_CLASS_KEY = -1
_PDF_CLASSES = 3


@dataclass(frozen=True)
class _Question:
    key: int  # a position in the context window, or _PDF_CLASS_KEY
    branches: list[tuple[list[int], "_Node"]]  # the values that lead to each child
    otherwise: "_Node"


_Node = _Question | int | None


@dataclass(frozen=True)
class Tree:
    centre: int
    root: _Node

    def count_pdfs(self, left: Ints, phone: Ints, weight: Floats) -> Iterator[tuple[int, Ints, Floats]]:
        """For each pdf, the ids of the phones that reach it after the ids `left`, and with what weight."""
        context = {
            self.centre - 1: np.repeat(left, _PDF_CLASSES),
            self.centre: np.repeat(phone, _PDF_CLASSES),
        }
        # Set last: a monophone tree has no left phone, and this key takes its place.
        context[_PDF_CLASS_KEY] = np.tile(np.arange(_PDF_CLASSES), len(phone))
        pending = [(self.root, np.arange(len(phone) * _PDF_CLASSES), 1.0)]
        while pending:
            node, rows, share = pending.pop()
            if isinstance(node, int):
                yield node, context[self.centre][rows], weight[rows // _PDF_CLASSES] * share
            elif node and node.key in context:
                for values, child in node.branches:
                    matches = np.isin(context[node.key][rows], values)
                    pending.append((child, rows[matches], share))
                    rows = rows[~matches]
                pending.append((node.otherwise, rows, share))
            elif node:
                # The phone on the right is unknown, so every answer is taken as equally likely.
                children = [*(child for _, child in node.branches), node.otherwise]
                pending += [(child, rows, share / len(children)) for child in children]


def parse_tree(text: str) -> Tree:
    """Read what `copy-tree --binary=false` prints."""
    _, _, centre, _, *body = text.split()
    return Tree(int(centre), _parse_node(token for token in body if token not in "(){}["))


def _parse_node(tokens: Iterator[str]) -> _Node:
    kind = next(tokens)
    if kind == "NULL":
        return None
    number = int(next(tokens))
    if kind == "CE":
        return number
    if kind == "TE":
        return _Question(number, [([value], _parse_node(tokens)) for value in range(int(next(tokens)))], None)
    values = [int(token) for token in iter(tokens.__next__, "]")]
    return _Question(number, [(values, _parse_node(tokens))], _parse_node(tokens))
