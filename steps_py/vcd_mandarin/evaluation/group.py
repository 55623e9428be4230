"""Stage 5 for one group, in pieces that jobs can share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.dataset.study import Study
from vcd_mandarin.evaluation import permutation
from vcd_mandarin.evaluation.cross_validation import OutOfFold, cross_validate, stack
from vcd_mandarin.evaluation.names import TOP_OF_RANKING
from vcd_mandarin.evaluation.settings import ValidateSettings
from vcd_mandarin.evaluation.shuffles import Design, blind_folds, choose_design
from vcd_mandarin.evaluation.tabulate import GroupResults
from vcd_mandarin.methods.registry import BEST_PHONEME, MEAN_MFCC, Kind, method_named
from vcd_mandarin.methods.views import View, available_methods, views_of
from vcd_mandarin.protocol.scores import GroupScores

Arrays = Mapping[str, NDArray[Any]]
_PHONEMES_A_PIECE = 20


@dataclass(frozen=True)
class Group:
    study: Study
    observations: Observations
    scores: GroupScores
    settings: ValidateSettings

    @property
    def phonemes(self) -> tuple[str, ...]:
        return self.scores.phonemes[1:]

    @property
    def num_folds(self) -> int:
        return int(self.scores.inner_accuracy.shape[2])

    @cached_property
    def methods(self) -> list[str]:
        """Those that the shared classifier fits."""
        return [method.name for method in available_methods(self.observations) if method.inputs]

    @cached_property
    def views(self) -> dict[str, list[View]]:
        return {name: views_of(method_named(name), self.observations, self.phonemes) for name in self.methods}

    def pieces(self) -> dict[str, Callable[[], Arrays]]:
        """By name. None takes much longer than one seed's cross-validation."""
        found: dict[str, Callable[[], Arrays]] = {}
        for seed in range(len(self.scores.fold)):
            found[f"validate.{seed}"] = partial(self._cross_validate, seed)
        for seed, fold in product(range(self.settings.permutation_seeds), range(self.num_folds)):
            found[f"shuffle.{seed}.{fold}"] = partial(self._shuffle, seed, fold)
        for start in range(0, len(self.phonemes), _PHONEMES_A_PIECE):
            found[f"ranking.{start}"] = partial(self._shuffle_ranking, start)
        return found

    def results(self, pieces: Mapping[str, Arrays]) -> GroupResults:
        def named(start: str) -> list[Arrays]:
            return [arrays for name, arrays in pieces.items() if name.startswith(start)]

        roster = self.study.take(self._design.rows)
        uars: dict[str, list[Floats]] = {}
        for seed in range(self.settings.permutation_seeds):
            folds = named(f"shuffle.{seed}.")
            for method in folds[0]:
                predicted = np.max([fold[method] for fold in folds], axis=0)
                uars.setdefault(method, []).append(permutation.shuffled_uars(roster, self._labels, predicted))
        shuffled = {method: np.mean(seeds, axis=0) for method, seeds in uars.items()}
        if self.phonemes:
            shuffled[TOP_OF_RANKING] = np.max([piece["top"] for piece in named("ranking.")], axis=0)
        found = stack([OutOfFold(**seed) for seed in named("validate.")])
        return GroupResults(
            self.study,
            self.observations,
            self.scores,
            self.settings,
            self.methods,
            found,
            self._design,
            shuffled,
        )

    def validate(self) -> GroupResults:
        """All the pieces, in this process."""
        return self.results({name: compute() for name, compute in self.pieces().items()})

    def _cross_validate(self, seed: int) -> Arrays:
        fold = self.scores.fold[seed]
        return vars(cross_validate(self.study, self.observations, self.views, self.phonemes, fold))

    @cached_property
    def _design(self) -> Design:
        return choose_design(self.study)

    @cached_property
    def _labels(self) -> Ints:
        return self._design.labels(self.study, self.settings.num_permutations)

    def _shuffle(self, seed: int, fold: int) -> Arrays:
        """One fold's predictions (the design's cases, sets) by each voice method and the primary one."""
        study, rows = self.study, self._design.rows
        labels = np.zeros((len(study.labels), self._labels.shape[1]), int)
        train, test = np.zeros((2, len(study.labels)), bool)
        labels[rows], test[rows] = self._labels, blind_folds(study.take(rows), self.num_folds, seed) == fold
        train[rows] = ~test[rows]

        predicted = {}
        for name, views in self.views.items():
            method = method_named(name)
            if method.kind == Kind.VOICE or name == self.settings.primary_method:
                usable = self.observations.has_task(method.task)
                predicted[name] = permutation.predict_shuffled(
                    study, views, labels, train & usable, test & usable
                )
            if name == MEAN_MFCC:
                best = permutation.predict_by_best_phoneme(
                    study, self.phonemes, labels, train, predicted[name]
                )
                predicted[BEST_PHONEME] = best
        return {name: classes[rows] for name, classes in predicted.items()}

    def _shuffle_ranking(self, start: int) -> Arrays:
        study = self.study.take(self._design.rows)
        folds = np.stack([blind_folds(study, self.num_folds, seed) for seed in range(len(self.scores.fold))])
        phonemes = self.phonemes[start : start + _PHONEMES_A_PIECE]
        tops = (
            permutation.top_of_ranking(study, phonemes, sets, folds)
            for sets in permutation.batches(self._labels)
        )
        return {"top": np.concatenate(list(tops))}
