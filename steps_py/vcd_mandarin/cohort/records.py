"""What the readers, the decoder and the checks of this stage hand to each other."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from vcd_mandarin.findings.finding import Finding
from vcd_mandarin.tables import read_tsv

SAMPLE_RATE = 16000

# What a saved model answers when it abstains, and so no name for a class.
UNSURE = "unsure"


class Task(StrEnum):
    """What the patient was asked to do."""

    SPEECH = "speech"
    VOWEL = "vowel"


class Reason(StrEnum):
    """Why a recording is left out. These words reach the report, so none is the user's."""

    NOT_LISTED = "not in the sheet"
    NO_DIAGNOSIS = "no diagnosis"
    DIAGNOSIS_EXCLUDED = "diagnosis excluded"
    MISSING = "file missing"
    UNREADABLE = "unreadable"
    TRUNCATED = "truncated"
    SILENT = "silent"
    TOO_SHORT = "too short"
    TOO_LONG = "too long"
    CHANNELS = "channel not chosen"
    PASSAGE = "passage outside the recording"
    DUPLICATE = "duplicate"
    SMALL_CLASS = "class too small"


class BadAudio(Exception):
    """A recording that cannot be used. `detail` continues a sentence that starts with the file's name."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason, self.detail = reason, detail


@dataclass(frozen=True)
class Pipe:
    """A command from the user's wav.scp that prints a recording."""

    command: str
    folder: Path


Source = Path | Pipe


@dataclass(frozen=True)
class Passage:
    """The part of a recording to use."""

    start: float = 0.0
    end: float | None = None
    channel: int | None = None  # from 1


@dataclass(frozen=True)
class Sound:
    """Facts about one decoded passage."""

    digest: str  # of the 16 kHz samples
    num_samples: int
    sample_rate: int  # of the original
    codec: str
    level_db: float
    clipped: float
    fingerprint: str  # by which copies in another coding are found
    task: str  # what it sounds like; empty if that is not clear

    @property
    def duration(self) -> float:
        return self.num_samples / SAMPLE_RATE


@dataclass(eq=False)
class Entry:
    """One row of a sheet, one utterance of a data directory, or one file to predict."""

    place: str  # where the user finds it: "row 14"
    file: str
    speaker: str
    source: Source | None = None
    passage: Passage = Passage()
    diagnosis: str = ""
    label: str = ""
    sex: str = ""
    age: float | None = None
    task: Task = Task.SPEECH
    visit: str = ""  # as the user wrote it
    case: int = 0  # orders a patient's visits; entries that share it are one case
    covariates: dict[str, str] = field(default_factory=dict)
    clinical: dict[str, str] = field(default_factory=dict)
    cells: dict[str, str] = field(default_factory=dict)  # the whole row of the sheet, by header
    sound: Sound | None = None
    wav: Path | None = None
    fault: tuple[Reason, str] | None = None

    def reject(self, reason: Reason, detail: str) -> None:
        """Note the first reason not to use this entry."""
        self.fault = self.fault or (reason, detail)

    @property
    def decoded(self) -> Sound:
        assert self.sound is not None
        return self.sound


@dataclass
class Listing:
    """The entries that the user listed, and what was noticed while reading them."""

    subject: str
    entries: list[Entry] = field(default_factory=list)
    problems: list[tuple[str, str]] = field(default_factory=list)  # place, or "" for the whole, and text
    notes: list[str] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)  # like notes, but fit for the report
    unlisted: list[str] = field(default_factory=list)  # audio files that no entry names
    files_read: list[Path] = field(default_factory=list)

    def usable(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.fault]

    def complain(self, text: str, place: str = "") -> None:
        self.problems.append((place, text))

    def choose_channel(self, channel: int | None) -> None:
        """Use `channel` wherever an entry does not name its own."""
        for entry in self.entries:
            entry.passage = replace(entry.passage, channel=entry.passage.channel or channel)


def listed_exclusions(data_dir: Path) -> list[dict[str, str]]:
    """The rows of excluded.tsv that are part of the study. A file that the sheet does not list is not."""
    rows = read_tsv(data_dir / "excluded.tsv") if (data_dir / "excluded.tsv").exists() else []
    return [row for row in rows if row["reason"] != Reason.NOT_LISTED]
