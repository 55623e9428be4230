"""Every method, declared once. Validation, the saved model and the report all read this list.

It needs only the standard library, so that the summary starts at once.
"""

from dataclasses import dataclass, replace
from enum import StrEnum

from vcd_mandarin.findings.wording import N_

RECOMMENDED = "recommended"
MEAN_MFCC = "mean_mfcc"
BEST_PHONEME = "best_phoneme"
MAJORITY = "majority"
DEMOGRAPHICS = "demographics"
# Ends the name of a family of methods, which has a member for each block whose name starts alike.
COVARIATE = "covariate:"
# Names what a method sees of the whole recording, beside the phonemes of its experts.
MAIN = "<main>"


class Kind(StrEnum):
    VOICE = "voice"
    COMBINED = "combined"  # the voice with columns of the sheet
    RIVAL = "rival"  # no voice: what it can tell could pass for a sign of the disorder
    REFERENCE = "reference"  # shown for comparison only


@dataclass(frozen=True)
class Input:
    """Columns of a feature block that count together for `weight`."""

    block: str
    columns: str = "*"  # a name, or a pattern such as "mfcc_*"
    except_for: str = ""  # likewise
    weight: float = 1.0


@dataclass(frozen=True)
class Method:
    name: str
    title: str  # in a family, {name} stands for the member's
    kind: Kind
    inputs: tuple[Input, ...] = ()  # none if the shared classifier does not fit it
    experts: str = ""  # a block by phone, from which each ranked phoneme gets a classifier of its own
    needs: tuple[str, ...] = ()  # it is left out unless each of these blocks holds something
    voice_only: str = ""  # of a combined method: the same without the sheet's columns

    @property
    def uses_voice(self) -> bool:
        return self.kind in (Kind.VOICE, Kind.COMBINED)

    @property
    def can_be_primary(self) -> bool:
        return self.uses_voice and bool(self.inputs)

    @property
    def member(self) -> str:
        """What follows the family's name, such as "site" in "covariate:site"."""
        return self.name.partition(":")[2]


_SEX_AND_AGE = (Input("demographics", "male", weight=0.5), Input("demographics", "age", weight=0.5))
_PROFILE = (
    Input("timing", weight=0.2),
    Input("profile", "mfcc_*"),
    Input("profile", except_for="mfcc_*"),
    Input("profile_by_family", "mfcc_*"),
    Input("profile_by_family", except_for="mfcc_*"),
    Input("profile_by_position", "mfcc_*"),
    Input("profile_by_position", except_for="mfcc_*"),
)

# In the order of validated.tsv.
METHODS = (
    Method(MAJORITY, N_("Always the commonest class"), Kind.REFERENCE),
    Method(DEMOGRAPHICS, N_("Sex and age"), Kind.RIVAL, _SEX_AND_AGE),
    Method("duration", N_("Recording length"), Kind.RIVAL, (Input("duration"),)),
    Method("phonemes_detected", N_("Which phonemes were detected"), Kind.RIVAL, (Input("detected"),)),
    Method(
        COVARIATE, N_("Column “{name}”"), Kind.RIVAL, (Input(COVARIATE, "number"), Input(COVARIATE, "=*"))
    ),
    Method(MEAN_MFCC, N_("Whole recording’s average spectrum"), Kind.VOICE, (Input("whole"),)),
    Method(BEST_PHONEME, N_("Best phoneme (the paper’s)"), Kind.VOICE),
    Method(RECOMMENDED, N_("Voice profile (recommended)"), Kind.VOICE, _PROFILE, experts="profile_by_phone"),
    Method(
        "recommended_with_demographics",
        N_("Voice profile + sex and age"),
        Kind.COMBINED,
        (*_PROFILE, *_SEX_AND_AGE),
        experts="profile_by_phone",
        needs=("demographics",),
        voice_only=RECOMMENDED,
    ),
)


def method_named(name: str) -> Method:
    """Raises KeyError if there is none."""
    family, colon, _ = name.partition(":")
    method = {method.name: method for method in METHODS}[family + colon]
    if not colon:
        return method
    return replace(method, name=name, inputs=tuple(replace(item, block=name) for item in method.inputs))
