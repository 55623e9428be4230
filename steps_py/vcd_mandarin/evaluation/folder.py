"""Stage 5's folder: its inputs under fixed names, and the pieces that the jobs compute."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from vcd_mandarin.arrays import Ints
from vcd_mandarin.dataset.clinical import choose_coding
from vcd_mandarin.dataset.observations import load_observations
from vcd_mandarin.dataset.study import GROUPS
from vcd_mandarin.evaluation.eligibility import check_primary, reason_not_to_validate
from vcd_mandarin.evaluation.group import Arrays, Group
from vcd_mandarin.evaluation.learning_curve import LearningCurve
from vcd_mandarin.evaluation.settings import ValidateSettings
from vcd_mandarin.evaluation.tabulate import GroupResults
from vcd_mandarin.protocol.folder import SweepFolder
from vcd_mandarin.protocol.scores import load_scores
from vcd_mandarin.settings import load_settings
from vcd_mandarin.tables import Row


class ValidationFolder:
    """It holds validate.conf, and links to stage 4's folder (`sweep`) and to any `features`."""

    def __init__(self, path: Path) -> None:
        self._path, self._sweep = path, SweepFolder(path / "sweep")
        self.settings = load_settings(ValidateSettings, path)
        self.study, protocol = self._sweep.inputs()
        check_primary(self.study, protocol, self.settings)
        self.observations = load_observations(
            self._sweep.path / "data", self._sweep.path / "aligned", path / "features"
        )
        reasons = {name: reason_not_to_validate(self.study.group(name), protocol) for name in GROUPS}
        self.skipped = {name: reason for name, reason in reasons.items() if reason}
        self.group_names = [name for name in GROUPS if name not in self.skipped]

    def group(self, name: str) -> Group:
        """Made on demand, since a group of one sex is a large copy."""
        study, observations = self.study, self.observations
        if not (rows := study.in_group(name)).all():
            study, observations = study.take(rows), observations.take(rows)
        observations = observations.with_clinical(choose_coding(observations.clinical, study.speakers))
        return Group(study, observations, load_scores(self._sweep.scores(name)), self.settings)

    def pieces(self) -> dict[str, list[str]]:
        """By group, and kind by kind, so that dealing them out in turn loads the jobs evenly."""
        return {name: list(self._pieces(name, self.group(name))) for name in self.group_names}

    def compute(self, name: str, group: Group, piece: str) -> None:
        np.savez_compressed(self._file(name, piece), allow_pickle=False, **self._pieces(name, group)[piece]())

    def results(self, name: str) -> GroupResults:
        group = self.group(name)
        return group.results(self._load(name, group.pieces()))

    def learning_curve(self, with_all: Ints) -> Iterator[Row]:
        """Of the primary result, whose own predictions are `with_all`."""
        name = self.settings.primary_group
        curve = LearningCurve(self.group(name))
        return curve.rows(list(self._load(name, curve.pieces()).values()), with_all)

    def _pieces(self, name: str, group: Group) -> dict[str, Callable[[], Arrays]]:
        return group.pieces() | (LearningCurve(group).pieces() if name == self.settings.primary_group else {})

    def _load(self, name: str, pieces: Iterable[str]) -> dict[str, Arrays]:
        return {piece: dict(np.load(self._file(name, piece))) for piece in pieces}

    def _file(self, name: str, piece: str) -> Path:
        return self._path / f"{name}.{piece}.npz"
