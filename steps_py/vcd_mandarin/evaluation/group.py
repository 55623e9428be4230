"""Stage 5 for one group, in pieces that jobs can share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.dataset.study import Study
from vcd_mandarin.evaluation import permutation
from vcd_mandarin.evaluation.cross_validation import OutOfFold, cross_validate, stack
from vcd_mandarin.evaluation.names import TOP_OF_RANKING
from vcd_mandarin.evaluation.settings import ValidateSettings
from vcd_mandarin.evaluation.tabulate import GroupResults
from vcd_mandarin.methods.registry import BEST_PHONEME, MEAN_MFCC, RECOMMENDED, Method
from vcd_mandarin.methods.views import available_methods
from vcd_mandarin.protocol.scores import GroupScores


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
    def num_seeds(self) -> int:
        return len(self.scores.fold)

    @property
    def methods(self) -> list[Method]:
        """Those that the shared classifier fits."""
        return [method for method in available_methods(self.observations) if method.inputs]

    @property
    def num_shuffle_pieces(self) -> int:
        """One per seed, and a last one for the top of the ranking."""
        return self.settings.permutation_seeds + bool(self.phonemes)

    @property
    def _shuffled_methods(self) -> list[str]:
        names = [MEAN_MFCC, BEST_PHONEME, RECOMMENDED]
        names += [method.name for method in self.methods if method.name == self.settings.primary_method]
        return list(dict.fromkeys(names))

    def cross_validate(self, seed: int) -> OutOfFold:
        return cross_validate(
            self.study, self.observations, self.methods, self.phonemes, self.scores.fold[seed]
        )

    def shuffle(self, piece: int) -> Floats:
        rows, num_folds = permutation.rows_to_shuffle(self.study), self.scores.inner_accuracy.shape[2]
        study, observations = self.study.take(rows), self.observations.take(rows)
        labels = permutation.shuffled_labels(study, self.settings.num_permutations)
        if piece < self.settings.permutation_seeds:
            fold = permutation.blind_folds(study, num_folds, piece)
            return permutation.shuffled_uars(
                study, observations, self._shuffled_methods, self.phonemes, labels, fold
            )
        folds = np.stack([permutation.blind_folds(study, num_folds, seed) for seed in range(self.num_seeds)])
        return permutation.top_of_ranking(study, self.phonemes, labels, folds)

    def results(self, seeds: Sequence[OutOfFold], shuffles: Sequence[Floats]) -> GroupResults:
        uars = np.mean(shuffles[: self.settings.permutation_seeds], axis=0)
        shuffled = dict(zip(self._shuffled_methods, uars, strict=True))
        if self.phonemes:
            shuffled[TOP_OF_RANKING] = shuffles[-1]
        return GroupResults(
            self.study, self.scores, [method.name for method in self.methods], stack(seeds), shuffled
        )

    def validate(self) -> GroupResults:
        """All the pieces, in this process."""
        seeds = [self.cross_validate(seed) for seed in range(self.num_seeds)]
        return self.results(seeds, [self.shuffle(piece) for piece in range(self.num_shuffle_pieces)])
