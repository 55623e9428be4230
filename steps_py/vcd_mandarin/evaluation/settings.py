"""The settings of conf/validate.conf."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from vcd_mandarin.methods.registry import METHODS


@dataclass(frozen=True)
class ValidateSettings:
    FILE: ClassVar[str] = "validate.conf"

    primary_group: Literal["all", "male", "female"]
    primary_method: str
    num_permutations: int
    permutation_seeds: int
    significance: float
    ppv_prevalences: tuple[float, ...]

    def __post_init__(self) -> None:
        choices = [method.name for method in METHODS if method.can_be_primary]
        if self.primary_method not in choices:
            raise ValueError(f"--primary-method={self.primary_method}: expected {' or '.join(choices)}")
        if not 199 <= self.num_permutations <= 99_999:
            raise ValueError("--num-permutations must be from 199 to 99999")
        if self.permutation_seeds < 1:
            raise ValueError("--permutation-seeds must be 1 or more")
        if not all(0 < share < 1 for share in self.ppv_prevalences):
            raise ValueError("--ppv-prevalences must be shares above 0 and below 1, such as 0.05,0.2")
        if not 1 / (self.num_permutations + 1) <= self.significance < 0.5:
            raise ValueError("--significance must be below 0.5, and at least 1 / (--num-permutations + 1)")
