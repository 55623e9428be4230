"""The settings of conf/protocol.conf."""

import math
from dataclasses import dataclass
from typing import ClassVar

KERNELS = ("linear", "rbf")
SCALE = "scale"


@dataclass(frozen=True)
class ProtocolSettings:
    FILE: ClassVar[str] = "protocol.conf"

    min_patients: int
    num_folds: int
    num_seeds: int
    inner_folds: int
    svm_c: tuple[float, ...]
    svm_gamma: tuple[str, ...]
    svm_kernel: tuple[str, ...]
    nn_hidden: tuple[int, ...]
    nn_learning_rate: float
    nn_epochs: int
    nn_batch_size: int

    def __post_init__(self) -> None:
        gammas = [gamma for gamma in self.svm_gamma if gamma != SCALE]
        rules = [
            (self.min_patients >= 0, "--min-patients must be 0 or more"),
            (self.num_folds >= 2, "--num-folds must be 2 or more"),
            (self.num_seeds >= 1, "--num-seeds must be 1 or more"),
            (self.inner_folds >= 2, "--inner-folds must be 2 or more"),
            (self.svm_c and all(map(_is_positive, self.svm_c)), "--svm-c must list positive numbers"),
            (
                self.svm_gamma and all(map(_is_positive, gammas)),
                f'--svm-gamma must list positive numbers or "{SCALE}"',
            ),
            (
                self.svm_kernel and set(self.svm_kernel) <= set(KERNELS),
                "--svm-kernel must list linear, rbf or both",
            ),
            (all(width >= 1 for width in self.nn_hidden), "--nn-hidden must list widths of 1 or more"),
            (_is_positive(self.nn_learning_rate), "--nn-learning-rate must be a positive number"),
            (self.nn_epochs >= 1, "--nn-epochs must be 1 or more"),
            (self.nn_batch_size >= 1, "--nn-batch-size must be 1 or more"),
        ]
        if broken := [message for holds, message in rules if not holds]:
            raise ValueError("; ".join(broken))


def _is_positive(value: float | str) -> bool:
    try:
        return 0 < float(value) < math.inf
    except ValueError:
        return False
