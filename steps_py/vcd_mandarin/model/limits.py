"""When a model abstains: for another task than it was trained on, other conditions, or a close call.

No limit looks at voice quality, since the hoarsest and the voiceless are those who most need an answer.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from vcd_mandarin.arrays import Bools, Floats
from vcd_mandarin.cohort.covariates import MIN_SHARING
from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.clinical import NUMBER, is_known
from vcd_mandarin.dataset.manifest import SPEECH, TASKS, VOWEL
from vcd_mandarin.features.voice import RATE
from vcd_mandarin.findings.finding import Finding, doubt
from vcd_mandarin.methods.registry import CLINICAL_INPUT

# Rows of cohort.tsv, joined with those of recordings.tsv.
Facts = Mapping[str, str]

# From sound to sound, the balance of high and low frequencies swings by more than this, even in a whisper.
_STEADY_DB = 10.0
# The two likeliest classes are level if their probabilities differ by less.
_LEVEL = 0.05


@dataclass(frozen=True)
class _Condition:
    """How far a measure of the background may stray from the training recordings'."""

    worse: int  # +1 if higher values are worse, -1 if lower ones are
    margin: float  # on each side of their 2nd to 98th percentile
    simulated: float  # the degraded copies make answers hold up to this; a telephone's band is beyond it
    good: float  # if they were this good, better is no harm


_CONDITIONS = {
    "noise_db": _Condition(+1, margin=4, simulated=-28, good=-45),
    "bandwidth_hz": _Condition(-1, margin=1000, simulated=5000, good=7000),
    "decay_db_per_s": _Condition(-1, margin=100, simulated=130, good=400),
}


@dataclass(frozen=True)
class Limits:
    min_speech_seconds: float
    max_speech_seconds: float
    min_distinct_phones: float
    min_tilt_range_db: float
    min_sample_rate: int
    needs_script: bool
    sex: str  # "m" or "f" if it was trained on one sex alone
    needs_sex: bool
    tasks: list[str]
    conditions: dict[str, dict[str, list[float | None]]]  # by task and measure: the lowest and highest
    min_margin: float  # between the two highest probabilities
    clinical: list[str] = field(default_factory=list)  # the columns of the sheet that must be filled in
    needs_task: str = ""  # of its two tasks, if it learnt the other from too few patients to go by that alone

    def reason_to_abstain(
        self, case: Sequence[Facts], blocks: Mapping[str, Block], row: int
    ) -> Finding | None:
        """None for a case that the model can judge. It has that `row` of `blocks`."""
        used = [facts for facts in case if facts["task"] in self.tasks]
        tasks = list(dict.fromkeys(facts["task"] for facts in used))
        if not tasks or self.needs_task not in ("", *tasks):
            return doubt(f"needs_{self.needs_task or self.tasks[0]}")
        reasons = [self._not_the_task(facts) for facts in used]
        if tasks == [VOWEL] and "vowel" in blocks and np.isnan(blocks["vowel"].values[row]).all():
            reasons.append(doubt("vowel_too_short"))
        if (rate := min(int(facts["sample_rate"]) for facts in used)) < self.min_sample_rate:
            reasons.append(doubt("low_sample_rate", rate=rate, needed=self.min_sample_rate))
        if self.sex and case[0]["sex"] not in ("", self.sex):
            reasons.append(doubt("men_only" if self.sex == "m" else "women_only"))
        if self.needs_sex and not case[0]["sex"]:
            reasons.append(doubt("needs_sex"))
        for task in tasks:
            for measure, (low, high) in self.conditions.get(task, {}).items():
                found = float(blocks[f"background_{task}"].select([measure])[row, 0])
                if low is not None and found < low:
                    reasons.append(doubt(f"{measure}_too_low", found=found, limit=low))
                if high is not None and found > high:
                    reasons.append(doubt(f"{measure}_too_high", found=found, limit=high))
        for name in self.clinical:
            if not is_known(block := blocks[CLINICAL_INPUT + name], row):
                values = [column[1:] for column in block.columns if column != NUMBER]
                reasons.append(
                    doubt("needs_category", column=name, values=values)
                    if values
                    else doubt("needs_number", column=name)
                )
        return next(filter(None, reasons), None)

    def is_close_call(self, probabilities: Floats) -> Bools:
        """For probabilities (..., classes)."""
        second, first = np.moveaxis(np.sort(probabilities)[..., -2:], -1, 0)
        return np.asarray(first - second < self.min_margin)

    def _not_the_task(self, facts: Facts) -> Finding | None:
        if facts["task"] != SPEECH:
            return doubt("not_a_vowel") if facts["sounds_like"] == SPEECH else None
        speech = float(facts["speech_seconds"])
        if float(facts["tilt_range_db"]) < self.min_tilt_range_db:
            return doubt("not_speech")
        if speech == 0:
            return doubt("no_speech")
        if speech < self.min_speech_seconds:
            return doubt("too_little_speech", seconds=speech, needed=self.min_speech_seconds)
        if int(facts["distinct_phones"]) < self.min_distinct_phones:
            return doubt("too_few_sounds")
        if self.needs_script and facts["is_reading"] != "yes":
            return doubt("another_text", found=float(facts["agreement"]))
        if speech > self.max_speech_seconds:
            return doubt("too_much_speech", seconds=speech)
        return None


def learn_limits(training: Sequence[Facts], blocks: Mapping[str, Block]) -> Limits:
    """Limits well outside nearly all of the `training` recordings, whose cases are those of `blocks`."""
    spoken = [facts for facts in training if facts["task"] == SPEECH]

    def extreme(column: str, share: float) -> float:
        return float(np.quantile([float(facts[column]) for facts in spoken] or [0], share))

    sexes = {facts["sex"] for facts in training} - {""}
    tasks = [task for task in TASKS if any(facts["task"] == task for facts in training)]
    sex = sexes.pop() if len(sexes) == 1 else ""
    return Limits(
        min_speech_seconds=0.5 * extreme("speech_seconds", 0.02),
        max_speech_seconds=3 * extreme("speech_seconds", 0.98),
        min_distinct_phones=0.4 * extreme("distinct_phones", 0.02),
        min_tilt_range_db=min(_STEADY_DB, 0.7 * extreme("tilt_range_db", 0.02)),
        min_sample_rate=min(RATE, *(int(facts["sample_rate"]) for facts in training)),
        needs_script=2 * sum(facts["is_reading"] == "yes" for facts in spoken) > len(spoken),
        sex=sex,
        needs_sex=bool(sex),
        tasks=tasks,
        conditions={
            task: {
                measure: _range(blocks[f"background_{task}"].select([measure]), condition)
                for measure, condition in _CONDITIONS.items()
            }
            for task in tasks
        },
        min_margin=_LEVEL,
        needs_task=_needed_task(training) if tasks[1:] else "",
    )


def _needed_task(training: Sequence[Facts]) -> str:
    """The one task that enough patients of every class have, if there is only one."""
    patients = {(facts["task"], facts["class"], facts["speaker"]) for facts in training}
    sizes, classes = Counter(key[:2] for key in patients), {facts["class"] for facts in training}
    learnt = [task for task in TASKS if all(sizes[task, name] >= MIN_SHARING for name in classes)]
    return learnt[0] if len(learnt) == 1 else ""


def _range(values: Floats, condition: _Condition) -> list[float | None]:
    """The lowest and highest value allowed; None for no limit."""
    sign, known = condition.worse, values[~np.isnan(values)]
    # With this sign, more is worse.
    best, worst = np.percentile(sign * known, [2, 98]) if len(known) else (-np.inf, -np.inf)
    at_worst = sign * round(float(max(worst + condition.margin, sign * condition.simulated)))
    at_best = None if best <= sign * condition.good else sign * round(float(best - 2 * condition.margin))
    return [at_best, at_worst] if sign > 0 else [at_worst, at_best]
