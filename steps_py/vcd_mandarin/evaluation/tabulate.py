"""Turns one group's predictions into the rows of stage 5's tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.dataset.study import Study
from vcd_mandarin.evaluation import metrics
from vcd_mandarin.evaluation.cross_validation import OutOfFold, choose_best_phoneme, predict_majority
from vcd_mandarin.evaluation.permutation import p_value, rows_to_shuffle
from vcd_mandarin.methods.registry import BEST_PHONEME, MAJORITY, MEAN_MFCC, RECOMMENDED, method_named
from vcd_mandarin.protocol.scores import ABSENT, GroupScores

Rows = Iterator[dict[str, object]]


@dataclass(frozen=True)
class Predictions:
    classes: Ints  # (seeds, recordings)
    probabilities: Floats | None  # (seeds, recordings, classes)


def _one_sided_p(lead: metrics.Estimate) -> float:
    if np.isnan(lead.error):
        return 1.0
    return NormalDist().cdf(-lead.value / max(lead.error, 1e-9))


class GroupResults:
    """`found` has an axis of seeds. `shuffled` maps a statistic to its true value and then its shuffles."""

    def __init__(
        self,
        study: Study,
        scores: GroupScores,
        methods: Sequence[str],
        found: OutOfFold,
        shuffled: dict[str, Floats],
    ) -> None:
        self._study, self._found, self._shuffled = study, found, shuffled
        self._phonemes = scores.phonemes[1:]
        self._chosen, self._by_best = choose_best_phoneme(scores)
        self._truth = metrics.make_truth(study.labels, study.speakers)
        shares = predict_majority(study, scores.fold)
        self.predictions = {MAJORITY: Predictions(shares.argmax(axis=2), None)}
        for method, probabilities in zip(methods, found.probabilities.swapaxes(0, 1), strict=True):
            self.predictions[method] = Predictions(probabilities.argmax(axis=2), probabilities)
            if method == MEAN_MFCC:
                filled = np.where(self._by_best == ABSENT, probabilities.argmax(axis=2), self._by_best)
                self.predictions[BEST_PHONEME] = Predictions(filled, None)

    def _hits(self, method: str) -> Floats:
        return metrics.hit_rate(self._truth, self.predictions[method].classes)

    def _p_value(self, name: str) -> float:
        return (
            p_value(self._shuffled[name][0], self._shuffled[name][1:]) if name in self._shuffled else np.nan
        )

    def _where_present(self, predicted: Ints) -> tuple[metrics.Truth, Floats, Floats]:
        """The recordings that have a prediction, its hit rate, and that of `mean_mfcc` on the same."""
        present = predicted != ABSENT
        share = present.mean(axis=0)
        whole = np.where(present, self.predictions[MEAN_MFCC].classes, ABSENT)
        own_hits, whole_hits = (
            metrics.hit_rate(self._truth, classes) / np.where(share > 0, share, 1)
            for classes in (predicted, whole)
        )
        return self._truth.reweighted(self._truth.weights * share), own_hits, whole_hits

    def validated(self, voice_method: str = RECOMMENDED) -> Rows:
        """`voice_method` is the one whose lead over each voice-free method is given."""
        truth, study = self._truth, self._study
        matched = metrics.matched(truth, study.sex, study.age)
        for method, predictions in self.predictions.items():
            hits = self._hits(method)
            row: dict[str, object] = {"method": method, "patients": len(np.unique(study.speakers))}
            row |= metrics.describe(
                truth, predictions.classes, predictions.probabilities, study.classes, matched
            )
            row |= {"chance": 1 / len(truth.classes), "p_value": self._p_value(method)}
            row["tested_uar"] = float(self._shuffled.get(method, [np.nan])[0])
            row |= metrics.columns("gain", metrics.uar_difference(truth, hits, self._hits(MEAN_MFCC)))
            lead = metrics.uar_difference(truth, self._hits(voice_method), hits)
            row |= metrics.columns("voice_lead", metrics.UNKNOWN if method_named(method).uses_voice else lead)
            if method == BEST_PHONEME:
                among, own, whole = self._where_present(self._by_best)
                row["share_with_phoneme"] = float(among.weights.sum() / truth.weights.sum())
                row["uar_with_phoneme"] = metrics.uar(among, own).value
                row["mean_mfcc_uar_with_phoneme"] = metrics.uar(among, whole).value
            yield row

    def out_of_fold(self) -> Rows:
        study, names = self._study, [f"p_{name}" for name in self._study.classes]
        for method, predictions in self.predictions.items():
            for (seed, row), label in np.ndenumerate(predictions.classes):
                chances = (
                    [] if predictions.probabilities is None else predictions.probabilities[seed, row].tolist()
                )
                yield {
                    "method": method,
                    "seed": seed,
                    "utterance": study.utterances[row],
                    "speaker": study.speakers[row],
                    "class": study.classes[study.labels[row]],
                    "prediction": study.classes[label],
                } | dict(zip(names, chances, strict=False))

    def chance(self) -> Rows:
        for name, values in self._shuffled.items():
            yield {
                "statistic": name,
                "observed": float(values[0]),
                "shuffled_mean": float(values[1:].mean()),
                "shuffled_95": float(np.quantile(values[1:], 0.95)),
                "shuffles": len(values) - 1,
                "recordings": len(rows_to_shuffle(self._study)),
                "p_value": self._p_value(name),
            }

    def phoneme_evidence(self, significance: float) -> Rows:
        """A phoneme is named if it beats the whole recording on the same patients, allowing for all tried.

        It could do that by revealing sex or age, so the voice must also have beaten the shuffles.
        """
        voice_counts = self._p_value(RECOMMENDED) <= significance
        for index, phoneme in enumerate(self._phonemes):
            among, own, whole = self._where_present(self._found.by_phoneme[:, index])
            gain = metrics.uar_difference(among, own, whole)
            # The whole recording can fall below chance by luck, and beating that alone shows nothing.
            over_chance = metrics.uar_difference(
                among, own, np.full_like(own, 1 / max(len(among.classes), 1))
            )
            adjusted = min(1.0, max(_one_sided_p(gain), _one_sided_p(over_chance)) * len(self._phonemes))
            yield {
                "phoneme": phoneme,
                "patients": len(np.unique(among.patients[among.weights > 0])),
                **metrics.columns("uar", metrics.uar(among, own)),
                "whole_uar": metrics.uar(among, whole).value,
                **metrics.columns("gain", gain),
                "p_adjusted": adjusted,
                "named": "yes" if voice_counts and adjusted <= significance else "no",
                "chosen_as_best": float(np.mean(self._chosen == index)),
                "chosen_as_expert": float(self._found.as_expert[:, index].mean()),
                "stands_for": self._study.features.ties.name_of(phoneme),
            }

    def position_evidence(self) -> Rows:
        for position, predicted in enumerate(self._found.by_position.swapaxes(0, 1)):
            among, own, _ = self._where_present(predicted)
            patients = len(np.unique(among.patients[among.weights > 0]))
            yield {
                "position": position,
                "patients": patients,
                **metrics.columns("uar", metrics.uar(among, own)),
            }
