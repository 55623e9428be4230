"""What a method sees of the cases. Nothing here knows a diagnosis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import groupby

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.errors import UserError
from vcd_mandarin.methods.registry import (
    CONTROL,
    MAIN,
    METHODS,
    VOICE_MEANS,
    Input,
    Kernel,
    Method,
    method_named,
)
from vcd_mandarin.methods.ridge import mean_and_sd

# A tie in UAR goes to the first.
_PENALTIES: dict[Kernel, tuple[float, ...]] = {"rbf": (1.0, 0.3, 3.0), "linear": (5.0, 2.0, 12.0)}
_EXPERT_PENALTY = (1.0,)
# A column loses most of its weight once conditions add this share of its variance in the cohort.
_TOLERATED_VARIANCE = 0.2


@dataclass(frozen=True)
class Selection:
    """Columns of a block by name, as a saved model records them."""

    block: str
    extractor: str
    version: int
    task: str
    columns: Sequence[str]
    parts: Sequence[str] = ()
    weights: str = ""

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
        if block.weights != self.weights:
            raise UserError(
                f"the model needs the encoder with the weights {self.weights[:12]}, and these features come "
                f"from {block.weights[:12]}. Give it features made with its own encoder"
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
        elif all(
            any(not np.isnan(blocks[name].values).all() for name in _matching(list(blocks), pattern))
            for pattern in method.needs
        ):
            found.append(method)
    return [method for method in found if not method.inputs or _chosen(method.inputs, observations)]


def views_of(method: Method, observations: Observations, phonemes: Sequence[str]) -> list[View]:
    """The method's main view. If it uses experts, the voice's means and each of `phonemes` follow.

    Among them is the background, which is no expert: the others must tell more than it does.
    """
    views = [_view(MAIN, method.inputs, observations, method.kernel, _PENALTIES[method.kernel])]
    if method.experts in observations.blocks:
        experts = {VOICE_MEANS: Input("profile", parts="mean", except_for="mfcc_*")}
        if "background_speech" in observations.blocks:
            experts[CONTROL] = Input("background_speech")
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
        for name in _matching(list(observations.blocks), item.block):
            block = observations.blocks[name]
            left_out, parts = _matching(block.columns, item.except_for), _matching(block.parts, item.parts)
            columns = tuple(
                column for column in _matching(block.columns, item.columns) if column not in left_out
            )
            if columns and (parts or not block.parts):
                origin = block.extractor, block.version, block.task
                chosen.append((Selection(name, *origin, columns, parts, block.weights), item))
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
    weights, nuisance = _without_conditions(chosen, observations, features, weights)
    return View(name, features, weights, kernel, penalties, nuisance, selections)


def _without_conditions(
    chosen: Sequence[tuple[Selection, Input]], observations: Observations, features: Floats, weights: Floats
) -> tuple[Floats, Floats | None]:
    """Column weights and nuisance directions that keep rooms and microphones out, extractor by extractor."""
    spread = mean_and_sd(features)[1]
    inverse_sd = np.divide(1, spread, out=np.zeros(len(weights)), where=spread > 0)
    weights, directions, start = weights.copy(), [], 0
    for _, together in groupby(chosen, key=lambda pair: pair[0].extractor):
        inputs = dict(together)
        blocks = {selection: observations.blocks[selection.block] for selection in inputs}
        columns = slice(start, start := start + sum(selection.width for selection in blocks))
        by_block = [
            replace(block, values=block.shifts).select(selection.columns, selection.parts)
            for selection, block in blocks.items()
            if block.shifts is not None
        ]
        if by_block:
            shifts, item = np.hstack(by_block, dtype=np.float64), next(iter(inputs.values()))
            in_sds = shifts * inverse_sd[columns]
            if item.discount_sensitive:
                weights[columns] = _discounted(weights[columns], in_sds)
            strongest = _main_components(in_sds * np.sqrt(weights[columns]), item.ignored_directions)
            directions.append(np.zeros((len(strongest), len(weights))))
            directions[-1][:, columns] = strongest @ shifts
    return weights, np.vstack(directions) if directions else None


def _discounted(weights: Floats, shifts: Floats) -> Floats:
    """The same total weight, moved away from the columns that `shifts` (conditions, columns) move most."""
    kept = weights / (1 + np.mean(shifts**2, axis=0) / _TOLERATED_VARIANCE) ** 1.5
    return np.asarray(kept * weights.sum() / kept.sum())


def _main_components(shifts: Floats, wanted: int) -> Floats:
    """(components, conditions). They are never more than a quarter of the columns, or half the conditions."""
    count = min(wanted, shifts.shape[1] // 4, len(shifts) // 2)
    return np.asarray(np.linalg.eigh(shifts @ shifts.T)[1][:, ::-1][:, :count].T)
