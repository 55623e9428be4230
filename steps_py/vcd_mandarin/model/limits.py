"""When a model abstains: for recordings that are not the task that it was trained on.

No limit looks at voice quality, since the hoarsest and the voiceless are those who most need an answer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.features.voice import RATE
from vcd_mandarin.findings.finding import Finding, doubt

# Rows of cohort.tsv, joined with those of recordings.tsv.
Facts = Mapping[str, str]

# From sound to sound, the balance of high and low frequencies swings by more than this, even in a whisper.
_STEADY_DB = 10.0


@dataclass(frozen=True)
class Limits:
    min_speech_seconds: float
    max_speech_seconds: float
    min_distinct_phones: float
    min_tilt_range_db: float
    min_sample_rate: int
    needs_script: bool
    sex: str  # "m" or "f" if it was trained on one sex alone

    def reason_to_abstain(self, facts: Facts) -> Finding | None:
        """None for a recording that the model can judge."""
        speech, rate = float(facts["speech_seconds"]), int(facts["sample_rate"])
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
        if rate < self.min_sample_rate:
            return doubt("low_sample_rate", rate=rate, needed=self.min_sample_rate)
        if self.sex and facts["sex"] not in ("", self.sex):
            return doubt("men_only" if self.sex == "m" else "women_only")
        return None


def learn_limits(training: Sequence[Facts]) -> Limits:
    """Limits well outside nearly all of the training recordings."""

    def extreme(column: str, share: float) -> float:
        return float(np.quantile([float(facts[column]) for facts in training], share))

    sexes = {facts["sex"] for facts in training}
    return Limits(
        min_speech_seconds=0.5 * extreme("speech_seconds", 0.02),
        max_speech_seconds=3 * extreme("speech_seconds", 0.98),
        min_distinct_phones=0.4 * extreme("distinct_phones", 0.02),
        min_tilt_range_db=min(_STEADY_DB, 0.7 * extreme("tilt_range_db", 0.02)),
        min_sample_rate=int(min(RATE, extreme("sample_rate", 0))),
        needs_script=2 * sum(facts["is_reading"] == "yes" for facts in training) > len(training),
        sex=sexes.pop() if len(sexes) == 1 else "",
    )
