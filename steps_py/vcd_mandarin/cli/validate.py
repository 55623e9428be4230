"""Stage 5: estimates for new patients, for local/validate.sh."""

from itertools import cycle
from pathlib import Path

from vcd_mandarin.findings.results import Results
from vcd_mandarin.findings.verdict import write_verdict


def check_primary(data_dir: Path, *, conf_dir: Path | None = None) -> None:
    """Checks that the patients of DATA_DIR allow the primary result that validate.conf asks for."""
    from vcd_mandarin.dataset.manifest import read_cases
    from vcd_mandarin.dataset.observations import read_clinical
    from vcd_mandarin.dataset.study import load_roster
    from vcd_mandarin.evaluation import eligibility
    from vcd_mandarin.evaluation.settings import ValidateSettings
    from vcd_mandarin.protocol.settings import ProtocolSettings
    from vcd_mandarin.settings import load_settings

    roster, settings = load_roster(data_dir), load_settings(ValidateSettings, conf_dir)
    eligibility.check_primary(roster, load_settings(ProtocolSettings, conf_dir), settings)
    cases = read_cases(data_dir)
    eligibility.check_tasks(roster, cases, settings)
    eligibility.check_clinical(roster, read_clinical(data_dir, cases), settings)


def validate_plan(dir: Path) -> None:
    """Checks that stage 5 can run in DIR, and prints its number of pieces."""
    from vcd_mandarin.evaluation.folder import ValidationFolder

    print(sum(map(len, ValidationFolder(dir).pieces().values())))


def validate_job(dir: Path, job: int, nj: int, *, progress: Path | None = None) -> None:
    """Computes job JOB's share of the pieces of stage 5 in DIR."""
    from vcd_mandarin.evaluation.folder import ValidationFolder
    from vcd_mandarin.progress import report_progress

    folder, turns = ValidationFolder(dir), cycle(range(1, nj + 1))
    for name, pieces in folder.pieces().items():
        group = folder.group(name)
        for piece in pieces:
            if next(turns) == job:
                folder.compute(name, group, piece)
                report_progress(progress)


def validate_collect(dir: Path, results_dir: Path) -> None:
    """Writes stage 5's tables from the pieces in DIR."""
    from vcd_mandarin.evaluation.folder import ValidationFolder
    from vcd_mandarin.evaluation.outputs import write_tables

    write_tables(ValidationFolder(dir), results_dir)
    sweep = dir / "sweep"
    folders = {"results": results_dir, "validate": dir, "sweep": sweep, "aligned": sweep / "aligned"}
    write_verdict(Results(sweep / "data", dir.parent, folders))
