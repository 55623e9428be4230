"""How numbers, groups, methods and phonemes are written, wherever they appear."""

import math
import unicodedata
from collections.abc import Iterable

from vcd_mandarin.validation.names import COVARIATE, RECOMMENDED, WITH_DEMOGRAPHICS
from vcd_mandarin.verdict.results import Results

SIMULATED = "SIMULATED DATA: no real patients. These results say nothing about any disorder."
MISSING = "–"
OFF_SCRIPT, PLANTED = "†", "★"

GROUPS = {"male": "Men", "female": "Women", "all": "All patients"}
STRATA = {"sex": "sex", "age": "decade of age"}
CLASSIFIERS = {"nn": "Neural network", "svm": "SVM"}
# In the order of the tables. Covariates come last.
METHODS = {
    RECOMMENDED: "Voice profile (recommended)",
    WITH_DEMOGRAPHICS: "Voice profile + sex and age",
    "best_phoneme": "Best phoneme (the paper’s)",
    "mean_mfcc": "Whole recording (mean MFCC)",
    "demographics": "Sex and age",
    "duration": "Recording length",
    "phonemes_detected": "Which phonemes were detected",
    "majority": "Always the commonest class",
}


def method_title(method: str) -> str:
    return METHODS.get(method) or f"Column “{method.removeprefix(COVARIATE)}”"


def decimal(value: float, places: int = 1, sign: str = "") -> str:
    # The nudge rounds halves away from zero, as Excel does with the same numbers.
    return MISSING if math.isnan(value) else f"{value * (1 + 1e-12):{sign}z.{places}f}".replace("-", "−")


def percent(share: float) -> str:
    return MISSING if math.isnan(share) else f"{decimal(100 * share)}%"


def points(difference: float) -> str:
    return decimal(100 * difference, sign="+")


def percent_range(low: float, high: float) -> str:
    return f"{decimal(100 * low)} to {percent(high)}"


def with_interval(value: float, low: float, high: float) -> str:
    return f"{percent(value)} (95% CI {percent_range(low, high)})"


def gain_with_interval(value: float, low: float, high: float) -> str:
    return f"{points(value)} points, 95% CI {points(low)} to {points(high)}"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else decimal(p, 3)


def p_equals(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def joined(words: Iterable[str], last: str = "and") -> str:
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def text_width(text: str) -> int:
    """In Latin letters. A Chinese character counts as two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def phone_name(results: Results, phone: str) -> str:
    return "/".join(results.sounds_of(phone))


def phone_in_prose(results: Results, phone: str) -> str:
    return phone_name(results, phone) + " (not in the script)" * results.is_off_script(phone)


def marked_phone(results: Results, phone: str) -> str:
    marks = OFF_SCRIPT * results.is_off_script(phone) + PLANTED * results.is_planted(phone)
    return f"{phone_name(results, phone)} {marks}".strip()


def key_to_marks(results: Results, phones: Iterable[str]) -> str:
    phones = list(phones)
    meanings = {
        f"{OFF_SCRIPT} Not in the script: the acoustic model heard it in place of another sound.": any(
            map(results.is_off_script, phones)
        ),
        f"{PLANTED} Planted in the simulation.": any(map(results.is_planted, phones)),
        "Units joined by a slash are one sound to the acoustic model.": any(
            len(results.sounds_of(phone)) > 1 for phone in phones
        ),
    }
    return " ".join(meaning for meaning, used in meanings.items() if used)


def count(number: int | str, noun: str) -> str:
    """`noun` takes an s in the plural."""
    return f"{int(number):,} {noun}" + "s" * (int(number) != 1)


def cohort_size(results: Results) -> str:
    recordings, patients = (
        count(len(results.recordings), "recording"),
        count(len(results.patients), "patient"),
    )
    return f"{recordings} of {patients} in {len(results.classes)} classes"


def group_in_prose(group: str) -> str:
    return GROUPS[group].lower()
