"""When a model abstains: for recordings that are not the task that it was trained on.

No limit looks at voice quality, since the hoarsest and the voiceless are those who most need an answer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.pooling.voice import RATE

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

    def reason_to_abstain(self, facts: Facts) -> str:
        """Empty for a recording that the model can judge."""
        speech, rate = float(facts["speech_seconds"]), int(facts["sample_rate"])
        if float(facts["tilt_range_db"]) < self.min_tilt_range_db:
            return "noise or a held sound, not speech"
        if speech == 0:
            return "no speech was heard"
        if speech < self.min_speech_seconds:
            return f"too little speech: {speech:.1f} s, and the model needs {self.min_speech_seconds:.1f} s"
        if int(facts["distinct_phones"]) < self.min_distinct_phones:
            return "too few different sounds for connected speech"
        if self.needs_script and facts["is_reading"] != "yes":
            found = float(facts["agreement"])
            return f"another text than the model's, or too unclear to follow: {found:.0%} of it was found"
        if speech > self.max_speech_seconds:
            return f"far more speech than in training: {speech:.1f} s; give the passage's start and end"
        if rate < self.min_sample_rate:
            return f"recorded at {rate} Hz, and the model needs {self.min_sample_rate} Hz or more"
        if self.sex and facts["sex"] not in ("", self.sex):
            return f"the model was trained on {'men' if self.sex == 'm' else 'women'} only"
        return ""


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
