"""Writes stage 5's tables from the pieces in DIR."""

import argparse
from pathlib import Path

from vcd_mandarin.tables import Row, marked, write_tsv
from vcd_mandarin.validation.covariates import count_by_class
from vcd_mandarin.validation.folder import ValidationFolder
from vcd_mandarin.validation.names import RECOMMENDED, TABLES, WITH_DEMOGRAPHICS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dir", type=Path)
    parser.add_argument("results_dir", type=Path)


def run(args: argparse.Namespace) -> None:
    folder = ValidationFolder(args.dir)
    settings = folder.settings
    primary = settings.primary_group, settings.primary_method
    voice_method = RECOMMENDED if settings.primary_method == WITH_DEMOGRAPHICS else settings.primary_method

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
    for name, values in folder.seen.covariates.items():
        tables["covariates"] += [{"covariate": name, **row} for row in count_by_class(folder.study, values)]
    tables["not_validated"] += [
        {"group": group, "reason": reason} for group, reason in folder.skipped.items()
    ]

    for name in TABLES:
        write_tsv(args.results_dir / f"{name}.tsv", marked(tables[name], folder.study.simulated))
