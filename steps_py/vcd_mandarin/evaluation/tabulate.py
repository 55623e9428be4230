"""Turns one group's predictions into the rows of stage 5's tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.dataset.measures import readable_measures
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.dataset.study import Roster, Study
from vcd_mandarin.evaluation import matching, metrics, rivals
from vcd_mandarin.evaluation.cross_validation import OutOfFold, choose_best_phoneme, predict_majority
from vcd_mandarin.evaluation.differences import difference_rows
from vcd_mandarin.evaluation.predictive_values import predictive_rows
from vcd_mandarin.evaluation.settings import ValidateSettings
from vcd_mandarin.evaluation.shuffles import Design, p_value
from vcd_mandarin.methods.registry import BEST_PHONEME, MAJORITY, MEAN_MFCC, RECOMMENDED, Kind, method_named
from vcd_mandarin.protocol.scores import ABSENT, GroupScores
from vcd_mandarin.tables import Row

Rows = Iterator[dict[str, object]]
_POWER = 0.8


@dataclass(frozen=True)
class Predictions:
    classes: Ints  # (seeds, cases); ABSENT for a case without the method's task
    probabilities: Floats | None  # (seeds, cases, classes)


def _one_sided_p(lead: metrics.Estimate) -> float:
    if np.isnan(lead.error):
        return 1.0
    return NormalDist().cdf(-lead.value / max(lead.error, 1e-9))


def _yes_or_no(holds: bool) -> str:
    return "yes" if holds else "no"


def _patients(truth: metrics.Truth) -> int:
    return len(np.unique(truth.patients[truth.weights > 0]))


class GroupResults:
    """`found` has an axis of seeds. `shuffled` maps a statistic to its true value and then its shuffles."""

    def __init__(
        self,
        study: Study,
        observations: Observations,
        scores: GroupScores,
        settings: ValidateSettings,
        methods: Sequence[str],
        found: OutOfFold,
        design: Design,
        shuffled: dict[str, Floats],
    ) -> None:
        self.study, self.observations, self.phonemes = study, observations, scores.phonemes[1:]
        self._settings, self._found, self._design, self._shuffled = settings, found, design, shuffled
        self._chosen, self._by_best = choose_best_phoneme(scores)
        self._truth = metrics.make_truth(study.labels, study.speakers)
        # The method whose credit is in question: the primary one, without any columns of the sheet.
        voice = method_named(settings.primary_method).voice_only or settings.primary_method
        self._voice = voice if voice in methods else RECOMMENDED

        self.predictions = {MAJORITY: Predictions(predict_majority(study, scores.fold).argmax(axis=2), None)}
        for method, probabilities in zip(methods, found.probabilities.swapaxes(0, 1), strict=True):
            classes = np.where(np.isnan(probabilities[..., 0]), ABSENT, probabilities.argmax(axis=2))
            self.predictions[method] = Predictions(classes, np.nan_to_num(probabilities))
            if method == MEAN_MFCC:
                filled = np.where(self._by_best == ABSENT, classes, self._by_best)
                self.predictions[BEST_PHONEME] = Predictions(filled, None)

    def _hits(self, method: str) -> Floats:
        return metrics.hit_rate(self._truth, self.predictions[method].classes)

    def _scored(self, *methods: str) -> metrics.Truth:
        """The cases that all of `methods` predict."""
        present = [(self.predictions[method].classes != ABSENT).all(axis=0) for method in methods]
        return self._truth.reweighted(self._truth.weights * np.all(present, axis=0))

    def _lead(self, method: str, other: str) -> metrics.Estimate:
        if other not in self.predictions:
            return metrics.UNKNOWN
        return metrics.uar_difference(self._scored(method, other), self._hits(method), self._hits(other))

    def _p_value(self, name: str) -> float:
        values = self._shuffled.get(name)
        return np.nan if values is None else p_value(values[0], values[1:])

    def _where_present(self, predicted: Ints) -> tuple[metrics.Truth, Floats, Floats]:
        """The cases that have a prediction, its hit rate, and that of `mean_mfcc` on the same."""
        present = predicted != ABSENT
        share = present.mean(axis=0)
        whole = np.where(present, self.predictions[MEAN_MFCC].classes, ABSENT)
        own_hits, whole_hits = (
            metrics.hit_rate(self._truth, classes) / np.where(share > 0, share, 1)
            for classes in (predicted, whole)
        )
        return self._truth.reweighted(self._truth.weights * share), own_hits, whole_hits

    @cached_property
    def _rival_tests(self) -> dict[str, rivals.Held]:
        candidates = {
            name: rivals.Rival(method_named(name), self._hits(name), found.probabilities.mean(axis=0))
            for name, found in self.predictions.items()
            if method_named(name).kind == Kind.RIVAL and found.probabilities is not None
        }
        truth, hits = self._scored(self._voice), self._hits(self._voice)
        return rivals.hold_rivals_equal(self.study, self.observations, truth, hits, candidates)

    @cached_property
    def credited(self) -> bool:
        """The one rule: the voice beats chance, and still does with each rival that tells held equal."""
        return not any(test.denies_credit for test in self._rival_tests.values()) and all(
            rivals.is_above_chance(self._scored(method), self._hits(method))
            and self._p_value(method) <= self._settings.significance
            for method in {self._voice, self._settings.primary_method} & self.predictions.keys()
        )

    def validated(self) -> Rows:
        study = self.study
        for method, predictions in self.predictions.items():
            truth = self._scored(method)
            if len(truth.classes) < 2:
                continue
            matched = matching.matched(truth, study.sex, study.age)
            row: dict[str, object] = {"method": method, "patients": _patients(truth)}
            row |= metrics.describe(
                truth, predictions.classes, predictions.probabilities, study.classes, matched
            )
            row |= {"chance": 1 / len(truth.classes), "p_value": self._p_value(method)}
            row["tested_uar"] = float(self._shuffled.get(method, [np.nan])[0])
            row |= metrics.columns("gain", self._lead(method, MEAN_MFCC))
            lead = metrics.UNKNOWN if method_named(method).uses_voice else self._lead(self._voice, method)
            row |= metrics.columns("voice_lead", lead)
            row["credited"] = _yes_or_no(self.credited) if method == self._voice else ""
            if method == BEST_PHONEME:
                among, own, whole = self._where_present(self._by_best)
                row["share_with_phoneme"] = float(among.weights.sum() / truth.weights.sum())
                row["uar_with_phoneme"] = metrics.uar(among, own).value
                row["mean_mfcc_uar_with_phoneme"] = metrics.uar(among, whole).value
            yield row

    def rivals(self) -> Rows:
        for name, test in self._rival_tests.items():
            yield {
                "rival": name,
                "above_chance": _yes_or_no(test.rival_above_chance),
                **metrics.columns("matched_uar", test.voice),
                "matched_patients": test.matched_patients,
                "blank_patients": test.blank_patients,
                "outcome": test.outcome,
            }

    def comparisons(self) -> Rows:
        for method in self.predictions:
            for other in method_named(method).compared_with:
                if not np.isnan((lead := self._lead(method, other)).value):
                    difference = metrics.columns("difference", lead)
                    patients = _patients(self._scored(method, other))
                    yield {"method": method, "against": other, **difference, "patients": patients}

    def chance(self) -> Rows:
        for name, values in self._shuffled.items():
            yield {
                "statistic": name,
                "observed": float(values[0]),
                "shuffled_mean": float(values[1:].mean()),
                "shuffled_95": float(np.quantile(values[1:], 0.95)),
                "shuffles": len(values) - 1,
                "recordings": len(self._design.rows),
                "p_value": self._p_value(name),
                "design": self._design.name,
                "fixed_patients": self._design.fixed_patients(self.study),
            }

    def phoneme_evidence(self) -> Rows:
        """A phoneme is named if it beats the whole recording on the same patients, allowing for all tried.

        It could do that by revealing sex, age or the room, so the voice must also be credited.
        """
        for index, phoneme in enumerate(self.phonemes):
            level = self._settings.significance / len(self.phonemes)
            among, own, whole = self._where_present(self._found.by_phoneme[:, index])
            gain = metrics.uar_difference(among, own, whole)
            # The whole recording can fall below chance by luck, and beating that alone shows nothing.
            over_chance = metrics.uar_difference(
                among, own, np.full_like(own, 1 / max(len(among.classes), 1))
            )
            p = max(_one_sided_p(gain), _one_sided_p(over_chance))
            yield {
                "phoneme": phoneme,
                "patients": _patients(among),
                **metrics.columns("uar", metrics.uar(among, own)),
                "whole_uar": metrics.uar(among, whole).value,
                **metrics.columns("gain", gain),
                "p_adjusted": min(1.0, p * len(self.phonemes)),
                "named": _yes_or_no(self.credited and p <= level),
                "chosen_as_best": float(np.mean(self._chosen == index)),
                "chosen_as_expert": float(self._found.as_expert[:, index].mean()),
                "stands_for": self.study.features.ties.name_of(phoneme),
                "detectable_gain": gain.error
                * (NormalDist().inv_cdf(1 - level) + NormalDist().inv_cdf(_POWER)),
            }

    def differences(self) -> Iterator[Row]:
        named = [str(row["phoneme"]) for row in self.phoneme_evidence() if row["named"] == "yes"]
        measures = readable_measures(self.observations.blocks, self.phonemes if named else ())
        return difference_rows(self.study, measures, named, self._settings.significance)

    def predictive_values(self) -> Rows:
        if (method := self._settings.primary_method) in self.predictions:
            truth, predicted = self._scored(method), self.predictions[method].classes
            for row in predictive_rows(truth, predicted, self.study.classes, self._settings.ppv_prevalences):
                yield {"method": method, **row}

    def position_evidence(self) -> Rows:
        if MEAN_MFCC not in self.predictions:
            return
        for position, predicted in enumerate(self._found.by_position.swapaxes(0, 1)):
            among, own, _ = self._where_present(predicted)
            yield {
                "position": position,
                "patients": _patients(among),
                **metrics.columns("uar", metrics.uar(among, own)),
            }


def out_of_fold_rows(roster: Roster, by_method: Mapping[str, Predictions]) -> Rows:
    names = [f"p_{name}" for name in roster.classes]
    cases = [
        {"utterance": str(utterance), "speaker": str(speaker), "class": roster.classes[label]}
        for utterance, speaker, label in zip(roster.utterances, roster.speakers, roster.labels, strict=True)
    ]
    for method, predictions in by_method.items():
        for seed, classes in enumerate(predictions.classes.tolist()):
            chances = (
                [[]] * len(cases)
                if predictions.probabilities is None
                else predictions.probabilities[seed].tolist()
            )
            for case, label, own in zip(cases, classes, chances, strict=True):
                if label != ABSENT:
                    row = {"method": method, "seed": seed, **case, "prediction": roster.classes[label]}
                    yield row | dict(zip(names, own, strict=False))
