"""How much each syllable of the script tells, as shades for the page and for a figure."""

import math
from dataclasses import dataclass

import matplotlib
from matplotlib.colors import Normalize, to_hex

from vcd_mandarin.findings.results import Results
from vcd_mandarin.findings.wording import pronunciation
from vcd_mandarin.report.plotting import INK, SHADES
from vcd_mandarin.script.pinyin import pinyin_of

_DARK = 0.6


@dataclass(frozen=True)
class Tile:
    text: str
    sound: str
    phrase: int
    uar: float
    is_clear: bool  # its interval lies above chance
    background: str
    ink: str


def shade_scale(results: Results) -> Normalize:
    """From chance to at least halfway to perfect, so that noise alone stays pale."""
    chance = results.primary.number("chance")
    scores = (
        row.number("uar") for row in results.table("position_evidence", group=results.group) if row["uar"]
    )
    return Normalize(chance, max([(1 + chance) / 2, *scores]), clip=True)


def shade(level: float) -> tuple[str, str]:
    """The colour of a level from 0 to 1, and one for text upon it."""
    return to_hex(matplotlib.colormaps[SHADES](float(level))), "#ffffff" if level > _DARK else INK


def tiles(results: Results) -> list[Tile]:
    if not results.script:
        return []
    scale, chance = shade_scale(results), results.primary.number("chance")
    found = []
    for syllable, row in zip(
        results.script.syllables, results.table("position_evidence", group=results.group), strict=True
    ):
        uar, low = row.number("uar"), row.number("uar_low")
        colours = ("#ffffff", INK) if math.isnan(uar) else shade(float(scale(uar)))
        found.append(
            Tile(
                syllable.text,
                pronunciation(pinyin_of(*syllable.readings[0])),
                syllable.phrase,
                uar,
                low > chance,
                *colours,
            )
        )
    return found
