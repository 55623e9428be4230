"""What each reader gives: a file's sound, block by block."""

from collections.abc import Iterator
from dataclasses import dataclass

from vcd_mandarin.arrays import Floats
from vcd_mandarin.cohort.records import BadAudio, Reason

BLOCK_SAMPLES = 1 << 16


@dataclass(frozen=True)
class Block:
    channels: Floats  # (channels, samples); full scale is 1
    rate: int
    codec: str


Blocks = Iterator[Block]


def truncated() -> BadAudio:
    return BadAudio(Reason.TRUNCATED, "is truncated (its end is missing); copy or export it again")


def damaged() -> BadAudio:
    return BadAudio(Reason.UNREADABLE, "is damaged or is not audio; copy or export it again")
