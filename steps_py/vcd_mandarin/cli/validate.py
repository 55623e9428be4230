"""Stage 5: estimates for new patients, for local/validate.sh."""

from pathlib import Path
from typing import Literal

from vcd_mandarin.findings.results import Results
from vcd_mandarin.findings.verdict import write_verdict
from vcd_mandarin.tables import Row, marked, write_tsv


def check_primary(data_dir: Path, *, conf_dir: Path | None = None) -> None:
    """Checks that the patients of DATA_DIR allow the primary result that validate.conf asks for."""
    from vcd_mandarin.dataset.study import load_roster
    from vcd_mandarin.evaluation import eligibility
    from vcd_mandarin.evaluation.settings import ValidateSettings
    from vcd_mandarin.protocol.settings import ProtocolSettings
    from vcd_mandarin.settings import load_settings

    protocol = load_settings(ProtocolSettings, conf_dir)
    eligibility.check_primary(load_roster(data_dir), protocol, load_settings(ValidateSettings, conf_dir))


def validate_plan(dir: Path) -> None:
    """Checks that stage 5 can run in DIR, and prints its numbers of pieces of validation and shuffling."""
    from vcd_mandarin.evaluation.folder import ValidationFolder

    folder = ValidationFolder(dir)
    print(len(folder.pieces("validate")), len(folder.pieces("shuffle")))


def validate_job(
    work: Literal["validate", "shuffle"], dir: Path, job: int, nj: int, *, progress: Path | None = None
) -> None:
    """Computes job JOB's share of stage 5 in DIR: the cross-validation, or the test against shuffles."""
    from vcd_mandarin.evaluation.folder import ValidationFolder
    from vcd_mandarin.progress import report_progress

    folder = ValidationFolder(dir)
    for group, piece in folder.pieces(work)[job - 1 :: nj]:
        folder.compute(work, group, piece)
        report_progress(progress)


def validate_collect(dir: Path, results_dir: Path) -> None:
    """Writes stage 5's tables from the pieces in DIR."""
    from vcd_mandarin.dataset.covariates import count_by_class
    from vcd_mandarin.evaluation.folder import ValidationFolder
    from vcd_mandarin.evaluation.names import TABLES
    from vcd_mandarin.methods.registry import method_named

    folder = ValidationFolder(dir)
    settings = folder.settings
    primary = settings.primary_group, settings.primary_method
    voice_method = method_named(settings.primary_method).voice_only or settings.primary_method

    tables: dict[str, list[Row]] = {name: [] for name in TABLES}
    for group in folder.groups:
        results = folder.results(group)
        validated = (
            row | {"role": "primary" if (group, row["method"]) == primary else "exploratory"}
            for row in results.validated(voice_method)
        )
        for name, rows in {
            "validated": validated,
            "predictions": results.out_of_fold(),
            "chance": results.chance(),
            "phoneme_evidence": results.phoneme_evidence(settings.significance),
            "position_evidence": results.position_evidence(),
        }.items():
            tables[name] += [{"group": group, **row} for row in rows]
    for name, values in folder.observations.covariates.items():
        tables["covariates"] += [{"covariate": name, **row} for row in count_by_class(folder.study, values)]
    tables["not_validated"] += [
        {"group": group, "reason": reason} for group, reason in folder.skipped.items()
    ]

    for name in TABLES:
        write_tsv(results_dir / f"{name}.tsv", marked(tables[name], folder.study.simulated))
    sweep = dir / "sweep"
    folders = {"results": results_dir, "validate": dir, "sweep": sweep, "aligned": sweep / "aligned"}
    write_verdict(Results(sweep / "data", dir.parent, folders))
