"""What a method sees of the recordings. Nothing here knows a diagnosis."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.errors import UserError
from vcd_mandarin.methods.classifier import View
from vcd_mandarin.methods.registry import MAIN, METHODS, Method, method_named

_PENALTIES = (1.0, 0.3, 3.0)
_PART_PENALTY = (1.0,)


@dataclass(frozen=True)
class Selection:
    """Columns of a block by name, as a saved model records them."""

    block: str
    version: int
    columns: Sequence[str]
    parts: Sequence[str] = ()

    def values(self, observations: Observations) -> Floats:
        """(recordings, parts x columns), wherever those now stand in the block."""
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


def gather(selections: Sequence[Selection], observations: Observations) -> Floats:
    return np.hstack([selection.values(observations) for selection in selections], dtype=np.float64)


def available_methods(observations: Observations) -> list[Method]:
    """The methods that can be validated on these recordings."""
    blocks, found = observations.blocks, []
    for method in METHODS:
        if method.name.endswith(":"):
            found += [method_named(name) for name in blocks if name.startswith(method.name)]
        elif all(name in blocks and not np.isnan(blocks[name].values).all() for name in method.needs):
            found.append(method)
    return found


def _main_inputs(method: Method, observations: Observations) -> list[tuple[Selection, float]]:
    """Each input that has columns here, with its weight."""
    inputs = []
    for item in method.inputs:
        block = observations.blocks[item.block]
        if columns := [
            name
            for name in block.columns
            if fnmatchcase(name, item.columns) and not fnmatchcase(name, item.except_for)
        ]:
            inputs.append((Selection(item.block, block.version, columns, block.parts), item.weight))
    return inputs


def selections_of(
    method: Method, observations: Observations, phonemes: Sequence[str]
) -> dict[str, list[Selection]]:
    """The columns behind each of `views_of`, by the view's name."""
    selections = {MAIN: [selection for selection, _ in _main_inputs(method, observations)]}
    for phoneme in phonemes if method.experts else ():
        block = observations.blocks[method.experts]
        selections[phoneme] = [Selection(method.experts, block.version, block.columns, [phoneme])]
    return selections


def views_of(method: Method, observations: Observations, phonemes: Sequence[str]) -> list[View]:
    """The method's main view, then an expert for each of `phonemes` if it uses experts."""
    weights = []
    for selection, weight in _main_inputs(method, observations):
        width = len(selection.columns) * max(len(selection.parts), 1)
        weights += [weight / width] * width
    features = {
        name: gather(selections, observations)
        for name, selections in selections_of(method, observations, phonemes).items()
    }
    main = View(MAIN, features.pop(MAIN), np.array(weights), "rbf", _PENALTIES)
    return [main, *(part_view(name, values) for name, values in features.items())]


def part_view(name: str, features: Floats) -> View:
    """A linear view of one phoneme or syllable."""
    return View(name, features.astype(np.float64), np.ones(features.shape[1]), "linear", _PART_PENALTY)
