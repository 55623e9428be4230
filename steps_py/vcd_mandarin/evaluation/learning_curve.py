"""What the primary method scores when it is trained on fewer patients."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from vcd_mandarin.arrays import Bools, Ints
from vcd_mandarin.dataset.study import Roster
from vcd_mandarin.evaluation import metrics
from vcd_mandarin.evaluation.cross_validation import splits, trainer_on
from vcd_mandarin.evaluation.group import Arrays, Group
from vcd_mandarin.methods.registry import method_named
from vcd_mandarin.methods.views import features_of
from vcd_mandarin.protocol.folds import first_visits
from vcd_mandarin.protocol.scores import ABSENT
from vcd_mandarin.tables import Row

_SHARES = (0.125, 0.25, 0.5, 0.75)
_MAX_SEEDS = 3
# The classifier tunes itself by leaving one patient out, which needs others of that class.
_FEWEST_OF_A_CLASS = 3


@dataclass(frozen=True)
class LearningCurve:
    """Each training fold is cut down to each of `shares`, and the test folds stay whole."""

    group: Group

    @cached_property
    def _usable(self) -> Bools:
        return self.group.observations.has_task(method_named(self.group.settings.primary_method).task)

    @cached_property
    def shares(self) -> list[float]:
        """Those of _SHARES that leave enough training patients in every class."""
        speakers, labels = self.group.study.speakers[self._usable], self.group.study.labels[self._usable]
        smallest = min(len(np.unique(speakers[labels == label])) for label in np.unique(labels))
        in_training = smallest * (1 - 1 / self.group.num_folds)
        return [share for share in _SHARES if share * in_training >= _FEWEST_OF_A_CLASS]

    def pieces(self) -> dict[str, Callable[[], Arrays]]:
        """One for each seed, by name."""
        seeds = range(min(len(self.group.scores.fold), _MAX_SEEDS) if self.shares else 0)
        return {f"curve.{seed}": partial(self._predict, seed) for seed in seeds}

    def rows(self, pieces: Sequence[Arrays], with_all: Ints) -> Iterator[Row]:
        """Rows of learning_curve.tsv. `with_all` (seeds, cases) is what the uncut folds predicted."""
        study = self.group.study
        truth = metrics.make_truth(study.labels, study.speakers)
        truth = truth.reweighted(truth.weights * self._usable)
        by_share = zip(self.shares, zip(*(piece["classes"] for piece in pieces), strict=True), strict=True)
        for share, predicted in [*by_share, (1.0, with_all)]:
            sizes = [
                len(np.unique(study.speakers[fewer_patients(study, train, share, 0)]))
                for train, _ in splits(self.group.scores.fold[0], self._usable)
            ]
            row = {"share": share, "training_patients": round(np.mean(sizes))}
            yield row | metrics.columns(
                "uar", metrics.uar(truth, metrics.hit_rate(truth, np.array(predicted)))
            )

    def _predict(self, seed: int) -> Arrays:
        """The out-of-fold classes, as (shares, cases)."""
        study, views = self.group.study, self.group.views[self.group.settings.primary_method]
        predicted = np.full((len(self.shares), len(study.labels)), ABSENT, dtype=np.int16)
        for train, test in splits(self.group.scores.fold[seed], self._usable):
            for place, share in enumerate(self.shares):
                trainer = trainer_on(study, fewer_patients(study, train, share, seed))
                scores = trainer.fit(views, calibrate=False).scores(features_of(views, test))
                predicted[place, test] = scores[:, 0].argmax(axis=1)
        return {"classes": predicted}


def fewer_patients(roster: Roster, train: Bools, share: float, seed: int) -> Bools:
    """The rows of that share of the patients in `train`, class by class. It reads no other row's label.

    With one seed, a smaller share lies within a larger one, so the curve is not jagged by luck.
    """
    first, patient = first_visits(roster.speakers[train], roster.visit[train])
    labels = roster.labels[train][first]
    shuffled = np.random.default_rng([seed, 0, 7]).permutation(len(first))
    kept = np.zeros(len(first), dtype=bool)
    for label in np.unique(labels):
        members = shuffled[labels[shuffled] == label]
        kept[members[: max(1, round(share * len(members)))]] = True
    rows = train.copy()
    rows[train] = kept[patient]
    return rows
