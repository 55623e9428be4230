"""The methods section's paragraphs on what was measured. docs/method.md says the same at length."""

from collections.abc import Iterator

from vcd_mandarin.dataset.manifest import VOWEL
from vcd_mandarin.encoder.identity import read_identity
from vcd_mandarin.findings.results import Results, where
from vcd_mandarin.findings.wording import _
from vcd_mandarin.methods.registry import CLINICAL, FEATURES
from vcd_mandarin.report.archives import read_entry

_KALDI_FRAME_LENGTH = "25"


def speech(results: Results) -> Iterator[str]:
    if not results.readings:
        return
    aligned, model = results.folder("aligned"), results.acoustic_model
    yield _(
        "Kaldi computed {coefficients} mel-frequency cepstral coefficients (MFCCs) in {window} ms windows "
        "every {shift:g} ms. A neural acoustic model gave the probability of each of {units} phonetic units "
        "(a phonetic posteriorgram) every {step:g} ms.",
        coefficients=len(read_entry(aligned / "whole.scp", results.readings[0]["utterance"])),
        window=results.conf("mfcc").get("frame-length", _KALDI_FRAME_LENGTH),
        shift=1000 * float((aligned / "frame_shift").read_text()),
        units=model["num_phones"],
        step=1000 * model["frame_shift"],
    )
    if results.script:
        yield _(
            "Each posteriorgram was aligned to the script of {syllables} syllables, and speech outside the "
            "script was left out. In {recordings:of} readings the script was not found; these were kept, "
            "with all their speech.",
            syllables=len(results.script.syllables),
            recordings=(len(where(results.readings, is_reading="no")), len(results.readings)),
        )
    yield _(
        "Each frame also had twelve voice measures: pitch; harmonicity (periodic against other energy), "
        "overall and in a low, a middle and a high band; the prominence of the cepstral peak; the level of "
        "the first harmonic against the second (H1−H2); spectral tilt; level; and the frame-to-frame change "
        "in pitch, in level and in spectrum. The voice profile held the mean and standard deviation (SD) of "
        "these and of the MFCCs, free of the recording’s gain, the mean probability of each phone, and how "
        "each of ten families of phones, and the first and last 0.6 s of the speech, departed from that "
        "mean."
    )
    if results.script:
        yield _("It held the same departure for each syllable of the script.")


def others(results: Results) -> Iterator[str]:
    if VOWEL in results.tasks:
        yield _(
            "A vowel was measured on its steady middle, of up to 3 s, and below 3.8 kHz: harmonicity in six "
            "bands, the levels of the first four harmonics, the frame-to-frame change in eight bands, and "
            "the change in pitch over 10 to 160 ms."
        )
    if results.table("measures"):
        yield _(
            "Praat, through Parselmouth, gave the fundamental frequency (F0) and its SD, local jitter, local "
            "shimmer, the harmonics-to-noise ratio (HNR) and the smoothed cepstral peak prominence (CPPS) on "
            "the steady middle of a vowel and the voiced parts of speech, and the speaking rate. These were "
            "taken at 16 kHz, so published norms may not apply."
        )
    if encoder := read_identity(results.folder("encoder")):
        yield _(
            "One method added the first {layers} layers of the pretrained encoder {encoder} to the voice "
            "profile: their mean and SD over the speech, and how each family of phones departed from "
            "that mean.",
            layers=encoder.layers,
            encoder=str(encoder),
        )
    methods = dict.fromkeys(row["method"] for row in results.validated)
    if names := [name.removeprefix(FEATURES) for name in methods if name.startswith(FEATURES)]:
        yield _(
            "Features from other software ({names:list}) were validated on the same folds, by ridge "
            "regression with a Gaussian kernel. Any that came as frames were first pooled by phoneme.",
            names=names,
        )
    if CLINICAL in methods:
        yield _(
            "Clinical inputs were validated alone and with the voice profile. Numbers were used as they "
            "were, and text as categories that at least five patients shared. A blank counted as the "
            "training mean."
        )
