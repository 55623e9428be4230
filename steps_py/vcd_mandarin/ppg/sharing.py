"""How a pdf's posterior is shared among the phones that use it."""

from vcd_mandarin.arrays import Floats
from vcd_mandarin.ppg.graph import Graph
from vcd_mandarin.ppg.phone_map import Transitions, count_pairs


def weigh_pairs(
    transitions: Transitions, phones: list[str], counts: Floats | None, phone_lm: Floats | None, den: Graph | None
) -> tuple[Floats, str]:
    pairs = count_pairs(transitions)
    if counts is not None:
        return count_pairs(transitions, counts + 1), "alignments"
    return pairs, "even"
