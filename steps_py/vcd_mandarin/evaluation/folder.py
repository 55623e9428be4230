"""Stage 5's folder: its inputs under fixed names, and the pieces that the jobs compute."""

from pathlib import Path
from typing import Literal

import numpy as np

from vcd_mandarin.dataset.observations import load_observations
from vcd_mandarin.dataset.study import GROUPS
from vcd_mandarin.evaluation.cross_validation import OutOfFold
from vcd_mandarin.evaluation.eligibility import check_primary, reason_not_to_validate
from vcd_mandarin.evaluation.group import Group
from vcd_mandarin.evaluation.settings import ValidateSettings
from vcd_mandarin.evaluation.tabulate import GroupResults
from vcd_mandarin.protocol.folder import SweepFolder
from vcd_mandarin.protocol.scores import load_scores
from vcd_mandarin.settings import load_settings

Work = Literal["validate", "shuffle"]


class ValidationFolder:
    """It holds validate.conf and `sweep`, a link to stage 4's folder."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.settings = load_settings(ValidateSettings, path)
        sweep = SweepFolder(path / "sweep")
        self.study, protocol = sweep.inputs()
        check_primary(self.study, protocol, self.settings)
        self.observations = load_observations(sweep.path / "data", sweep.path / "aligned")
        self.groups: dict[str, Group] = {}
        self.skipped: dict[str, str] = {}
        for name in GROUPS:
            study, observations = self.study.group(name), self.observations.take(self.study.in_group(name))
            if reason := reason_not_to_validate(study, protocol):
                self.skipped[name] = reason
            else:
                self.groups[name] = Group(study, observations, load_scores(sweep.scores(name)), self.settings)

    def pieces(self, work: Work) -> list[tuple[str, int]]:
        """Group by group, so that dealing them out in turn loads the jobs evenly."""
        return [
            (name, piece)
            for name, group in self.groups.items()
            for piece in range(group.num_seeds if work == "validate" else group.num_shuffle_pieces)
        ]

    def compute(self, work: Work, name: str, piece: int) -> None:
        group = self.groups[name]
        arrays = vars(group.cross_validate(piece)) if work == "validate" else {"scores": group.shuffle(piece)}
        np.savez(self._file(work, name, piece), allow_pickle=False, **arrays)

    def results(self, name: str) -> GroupResults:
        group = self.groups[name]
        seeds = [OutOfFold(**np.load(self._file("validate", name, seed))) for seed in range(group.num_seeds)]
        files = (self._file("shuffle", name, piece) for piece in range(group.num_shuffle_pieces))
        return group.results(seeds, [np.load(file)["scores"] for file in files])

    def _file(self, work: Work, name: str, piece: int) -> Path:
        return self._path / f"{work}.{name}.{piece}.npz"
