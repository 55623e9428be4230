"""How a phoneme is shown: with the units that sound the same to the model, and a character that has it."""

from collections.abc import Iterable
from typing import Any

from vcd_mandarin.findings.results import Results
from vcd_mandarin.findings.wording import _, sentences, transcribed
from vcd_mandarin.script.pinyin import pinyin_of
from vcd_mandarin.script.text import Script

OFF_SCRIPT, PLANTED = "†", "★"


def described(results: Results, phone: str) -> dict[str, Any]:
    """The value for a {phoneme:phoneme} placeholder."""
    script, sounds = results.script or Script(()), set(results.sounds_of(phone))
    uses = [
        (rank, syllable.text, pinyin_of(*units))
        for syllable in script.syllables
        for rank, units in enumerate(syllable.readings)
        if not sounds.isdisjoint(script.phones_of(units))
    ]
    # The first syllable whose standard reading has it, or else the first that may be read with it.
    example = min(uses, key=lambda use: use[0])[1:] if uses else None
    return {"name": results.phone_name(phone), "example": example, "off_script": results.is_off_script(phone)}


def label(results: Results, phone: str, marked: bool = True) -> str:
    """For an axis or a cell, such as "ian3 眼 yǎn ★". `key_to_marks` explains the marks."""
    found = described(results, phone)
    parts = [found["name"], transcribed(*found["example"]) if found["example"] else ""]
    if marked:
        parts += [OFF_SCRIPT if found["off_script"] else "", PLANTED if results.is_planted(phone) else ""]
    return "\N{NO-BREAK SPACE}".join(filter(None, parts))


def key_to_marks(results: Results, phones: Iterable[str]) -> str:
    phones, key = list(phones), []
    if any(map(results.is_off_script, phones)):
        key.append(_("† Not in the script: the acoustic model heard it in place of another sound."))
    if any(map(results.is_planted, phones)):
        key.append(_("★ Planted in the simulation."))
    if any(len(results.sounds_of(phone)) > 1 for phone in phones):
        key.append(_("Units joined by a slash are one sound to the acoustic model."))
    return sentences(*key)
