"""The settings of conf/cohort.conf."""

from dataclasses import dataclass
from typing import ClassVar, Literal


@dataclass(frozen=True)
class CohortSettings:
    FILE: ClassVar[str] = "cohort.conf"

    file_column: str
    speaker_column: str
    sex_column: str
    age_column: str
    diagnosis_column: str
    start_column: str
    end_column: str
    task_column: str
    visit_column: str
    task: Literal["", "speech", "vowel"]
    check_tasks: bool
    clinical_inputs: tuple[str, ...]
    worksheet: str
    male_code: str
    female_code: str
    similar_ids: Literal["", "same", "different"]
    hidden_rows: Literal["", "use", "skip"]
    struck_rows: Literal["", "use", "skip"]
    time_format: Literal["", "m:ss", "h:mm:ss"]
    keep_diagnoses: tuple[str, ...]
    exclude_bad_recordings: bool
    exclude_undiagnosed: bool
    exclude_small_classes: bool
    exclude_diagnoses: tuple[str, ...]
    min_seconds: float
    max_seconds: float
    min_level_db: float

    @property
    def one_file_each(self) -> bool:
        """Whether the user has said that each recording is a different patient's."""
        return self.speaker_column.casefold() == "none"

    def __post_init__(self) -> None:
        if self.male_code and self.male_code.casefold() == self.female_code.casefold():
            raise ValueError("--male-code and --female-code must differ")
        # Below 0.05 s, Kaldi's pitch tracker gives no frame.
        if not 0.05 <= self.min_seconds < self.max_seconds <= 3600:
            raise ValueError("expected 0.05 <= --min-seconds < --max-seconds <= 3600")
        if not -90 <= self.min_level_db < 0:
            raise ValueError("--min-level-db must be from -90 to below 0")
