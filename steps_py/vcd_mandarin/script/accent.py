"""The accent that is usual in Taiwan and in the south, as the units that may be heard in place of others."""

from collections.abc import Iterable

from vcd_mandarin.script.units import UNITS, base_and_tone

# Retroflex initials are said flat, and their vowel with them. Finals lose their -ng.
_SAID_AS = {
    "zh": "z", "ch": "c", "sh": "s", "ix": "iy",
    "ang": "an", "eng": "en", "iang": "ian", "ing": "in", "uang": "uan", "ueng": "un",
}  # fmt: skip


def usual_accent(units: Iterable[str]) -> dict[str, list[str]]:
    """For each of `units` that the accent changes, what it may become. A neutral tone may be a full one."""
    accent = {}
    for unit in sorted(units):
        base, tone = base_and_tone(unit)
        tones = "12345" if tone == "5" else [tone]
        heard = {sound + other for sound in (base, _SAID_AS.get(base, base)) for other in tones}
        if others := sorted((heard & set(UNITS)) - {unit}):
            accent[unit] = others
    return accent
