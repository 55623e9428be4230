"""Stage 5 for one group, in pieces that jobs can share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.protocol.scores import GroupScores
from vcd_mandarin.study import Study
from vcd_mandarin.validation import permutation
from vcd_mandarin.validation.cross_validation import OutOfFold, cross_validate, stack
from vcd_mandarin.validation.methods import fitted_methods
from vcd_mandarin.validation.names import RECOMMENDED, TOP_OF_RANKING
from vcd_mandarin.validation.observations import Observations
from vcd_mandarin.validation.settings import ValidateSettings
from vcd_mandarin.validation.tabulate import GroupResults


@dataclass(frozen=True)
class Group:
    study: Study
    seen: Observations
    scores: GroupScores
    settings: ValidateSettings

    @property
    def phonemes(self) -> tuple[str, ...]:
        return self.scores.phonemes[1:]

    @property
    def num_seeds(self) -> int:
        return len(self.scores.fold)

    @property
    def methods(self) -> list[str]:
        return fitted_methods(self.seen)

    @property
    def num_shuffle_pieces(self) -> int:
        """One per seed, and a last one for the top of the ranking."""
        return self.settings.permutation_seeds + bool(self.phonemes)

    @property
    def _shuffled_methods(self) -> list[str]:
        primary = [self.settings.primary_method] * (self.settings.primary_method in self.methods)
        return list(dict.fromkeys(["mean_mfcc", "best_phoneme", RECOMMENDED, *primary]))

    def cross_validate(self, seed: int) -> OutOfFold:
        return cross_validate(self.study, self.seen, self.methods, self.phonemes, self.scores.fold[seed])

    def shuffle(self, piece: int) -> Floats:
        rows, num_folds = permutation.rows_to_shuffle(self.study), self.scores.inner_accuracy.shape[2]
        study, seen = self.study.take(rows), self.seen.take(rows)
        labels = permutation.shuffled_labels(study, self.settings.num_permutations)
        if piece < self.settings.permutation_seeds:
            fold = permutation.blind_folds(study, num_folds, piece)
            return permutation.shuffled_uars(study, seen, self._shuffled_methods, self.phonemes, labels, fold)
        folds = np.stack([permutation.blind_folds(study, num_folds, seed) for seed in range(self.num_seeds)])
        return permutation.top_of_ranking(study, self.phonemes, labels, folds)

    def results(self, seeds: Sequence[OutOfFold], shuffles: Sequence[Floats]) -> GroupResults:
        uars = np.mean(shuffles[: self.settings.permutation_seeds], axis=0)
        shuffled = dict(zip(self._shuffled_methods, uars, strict=True))
        if self.phonemes:
            shuffled[TOP_OF_RANKING] = shuffles[-1]
        return GroupResults(self.study, self.scores, self.methods, stack(seeds), shuffled)

    def validate(self) -> GroupResults:
        """All the pieces, in this process."""
        seeds = [self.cross_validate(seed) for seed in range(self.num_seeds)]
        return self.results(seeds, [self.shuffle(piece) for piece in range(self.num_shuffle_pieces)])
