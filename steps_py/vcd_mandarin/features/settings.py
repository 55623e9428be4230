"""The settings of conf/pool.conf."""

from dataclasses import dataclass
from typing import ClassVar, Literal


@dataclass(frozen=True)
class PoolSettings:
    FILE: ClassVar[str] = "pool.conf"

    frame_labels: Literal["ppg", "script"]
    pooling: Literal["mean", "posterior"]
    min_agreement: float
    measures: bool
    copy_seconds: float
    min_copies: int

    def __post_init__(self) -> None:
        if not 0 <= self.min_agreement <= 1:
            raise ValueError("--min-agreement must be from 0 to 1")
        if self.copy_seconds < 0 or self.min_copies < 3:
            raise ValueError("--copy-seconds must be 0 or more, and --min-copies 3 or more")
        if (self.frame_labels, self.pooling) == ("script", "posterior"):
            raise ValueError("--pooling=posterior would ignore --frame-labels=script; choose one")
