"""Every method, declared once. Validation, the saved model and the report all read this list.

It needs only the standard library, so that the summary starts at once.
"""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal

from vcd_mandarin.dataset.manifest import SPEECH, VOWEL
from vcd_mandarin.findings.wording import N_

RECOMMENDED = "recommended"
MEAN_MFCC = "mean_mfcc"
BEST_PHONEME = "best_phoneme"
MAJORITY = "majority"
DEMOGRAPHICS = "demographics"
BACKGROUND = "background"
# Ends the name of a family of methods, which has a member for each block whose name starts alike.
COVARIATE, FEATURES = "covariate:", "features:"
CLINICAL, WITH_CLINICAL, WITH_ENCODER = "clinical", "recommended_with_clinical", "recommended_with_encoder"
# Starts the name of the block of each clinical input.
CLINICAL_INPUT = "clinical:"
# The views of a method that are no phoneme: all its inputs, an expert on the few means of the voice, and the
# background, which the experts must outdo.
MAIN, VOICE_MEANS, CONTROL = "<main>", "<voice>", "<control>"

Kernel = Literal["linear", "rbf"]


class Kind(StrEnum):
    VOICE = "voice"
    COMBINED = "combined"  # the voice with columns of the sheet
    RIVAL = "rival"  # no voice: what it can tell could pass for a sign of the disorder
    REFERENCE = "reference"  # shown for comparison only


@dataclass(frozen=True)
class Input:
    """Columns of a feature block that count together for `weight`. A study may lack the block."""

    block: str  # a name, or a pattern such as "clinical:*", of which each block has that weight
    columns: str = "*"  # likewise
    except_for: str = ""  # likewise
    parts: str = "*"
    weight: float = 1.0
    # If its extractor runs on the degraded copies: how many of their directions of change are ignored, and
    # whether the columns that change most count for less. An extractor's first input decides.
    ignored_directions: int = 64
    discount_sensitive: bool = True


@dataclass(frozen=True)
class Method:
    name: str
    title: str  # in a family, {name} stands for the member's
    kind: Kind
    inputs: tuple[Input, ...] = ()  # none if the shared classifier does not fit it
    experts: str = ""  # a block by phone, from which each ranked phoneme gets a classifier of its own
    needs: tuple[str, ...] = ()  # it is left out unless each name or pattern has a block that holds something
    voice_only: str = ""  # of a combined method: the same without the sheet's columns
    compared_with: tuple[str, ...] = ()  # the methods with which comparisons.tsv pairs it
    task: str = ""  # it is trained and scored only on the cases that have this
    kernel: Kernel = "linear"  # an RBF kernel keeps its training cases, so it cannot be saved

    @property
    def uses_voice(self) -> bool:
        return self.kind in (Kind.VOICE, Kind.COMBINED)

    @property
    def can_be_primary(self) -> bool:
        return self.uses_voice and bool(self.inputs) and self.kernel == "linear"

    @property
    def member(self) -> str:
        """What follows the family's name, such as "site" in "covariate:site"."""
        return self.name.partition(":")[2]


_SEX_AND_AGE = (Input("demographics", "male", weight=0.5), Input("demographics", "age", weight=0.5))
# Nothing here grows with the amount of speech: a sentence said twice has the same edges, but other tenths.
_OF_SPEECH = (
    Input("profile", "mfcc_*"),
    Input("profile", except_for="mfcc_*"),
    Input("profile_by_family", "mfcc_*"),
    Input("profile_by_family", except_for="mfcc_*"),
    Input("profile_by_edge", "mfcc_*"),
    Input("profile_by_edge", except_for="mfcc_*"),
    Input("profile_by_position", "mfcc_*", parts="syllable_*"),
    Input("profile_by_position", except_for="mfcc_*", parts="syllable_*"),
    Input("posteriors", weight=0.5),
)
# Beyond the first two, a vowel's directions of change are breathiness itself.
_OF_VOWEL = tuple(
    Input("vowel", columns, ignored_directions=2, discount_sensitive=False)
    for columns in ("harmonicity_*", "harmonic_?", "flux_*", "pitch_change_*")
)
_VOICE = (*_OF_SPEECH, *_OF_VOWEL)
_OF_ENCODER = (
    Input("encoder_speech", parts="mean", weight=3),
    Input("encoder_speech", parts="sd", weight=3),
    Input("encoder_by_family", weight=3),
    Input("encoder_vowel", weight=4, ignored_directions=2, discount_sensitive=False),
)
_CLINICAL_INPUTS = (Input(f"{CLINICAL_INPUT}*"),)
BOTH_TASKS = ("profile", "vowel")

# In the order of validated.tsv.
METHODS = (
    Method(MAJORITY, N_("Always the commonest class"), Kind.REFERENCE),
    Method(DEMOGRAPHICS, N_("Sex and age"), Kind.RIVAL, _SEX_AND_AGE, kernel="rbf"),
    # Cases that lack a task look alike to every method, so that counts as a length too.
    Method("duration", N_("Recording length"), Kind.RIVAL, (Input("duration"), Input("tasks")), kernel="rbf"),
    Method(
        BACKGROUND,
        N_("Room and microphone"),
        Kind.RIVAL,
        (Input("background_speech"), Input("background_vowel")),
        kernel="rbf",
    ),
    # A change in the voice changes what is detected, so this is no rival. It checks the paper's ranking.
    Method(
        "phonemes_detected",
        N_("Which phonemes were detected"),
        Kind.REFERENCE,
        (Input("detected"),),
        task=SPEECH,
    ),
    Method(
        COVARIATE,
        N_("Column “{name}”"),
        Kind.RIVAL,
        (Input(COVARIATE, "number"), Input(COVARIATE, "=*")),
        kernel="rbf",
    ),
    Method(CLINICAL, N_("Clinical inputs alone"), Kind.REFERENCE, _CLINICAL_INPUTS),
    Method(
        MEAN_MFCC,
        N_("Whole recording’s average spectrum"),
        Kind.VOICE,
        (Input("whole"),),
        needs=("whole",),
        task=SPEECH,
    ),
    Method(BEST_PHONEME, N_("Best phoneme (the paper’s)"), Kind.VOICE, needs=("whole",), task=SPEECH),
    Method("recommended_vowel", N_("Vowel alone"), Kind.VOICE, _OF_VOWEL, needs=BOTH_TASKS, task=VOWEL),
    Method(
        "recommended_speech",
        N_("Speech alone"),
        Kind.VOICE,
        _OF_SPEECH,
        experts="profile_by_phone",
        needs=BOTH_TASKS,
        compared_with=("recommended_vowel",),
        task=SPEECH,
    ),
    Method(
        RECOMMENDED,
        N_("Voice profile (recommended)"),
        Kind.VOICE,
        _VOICE,
        experts="profile_by_phone",
        compared_with=("recommended_speech", "recommended_vowel"),
    ),
    Method(
        "recommended_with_demographics",
        N_("Voice profile + sex and age"),
        Kind.COMBINED,
        (*_VOICE, *_SEX_AND_AGE),
        experts="profile_by_phone",
        needs=("demographics",),
        voice_only=RECOMMENDED,
    ),
    Method(
        WITH_CLINICAL,
        N_("Voice profile + clinical inputs"),
        Kind.COMBINED,
        (*_VOICE, *_CLINICAL_INPUTS),
        experts="profile_by_phone",
        needs=(f"{CLINICAL_INPUT}*",),
        voice_only=RECOMMENDED,
        compared_with=(CLINICAL, RECOMMENDED),
    ),
    Method(
        WITH_ENCODER,
        N_("Voice profile + encoder"),
        Kind.VOICE,
        (*_VOICE, *_OF_ENCODER),
        experts="profile_by_phone",
        needs=("encoder_*",),
        compared_with=(RECOMMENDED,),
    ),
    Method(
        FEATURES,
        N_("Own features “{name}”"),
        Kind.VOICE,
        tuple(Input(FEATURES, parts=parts) for parts in ("whole_*", "sd_*", "phoneme_*")),
        compared_with=(RECOMMENDED,),
        kernel="rbf",
    ),
)


def method_named(name: str) -> Method:
    """Raises KeyError if there is none."""
    family, colon, _ = name.partition(":")
    method = {method.name: method for method in METHODS}[family + colon]
    if not colon:
        return method
    return replace(method, name=name, inputs=tuple(replace(item, block=name) for item in method.inputs))
