"""The first screen: what the cohort shows of the model, and what could explain that."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from vcd_mandarin.cohort.covariates import MIN_SHARING
from vcd_mandarin.evaluation.external_rivals import Check
from vcd_mandarin.evaluation.names import Outcome
from vcd_mandarin.findings import caveats
from vcd_mandarin.findings.finding import Finding, Question, Severity, caveat, doubt, good, note
from vcd_mandarin.findings.results import Interval, Record, Results
from vcd_mandarin.findings.wording import _
from vcd_mandarin.methods.registry import BACKGROUND
from vcd_mandarin.model.external import Scoring
from vcd_mandarin.report.glance import Bar

_DENIES_CREDIT = (Outcome.UNTESTABLE, Outcome.NOT_SHOWN)


@dataclass(frozen=True)
class Verdict:
    cohort: Results  # with `unsure` counted as wrong
    answered: Results | None  # with `unsure` left out
    scoring: Scoring
    own: Record  # the model's row in its own study
    model_classes: list[str]
    trained_on: str
    demographics: Check
    conditions: Check

    @property
    def uar(self) -> Interval:
        return self.cohort.primary.interval("uar")

    @property
    def chance(self) -> float:
        return 1 / len(self.cohort.classes)

    @property
    def is_above_chance(self) -> bool:
        return self.uar[1] > self.chance

    @property
    def is_credited(self) -> bool:
        denied = any(check.outcome in _DENIES_CREDIT for check in (self.demographics, self.conditions))
        return self.is_above_chance and not denied and self.trained_on != "yes"

    @property
    def absent_classes(self) -> list[str]:
        return [name for name in self.model_classes if name not in self.cohort.classes]

    def questions(self) -> list[Question]:
        """The first is the headline."""
        return [self._performance(), self._against_own_study(), self._unsure(), self._against_rivals()]

    def bars(self) -> list[Bar]:
        """A UAR over other classes has another chance level, so it cannot stand on the same scale."""
        unlike = _("not the same classes")

        def bar(title: str, style: str, uar: Interval | None, instead: str) -> Bar:
            return Bar(title, style, uar if uar and not math.isnan(uar[1]) else None, instead)

        answered = self.answered if self.answered and self.answered.classes == self.cohort.classes else None
        untested, held = _("cannot be tested"), self.conditions.score
        matched = self.cohort.primary.interval("matched_uar")
        known = [name for name in ("sex", "age") if self.cohort.knows(name)]
        unheld = {Outcome.AT_CHANCE: _("not shown to differ"), Outcome.UNKNOWN: _("not measurable")}
        return [
            bar(_("Unsure counted as wrong"), "primary", self.uar, _("too few patients")),
            bar(
                _("Unsure left out"),
                "voice",
                answered.primary.interval("uar") if answered else None,
                unlike if self.answered and not answered else _("too few patients"),
            ),
            bar(
                _("Matched for {rivals:and rival}", rivals=known or ["sex", "age"]),
                "voice",
                None if self.demographics.outcome == Outcome.UNTESTABLE else matched,
                untested if known else _("not known"),
            ),
            bar(
                _("Matched for {rivals:and rival}", rivals=[BACKGROUND]),
                "voice",
                (held.value, held.low, held.high),
                unheld.get(self.conditions.outcome, untested),
            ),
            bar(
                _("In its own study"),
                "other",
                None if self.absent_classes else self.own.interval("uar"),
                unlike,
            ),
        ]

    def limits(self) -> list[Finding]:
        """The gravest first."""
        found = [*self._limits(), *caveats.small_class(self.cohort), caveat("one_external_cohort")]
        return sorted(found, key=lambda finding: finding.severity is not Severity.DOUBT)

    def _limits(self) -> Iterator[Finding]:
        if self.trained_on == "yes":
            yield doubt("all_familiar")
        if self.conditions.differing:
            yield doubt("conditions_differ", measures=self.conditions.differing)
        if self.demographics.differing:
            yield doubt("demographics_differ", rivals=self.demographics.differing)
        if unknown := [name for name in ("sex", "age") if not self.cohort.knows(name)]:
            yield doubt("demographics_unknown", rivals=unknown)
        if self.absent_classes:
            yield caveat("classes_absent", classes=self.absent_classes)
        if self.trained_on == "unknown":
            yield caveat("training_not_checked")
        if self.conditions.outcome == Outcome.UNKNOWN:
            yield caveat("conditions_not_compared", fewest=MIN_SHARING)

    def _is_known_in_every_class(self, column: str) -> bool:
        return {row["class"] for row in self.cohort.recordings if row[column]} == set(self.cohort.classes)

    def _performance(self) -> Question:
        asked, patients = note("how_well_external"), len(self.cohort.patients)
        if len(self.cohort.classes) < 2:
            accuracy = self.cohort.primary.number("accuracy")
            alone = note("unsure_as_wrong_one_class", recordings=len(self.scoring.answers), accuracy=accuracy)
            return Question(asked, doubt("not_shown"), [alone])
        meaning = note(
            "external_meaning", classes=len(self.cohort.classes), chance=self.chance, patients=patients
        )
        if self.is_credited:
            return Question(asked, good("score", uar=self.uar), [meaning])
        score = doubt("score_without_credit" if self.is_above_chance else "score_at_chance", uar=self.uar)
        return Question(asked, doubt("not_shown"), [score, meaning])

    def _against_own_study(self) -> Question:
        asked = note("as_in_own_study")
        own, own_low, own_high = self.own.interval("uar")
        details = [note("own_study_score", uar=(own, own_low, own_high))]
        value, low, high = self.uar
        if self.absent_classes or math.isnan(low) or self.trained_on == "yes":
            return Question(asked, note("not_comparable"), details)
        # Newcombe's interval for the difference of two independent shares.
        lead = value - own
        ends = lead - math.hypot(value - low, own_high - own), lead + math.hypot(high - value, own - own_low)
        details.append(note("external_difference", lead=(lead, *ends)))
        return Question(asked, doubt("worse") if ends[1] < 0 else note("not_shown_worse"), details)

    def _unsure(self) -> Question:
        answers, scores = self.scoring.answers, self.scoring.scores
        unsure = sum(bool(answer.reason) for answer in answers)
        answer = (caveat if unsure else note)("unsure_cases", cases=(unsure, len(answers)))
        if not unsure:
            return Question(note("how_often_unsure"), answer, [note("never_unsure")])
        shares = {name: scores[f"unsure_{name}"] for name in self.cohort.classes}
        return Question(note("how_often_unsure"), answer, [note("unsure_by_class", shares=shares)])

    def _against_rivals(self) -> Question:
        asked, details = note("rivals_ruled_out"), []
        checks = [(self.demographics.differing, self.demographics), ([BACKGROUND], self.conditions)]
        for rivals, check in checks:
            if check.differing:
                score = check.score.value, check.score.low, check.score.high
                held = {Outcome.BEATEN: "held_equal_holds", Outcome.NOT_SHOWN: "held_equal_fails"}
                details.append(note("classes_differ_in", rivals=rivals))
                details.append(note(held.get(check.outcome, "no_overlap"), matched=score))
        unchecked = [name for name in ("sex", "age") if not self._is_known_in_every_class(name)]
        alike = [name for name in ("sex", "age") if name not in (*unchecked, *self.demographics.differing)]
        if not self.conditions.differing:
            (unchecked if self.conditions.outcome == Outcome.UNKNOWN else alike).append(BACKGROUND)
        if len(self.cohort.classes) < 2:
            return Question(asked, note("nothing_to_explain"), [])
        if alike and not details:
            details.append(note("classes_alike_in", rivals=alike))
        if unchecked:
            details.append(note("rivals_unchecked", rivals=unchecked))

        if not self.is_above_chance:
            return Question(asked, note("nothing_to_explain"), details)
        if open_rivals := [
            name for rivals, check in checks if check.outcome in _DENIES_CREDIT for name in rivals
        ]:
            return Question(asked, doubt("no_could_explain", rivals=open_rivals), details)
        return Question(
            asked, caveat("yes_where_checked") if unchecked else good("yes_those_checked"), details
        )
