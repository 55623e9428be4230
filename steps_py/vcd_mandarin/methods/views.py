"""What a method sees of the cases. Nothing here knows a diagnosis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import groupby

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.errors import UserError
from vcd_mandarin.methods.registry import MAIN, METHODS, VOICE_MEANS, Input, Kernel, Method, method_named
from vcd_mandarin.methods.ridge import standardiser

# A tie in UAR goes to the first.
_PENALTIES: dict[Kernel, tuple[float, ...]] = {"rbf": (1.0, 0.3, 3.0), "linear": (5.0, 2.0, 12.0)}
_EXPERT_PENALTY = (1.0,)


@dataclass(frozen=True)
class Selection:
    """Columns of a block by name, as a saved model records them."""

    block: str
    extractor: str
    version: int
    task: str
    columns: Sequence[str]
    parts: Sequence[str] = ()

    def values(self, observations: Observations) -> Floats:
        """(cases, parts x columns), wherever those now stand in the block."""
        if not (has_task := observations.has_task(self.task)).any():
            return np.full((len(has_task), self.width), np.nan)
        try:
            block = observations.blocks[self.block]
            found = block.select(self.columns, self.parts)
        except KeyError as error:
            raise UserError(
                f'the model needs {error} of the features "{self.block}", which these recordings lack. '
                "Give it features made with its own acoustic model, script and settings"
            ) from None
        if block.version != self.version:
            raise UserError(
                f'the model needs version {self.version} of the features "{self.block}", and these are '
                f"version {block.version}. Use the release that trained it, or train it again"
            )
        return found

    @property
    def width(self) -> int:
        return len(self.columns) * max(len(self.parts), 1)


@dataclass(frozen=True)
class View:
    """One description of the cases, and how to fit it."""

    name: str
    features: Floats  # (cases, columns); NaN where unknown
    column_weights: Floats
    kernel: Kernel
    penalties: tuple[float, ...]
    nuisance: Floats | None = None  # (directions, columns): what rooms and microphones change most
    selections: tuple[Selection, ...] = ()  # the names of the columns


def features_of(views: Sequence[View], rows: Ints | Bools | slice = slice(None)) -> dict[str, Floats]:
    return {view.name: view.features[rows] for view in views}


def gather(selections: Sequence[Selection], observations: Observations) -> Floats:
    return np.hstack([selection.values(observations) for selection in selections], dtype=np.float64)


def available_methods(observations: Observations) -> list[Method]:
    """The methods that can be validated on these cases."""
    blocks, found = observations.blocks, []
    for method in METHODS:
        if method.name.endswith(":"):
            found += [method_named(name) for name in blocks if name.startswith(method.name)]
        elif all(name in blocks and not np.isnan(blocks[name].values).all() for name in method.needs):
            found.append(method)
    return [method for method in found if not method.inputs or _chosen(method.inputs, observations)]


def views_of(method: Method, observations: Observations, phonemes: Sequence[str]) -> list[View]:
    """The method's main view. If it uses experts, the voice's means and each of `phonemes` follow."""
    views = [_view(MAIN, method.inputs, observations, method.kernel, _PENALTIES[method.kernel])]
    if method.experts in observations.blocks:
        experts = {VOICE_MEANS: Input("profile", parts="mean", except_for="mfcc_*")}
        experts |= {phoneme: Input(method.experts, parts=phoneme) for phoneme in phonemes}
        views += [
            _view(name, [item], observations, "linear", _EXPERT_PENALTY) for name, item in experts.items()
        ]
    return views


def part_view(name: str, features: Floats) -> View:
    """A linear view of one phoneme or syllable, as it is."""
    return View(name, features.astype(np.float64), np.ones(features.shape[1]), "linear", _EXPERT_PENALTY)


def _matching(names: Sequence[str], pattern: str) -> tuple[str, ...]:
    """A phone's own name may hold the signs of a pattern."""
    return (pattern,) if pattern in names else tuple(name for name in names if fnmatchcase(name, pattern))


def _chosen(inputs: Sequence[Input], observations: Observations) -> list[tuple[Selection, Input]]:
    """The columns of each input that has any here."""
    chosen = []
    for item in inputs:
        if block := observations.blocks.get(item.block):
            left_out, parts = _matching(block.columns, item.except_for), _matching(block.parts, item.parts)
            columns = tuple(name for name in _matching(block.columns, item.columns) if name not in left_out)
            if columns and (parts or not block.parts):
                chosen.append(
                    (Selection(item.block, block.extractor, block.version, block.task, columns, parts), item)
                )
    return chosen


def _view(
    name: str,
    inputs: Sequence[Input],
    observations: Observations,
    kernel: Kernel,
    penalties: tuple[float, ...],
) -> View:
    chosen = _chosen(inputs, observations)
    selections = tuple(selection for selection, _ in chosen)
    weights = np.concatenate(
        [np.full(selection.width, item.weight / selection.width) for selection, item in chosen]
    )
    features = gather(selections, observations)
    nuisance = _nuisance(chosen, observations, standardiser(features, weights).scale)
    return View(name, features, weights, kernel, penalties, nuisance, selections)


def _nuisance(
    chosen: Sequence[tuple[Selection, Input]], observations: Observations, scale: Floats
) -> Floats | None:
    """The main components of the blocks' shifts, extractor by extractor, in the features' own units.

    They are never more than a quarter of the columns, or a third of the simulated conditions.
    """
    directions, start = [], 0
    for _, together in groupby(chosen, key=lambda pair: pair[0].extractor):
        inputs = dict(together)
        blocks = {selection: observations.blocks[selection.block] for selection in inputs}
        columns = slice(start, start := start + sum(selection.width for selection in blocks))
        shifts = [
            replace(block, values=block.shifts).select(selection.columns, selection.parts)
            for selection, block in blocks.items()
            if block.shifts is not None
        ]
        if shifts:
            raw = np.hstack(shifts, dtype=np.float64)
            scaled = raw * scale[columns]
            wanted = min(item.ignored_directions for item in inputs.values())
            count = min(wanted, raw.shape[1] // 4, len(raw) // 3)
            strongest = np.linalg.eigh(scaled @ scaled.T)[1][:, ::-1][:, :count]
            directions.append(np.zeros((count, len(scale))))
            directions[-1][:, columns] = strongest.T @ raw
    return np.vstack(directions) if directions else None
