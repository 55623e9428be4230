"""What each named feature means, with its unit, for the workbook of recordings."""

from vcd_mandarin.findings.wording import N_, _, sentences, term

_FAMILIES = {
    "open": N_("open vowels"),
    "mid": N_("mid vowels"),
    "front": N_("front vowels"),
    "back": N_("back vowels"),
    "glide": N_("glides"),
    "stop": N_("unaspirated stops"),
    "aspirate": N_("aspirated consonants"),
    "sonorant": N_("nasals, l and r"),
    "fricative": N_("fricatives and affricates"),
}
_PRAAT_UNITS = {"f0_hz": "Hz", "f0_sd_hz": "Hz", "hnr_db": "dB", "cpps_db": "dB", "syllables_per_s": "1/s"}


def define(block: str, part: str, column: str) -> str:
    """Empty for a column that the workbook leaves out."""
    if block.startswith("praat_"):
        unit = _PRAAT_UNITS.get(column)
        scale = _("In {unit}.", unit=unit) if unit else _("A fraction: 0.01 is 1%.")
        return sentences(term("measure_meaning", column), scale, _("Taken at 16 kHz; norms may not apply."))
    if block.startswith("background_"):
        return "" if column.startswith("floor_") else term("background_title", column)
    if block == "timing":
        return _("The natural logarithm of the seconds of speech.")
    if block == "vowel":
        return _of_vowel(*column.split("_"))
    if block == "profile":
        if (part, column) == ("mean", "mfcc_0"):  # the microphone's gain, which is not kept
            return ""
        summary = _("Its mean over the speech.") if part == "mean" else _("Its SD over the speech.")
        return sentences(_of_frame(column), summary)
    if part not in _FAMILIES or column.startswith("mfcc_"):
        return ""
    summary = _("Its mean in {family:term}, less its mean over the speech.", family=_FAMILIES[part])
    return sentences(_of_frame(column), summary)


def _of_frame(column: str) -> str:
    if column.startswith("mfcc_"):
        return _("Mel-frequency cepstral coefficient {number}.", number=column.removeprefix("mfcc_"))
    if column == "spectrum_change":
        return _("The natural logarithm of the spectrum’s change from one 10 ms frame to the next.")
    meaning = sentences(f"{term('measure', column)}:", term("measure_meaning", column))
    if column.endswith("_change"):
        unit = term("unit", "semitones") if column == "pitch_change" else "dB"
        return sentences(meaning, _("As the natural logarithm of {unit}.", unit=unit))
    return meaning if column == "pitch" else sentences(meaning, _("In {unit}.", unit="dB"))


def _of_vowel(kind: str, *numbers: str) -> str:
    if kind == "harmonicity":
        low, high = numbers
        return _(
            "A vowel’s periodic energy against the rest at {low} to {high} Hz, in dB.", low=low, high=high
        )
    if kind == "harmonic":
        return _(
            "The level of a vowel’s harmonic {number} against the whole voice, in dB.", number=numbers[0]
        )
    if kind == "flux":
        return _(
            "The natural logarithm of a vowel’s change around {hertz} Hz from frame to frame, in dB.",
            hertz=numbers[0],
        )
    return _(
        "The natural logarithm of a vowel’s median change in pitch over {gap} ms, in semitones.",
        gap=numbers[-1].removesuffix("ms"),
    )
