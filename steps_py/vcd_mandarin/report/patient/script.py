"""The script, shaded by what each syllable counted for in one answer."""

from dataclasses import dataclass

from vcd_mandarin.model.explain import Weights
from vcd_mandarin.script.text import Script

# In log odds. The darkest shade takes at least this, so that a script in which nothing counted stays pale.
_LEAST_FULL_WEIGHT = 0.25


@dataclass(frozen=True)
class Shaded:
    text: str
    phrase: int
    level: float | None  # from -1, against the answer, to 1; None if it was not heard


def shade_script(script: Script, weights: Weights) -> list[Shaded]:
    full = max(_LEAST_FULL_WEIGHT, *map(abs, weights.by_position.values()))
    levels = {position: round(weight / full, 2) for position, weight in weights.by_position.items()}
    return [
        Shaded(syllable.text, syllable.phrase, levels.get(position))
        for position, syllable in enumerate(script.syllables)
    ]
