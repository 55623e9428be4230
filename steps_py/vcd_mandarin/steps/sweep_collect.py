"""Joins the jobs' scores into SWEEP_DIR/GROUP.npz, and writes stage 4's tables.

RESULTS_DIR gets phoneme_accuracy.tsv, folds.tsv and groups.tsv.
"""

import argparse
from pathlib import Path

from vcd_mandarin.protocol.folder import SweepFolder
from vcd_mandarin.protocol.plan import patients_by_class, reason_to_skip
from vcd_mandarin.protocol.scores import join_scores, load_scores, save_scores
from vcd_mandarin.protocol.summary import accuracy_rows, fold_rows
from vcd_mandarin.study import GROUPS
from vcd_mandarin.tables import Row, marked, read_tsv, write_tsv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sweep_dir", type=Path)
    parser.add_argument("results_dir", type=Path)


def run(args: argparse.Namespace) -> None:
    folder = SweepFolder(args.sweep_dir)
    study, settings = folder.inputs()
    plan, script_units = read_tsv(folder.plan), folder.script_units()
    tables: dict[str, list[Row]] = {"groups": [], "folds": [], "phoneme_accuracy": []}
    for name in GROUPS:
        group = study.group(name)
        reason, patients = reason_to_skip(group, settings), int(patients_by_class(group).sum())
        tables["groups"].append(
            {"group": name, "patients": patients, "recordings": len(group.labels), "skipped": reason}
        )
        if reason:
            continue
        rows = [row for row, item in enumerate(plan) if item["group"] == name]
        scores = join_scores([load_scores(folder.part(row)) for row in rows])
        save_scores(folder.scores(name), scores)
        tables["folds"] += fold_rows(name, group, scores)
        tables["phoneme_accuracy"] += accuracy_rows(name, group, scores, script_units)

    for name, table in tables.items():
        write_tsv(args.results_dir / f"{name}.tsv", marked(table, study.simulated))
    folder.remove_parts()
