"""Runs and saved models, for notebooks. docs/python.md shows their use."""

import io
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vcd_mandarin.dataset.observations import Observations, load_observations
from vcd_mandarin.dataset.study import Study, load_study
from vcd_mandarin.errors import UserError
from vcd_mandarin.model.saved import Model, load_model
from vcd_mandarin.recipe import RECIPE, script_environment
from vcd_mandarin.runs.freshness import was_done_here
from vcd_mandarin.runs.inputs import Run
from vcd_mandarin.runs.outdated import read_outdated
from vcd_mandarin.tables import number, parse_tsv, read_tsv

if TYPE_CHECKING:
    import pandas

__all__ = ["LoadedRun", "Model", "UserError", "load_model", "load_run", "predict"]

Table = list[dict[str, str | float]]

# These stay text even where they look like numbers, as a class "01" does, or are wholly empty.
_TEXT_COLUMNS = {
    *("file", "utterance", "speaker", "class", "prediction", "phoneme", "phonemes", "part", "stands_for"),
    *("covariate", "value", "skipped", "reason", "in_script"),
}


@dataclass(frozen=True, repr=False)
class LoadedRun:
    study: Study  # ids, labels and pooled MFCCs
    observations: Observations  # what a saved model takes, in the same order
    tables: dict[str, Table]  # results/NAME.tsv by NAME; an empty number is NaN
    _folders: tuple[Path, Path, Path | None]  # data, aligned, and the user's own features

    def __repr__(self) -> str:
        cases, classes = len(self.study.labels), ", ".join(self.study.classes)
        return f"LoadedRun({self._folders[0].name}: {cases} cases of {classes}; {len(self.tables)} tables)"

    @cached_property
    def recordings(self) -> "pandas.DataFrame":
        """The private table of recordings.xlsx. `attrs["definitions"]` says what each column means."""
        import pandas

        from vcd_mandarin.report.variables import study_variables

        variables = study_variables(*self._folders)
        frame = pandas.DataFrame({variable.name: variable.values for variable in variables}).replace("", None)
        frame.attrs["definitions"] = {variable.name: variable.definition for variable in variables}
        return frame


def _is_number(cell: str) -> bool:
    try:
        number(cell)
    except ValueError:
        return False
    return True


def _typed(rows: list[dict[str, str]]) -> Table:
    text = _TEXT_COLUMNS | {name for row in rows for name, cell in row.items() if not _is_number(cell)}
    return [{name: cell if name in text else number(cell) for name, cell in row.items()} for row in rows]


def load_run(name: str, work_dir: Path | str = ".") -> LoadedRun:
    """A run that has finished stage 3, with whatever results it has that are not outdated."""
    run = Run(Path(work_dir).resolve(), name)
    if not was_done_here(run, "3"):
        raise UserError(
            f"stage 3 has not been completed in {run.exp}; a run that was moved must be run again"
        )
    outdated = read_outdated(run.data, run.exp)
    if run.exp / "aligned" in outdated:
        raise UserError(f"the features in {run.exp} are outdated; run the study again")
    features = run.exp / "features"
    folders = run.data, run.exp / "aligned", None if features in outdated else features
    return LoadedRun(
        load_study(run.data, run.exp / "aligned"),
        load_observations(*folders),
        {path.stem: _typed(read_tsv(path)) for path in sorted({*run.exp.glob("results/*.tsv")} - outdated)},
        folders,
    )


def predict(model_dir: Path | str, *audio: Path | str) -> Table:
    """The rows that local/predict.sh prints for these files or folders."""
    command = ["bash", RECIPE / "local" / "predict.sh", "--", model_dir, *audio]
    done = subprocess.run(
        list(map(str, command)), env=script_environment(), capture_output=True, encoding="utf-8"
    )
    if not done.stdout:
        raise UserError(done.stderr.strip().removeprefix("error: "))
    return _typed(parse_tsv(io.StringIO(done.stdout)))
