"""The settings of conf/validate.conf."""

from dataclasses import dataclass
from typing import ClassVar, Literal


@dataclass(frozen=True)
class ValidateSettings:
    FILE: ClassVar[str] = "validate.conf"

    primary_group: Literal["all", "male", "female"]
    primary_method: Literal["recommended", "mean_mfcc", "recommended_with_demographics"]
    num_permutations: int
    permutation_seeds: int
    significance: float

    def __post_init__(self) -> None:
        if not 199 <= self.num_permutations <= 99_999:
            raise ValueError("--num-permutations must be from 199 to 99999")
        if self.permutation_seeds < 1:
            raise ValueError("--permutation-seeds must be 1 or more")
        if not 1 / (self.num_permutations + 1) <= self.significance < 0.5:
            raise ValueError("--significance must be below 0.5, and at least 1 / (--num-permutations + 1)")
