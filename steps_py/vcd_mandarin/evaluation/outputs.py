"""Writes stage 5's tables."""

from pathlib import Path

from vcd_mandarin.evaluation.descriptions import background_rows, covariate_rows
from vcd_mandarin.evaluation.folder import ValidationFolder
from vcd_mandarin.evaluation.names import TABLES
from vcd_mandarin.evaluation.tabulate import Predictions, out_of_fold_rows
from vcd_mandarin.tables import Row, marked, write_tsv


def write_tables(folder: ValidationFolder, results_dir: Path) -> None:
    settings, simulated = folder.settings, folder.study.simulated
    primary = settings.primary_group, settings.primary_method
    tables: dict[str, list[Row]] = {name: [] for name in TABLES if name != "predictions"}
    predictions: dict[str, dict[str, Predictions]] = {}
    for group in folder.group_names:
        results = folder.results(group)
        predictions[group] = results.predictions
        for name, rows in {
            "validated": (
                row | {"role": "primary" if (group, row["method"]) == primary else "exploratory"}
                for row in results.validated()
            ),
            "rivals": results.rivals(),
            "comparisons": results.comparisons(),
            "chance": results.chance(),
            "phoneme_evidence": results.phoneme_evidence(),
            "position_evidence": results.position_evidence(),
            "background": background_rows(results.study, results.observations, settings.significance),
            "differences": results.differences(),
            "predictive_values": results.predictive_values(),
        }.items():
            tables[name] += [{"group": group, **row} for row in rows]
    tables["learning_curve"] += [
        {"group": primary[0], "method": primary[1], **row}
        for row in folder.learning_curve(predictions[primary[0]][primary[1]].classes)
    ]
    for name, values in folder.observations.covariates.items():
        tables["covariates"] += [{"covariate": name, **row} for row in covariate_rows(folder.study, values)]
    tables["not_validated"] += [
        {"group": group, "reason": reason} for group, reason in folder.skipped.items()
    ]
    for name, table in tables.items():
        write_tsv(results_dir / f"{name}.tsv", marked(table, simulated))

    # This one can have a million rows, so they are never all held at once.
    columns = ["group", "method", "seed", "utterance", "speaker", "class", "prediction"]
    columns += ["data"] if simulated else []
    columns += [f"p_{name}" for name in folder.study.classes]
    out_of_fold = (
        {"group": group, **row}
        for group, found in predictions.items()
        for row in out_of_fold_rows(folder.study.group(group), found)
    )
    write_tsv(results_dir / "predictions.tsv", marked(out_of_fold, simulated), columns)
