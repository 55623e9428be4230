"""How the report names groups, methods and phonemes."""

import unicodedata
from collections.abc import Iterable

from vcd_mandarin.findings.results import Results
from vcd_mandarin.findings.wording import _
from vcd_mandarin.methods.registry import method_named

SIMULATED = "SIMULATED DATA: no real patients. These results say nothing about any disorder."
OFF_SCRIPT, PLANTED = "†", "★"

GROUPS = {"male": "Men", "female": "Women", "all": "All patients"}
STRATA = {"sex": "sex", "age": "decade of age"}
CLASSIFIERS = {"nn": "Neural network", "svm": "SVM"}


def method_title(method: str) -> str:
    declared = method_named(method)
    return _(declared.title, name=declared.member)


def text_width(text: str) -> int:
    """In Latin letters. A Chinese character counts as two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def marked_phone(results: Results, phone: str) -> str:
    marks = OFF_SCRIPT * results.is_off_script(phone) + PLANTED * results.is_planted(phone)
    return f"{results.phone_name(phone)} {marks}".strip()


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


def group_in_prose(group: str) -> str:
    return GROUPS[group].lower()
