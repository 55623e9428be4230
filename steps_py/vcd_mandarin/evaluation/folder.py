"""Stage 5's folder: its inputs under fixed names, and the pieces that the jobs compute."""

from pathlib import Path

import numpy as np

from vcd_mandarin.dataset.observations import load_observations
from vcd_mandarin.dataset.study import GROUPS
from vcd_mandarin.evaluation.eligibility import check_primary, reason_not_to_validate
from vcd_mandarin.evaluation.group import Group
from vcd_mandarin.evaluation.settings import ValidateSettings
from vcd_mandarin.evaluation.tabulate import GroupResults
from vcd_mandarin.protocol.folder import SweepFolder
from vcd_mandarin.protocol.scores import load_scores
from vcd_mandarin.settings import load_settings


class ValidationFolder:
    """It holds validate.conf and `sweep`, a link to stage 4's folder."""

    def __init__(self, path: Path) -> None:
        self._path, self._sweep = path, SweepFolder(path / "sweep")
        self.settings = load_settings(ValidateSettings, path)
        self.study, protocol = self._sweep.inputs()
        check_primary(self.study, protocol, self.settings)
        self.observations = load_observations(self._sweep.path / "data", self._sweep.path / "aligned")
        reasons = {name: reason_not_to_validate(self.study.group(name), protocol) for name in GROUPS}
        self.skipped = {name: reason for name, reason in reasons.items() if reason}
        self.group_names = [name for name in GROUPS if name not in self.skipped]

    def group(self, name: str) -> Group:
        """Made on demand, since a group of one sex is a large copy."""
        study, observations = self.study, self.observations
        if not (rows := study.in_group(name)).all():
            study, observations = study.take(rows), observations.take(rows)
        return Group(study, observations, load_scores(self._sweep.scores(name)), self.settings)

    def pieces(self) -> dict[str, list[str]]:
        """By group, and kind by kind, so that dealing them out in turn loads the jobs evenly."""
        return {name: list(self.group(name).pieces()) for name in self.group_names}

    def compute(self, name: str, group: Group, piece: str) -> None:
        np.savez_compressed(self._file(name, piece), allow_pickle=False, **group.pieces()[piece]())

    def results(self, name: str) -> GroupResults:
        group = self.group(name)
        return group.results({piece: dict(np.load(self._file(name, piece))) for piece in group.pieces()})

    def _file(self, name: str, piece: str) -> Path:
        return self._path / f"{name}.{piece}.npz"
