"""What each stage is made from, and what it writes."""

from dataclasses import dataclass

from vcd_mandarin.evaluation.names import TABLES
from vcd_mandarin.runs.inputs import MODEL_OPTIONS


@dataclass(frozen=True)
class Stage:
    """Files are glob patterns that start with the run's `data` or `exp` folder."""

    number: int
    writes: tuple[str, ...]
    reads: tuple[str, ...] = ()
    conf: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    early: int | None = None  # it is also done in a run that stops at this earlier stage
    # A stage's old files are removed when it begins, but for its tables in results/, and unless:
    replaces_itself: bool = False  # it replaces them itself, once its input has passed
    for_people: bool = False  # people may edit them or add their own, so it writes to outputs.DRAFT


_AUDIO = ("data/utt2hash", "data/utt2spk")
_LABELS = ("data/cohort.tsv", "data/utt2class", "data/SIMULATED")
_NOTES = (
    "data/covariates.tsv",
    "data/clinical.tsv",
    "data/excluded.tsv",
    "data/key.tsv",
    "data/findings.json",
)
_COHORT = (*_AUDIO, *_LABELS, *_NOTES)
_NAMES = ("data/cohort.tsv", "data/key.tsv", "data/excluded.tsv")
_FEATURES = ("features", "features_from")
_RANKING = ("exp/sweep", *(f"exp/results/{name}.tsv" for name in ("phoneme_accuracy", "folds", "groups")))
_VALIDATED = ("exp/validate", "exp/results/verdict.json", *(f"exp/results/{name}.tsv" for name in TABLES))

# In the order that run.sh takes them. The named parts come before their stages, so that bad input stops the
# run early.
STAGES = {
    "0": Stage(
        0,
        writes=(
            *_COHORT,
            "data/wav.scp",
            "data/spk2utt",
            "data/spk2gender",
            "data/utt2dur",
            "data/fingerprints",
            "data/sheet.tsv",
            "data/utt2task",
            "data/utt2visit",
            "data/wav/*.wav",
        ),
        conf=("cohort.conf", "classes.conf"),
        options=("audio_dir", "labels", "data_dir", "utt2class", "from_dir", "covariates", "channel"),
        replaces_itself=True,
    ),
    "am": Stage(2, writes=("exp/am",), options=MODEL_OPTIONS, replaces_itself=True),
    "script": Stage(
        3,
        writes=("exp/script.json",),
        reads=("exp/am/phones.txt", "exp/am/spellings.txt"),
        options=("script",),
        replaces_itself=True,
    ),
    "primary": Stage(
        5, writes=(), reads=(*_LABELS, "data/clinical.tsv"), conf=("protocol.conf", "validate.conf")
    ),
    "check_features": Stage(5, writes=(), reads=_NAMES, options=_FEATURES, early=3),
    "encoder": Stage(3, writes=("exp/encoder",), options=("encoder",)),
    "1": Stage(1, ("data/feats.scp", "data/frame_shift", "exp/mfcc"), reads=_AUDIO, conf=("mfcc.conf",)),
    "2": Stage(2, ("exp/ppg",), reads=(*_AUDIO, "exp/am")),
    "3": Stage(
        3,
        ("exp/aligned",),
        reads=("exp/mfcc", "exp/ppg", "exp/am", "exp/script.json", "exp/encoder", "data/utt2task"),
        conf=("pool.conf",),
    ),
    "measures": Stage(
        3, ("data/measures.tsv", "exp/results/measures.tsv"), reads=("exp/aligned",), replaces_itself=True
    ),
    "features": Stage(5, ("exp/features",), reads=(*_NAMES, "exp/aligned"), options=_FEATURES, early=3),
    "4": Stage(4, _RANKING, ("exp/aligned", *_LABELS), conf=("protocol.conf",)),
    "5": Stage(
        5,
        _VALIDATED,
        (
            *_RANKING,
            "exp/aligned",
            "exp/features",
            *_LABELS,
            "data/covariates.tsv",
            "data/clinical.tsv",
            "data/findings.json",
        ),
        ("validate.conf",),
    ),
    "6": Stage(
        6,
        writes=("exp/model",),
        reads=(
            *_AUDIO,
            *_LABELS,
            *_RANKING,
            *_VALIDATED,
            "exp/aligned",
            "exp/am",
            "exp/encoder",
            "data/findings.json",
            "data/covariates.tsv",
            "data/clinical.tsv",
        ),
        conf=("classes.conf",),
        options=("channel", "language"),
        for_people=True,
    ),
    "7": Stage(
        7,
        writes=(
            "exp/report.html",
            "exp/methods.txt",
            "exp/figures",
            "exp/tables",
            "data/textgrids",
            "data/review.xlsx",
            "data/recordings.xlsx",
        ),
        reads=(
            *_COHORT,
            *_RANKING,
            *_VALIDATED,
            "data/sheet.tsv",
            "exp/aligned",
            "exp/features",
            "exp/model",
        ),
        options=("language",),
        for_people=True,
    ),
}
