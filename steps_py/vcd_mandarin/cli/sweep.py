"""Stage 4: the paper's protocol, for local/sweep.sh."""

import sys
from pathlib import Path

from vcd_mandarin.dataset.study import GROUPS, load_study
from vcd_mandarin.errors import UserError
from vcd_mandarin.progress import report_progress
from vcd_mandarin.protocol.folder import SweepFolder
from vcd_mandarin.protocol.plan import (
    outer_folds,
    patients_by_class,
    phoneme_features,
    ranked_phonemes,
    reason_to_skip,
    share_out,
)
from vcd_mandarin.protocol.scores import join_scores, load_scores, save_scores
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.settings import load_settings
from vcd_mandarin.tables import Row, marked, read_tsv, write_tsv

_NO_SPEECH = "the paper’s protocol needs speech, and it has only held vowels"


def sweep_plan(
    data_dir: Path,
    aligned_dir: Path,
    sweep_dir: Path,
    *,
    nj: int = 1,
    conf_dir: Path | None = None,
    num_seeds: str = "",
) -> None:
    """Chooses the groups and phonemes of stage 4 and shares them among jobs, in SWEEP_DIR/plan.tsv.

    Prints the number of jobs, which can be less than --nj, and the number of rows in the plan.
    """
    overrides = {"num_seeds": num_seeds} if num_seeds else {}
    settings = load_settings(ProtocolSettings, conf_dir, overrides)
    study = load_study(data_dir, aligned_dir)
    if reason := reason_to_skip(study, settings):
        raise UserError(
            f"the cohort is too small to cross-validate: {reason}. "
            f"Add patients, merge classes, or lower --num-folds in {settings.FILE}."
        )

    work, sizes = [], []
    for name in GROUPS:
        group = study.group(name)
        if reason := reason_to_skip(group, settings):
            print(f"Group {name} is skipped: {reason}.", file=sys.stderr)
            continue
        phonemes = ranked_phonemes(group, settings)
        if not group.features.has_speech.any():
            print(f"Group {name} is skipped: {_NO_SPEECH}.", file=sys.stderr)
        elif len(phonemes) == 1:
            print(
                f"Group {name} gets only the whole-recording baseline: "
                f"no phoneme is found in more than {settings.min_patients} of its patients.",
                file=sys.stderr,
            )
        work += [{"group": name, "phoneme": phoneme} for phoneme in phonemes]
        sizes += [int(phoneme_features(group, phoneme)[1].sum()) for phoneme in phonemes]

    jobs = share_out(sizes, min(nj, len(work))) + 1
    folder = SweepFolder(sweep_dir)
    folder.start(data_dir, aligned_dir, settings)
    write_tsv(folder.plan, [{**item, "job": job} for item, job in zip(work, jobs, strict=True)])
    print(jobs.max(), len(work))


def sweep_job(sweep_dir: Path, job: int, *, progress: Path | None = None) -> None:
    """Cross-validates the SVM and the network for one job's rows of SWEEP_DIR/plan.tsv."""
    from vcd_mandarin.protocol.sweep import sweep_phoneme

    folder = SweepFolder(sweep_dir)
    study, settings = folder.inputs()
    for row, item in enumerate(read_tsv(folder.plan)):
        if int(item["job"]) == job:
            print(item["group"], item["phoneme"], flush=True)
            group = study.group(item["group"])
            scores = sweep_phoneme(group, item["phoneme"], settings, outer_folds(group, settings))
            save_scores(folder.part(row), scores)
            report_progress(progress)


def sweep_collect(sweep_dir: Path, results_dir: Path) -> None:
    """Joins the jobs' scores into SWEEP_DIR/GROUP.npz, and writes stage 4's tables.

    RESULTS_DIR gets phoneme_accuracy.tsv, folds.tsv and groups.tsv.
    """
    from vcd_mandarin.protocol.summary import accuracy_rows, fold_rows

    folder = SweepFolder(sweep_dir)
    study, settings = folder.inputs()
    plan, script_units = read_tsv(folder.plan), folder.script_units()
    tables: dict[str, list[Row]] = {"groups": [], "folds": [], "phoneme_accuracy": []}
    for name in GROUPS:
        group = study.group(name)
        reason, patients = reason_to_skip(group, settings), int(patients_by_class(group).sum())
        # Without speech there is nothing to rank, but stage 5 still needs the folds.
        skipped = reason or ("" if group.features.has_speech.any() else _NO_SPEECH)
        tables["groups"].append(
            {"group": name, "patients": patients, "recordings": len(group.labels), "skipped": skipped}
        )
        if reason:
            continue
        rows = [row for row, item in enumerate(plan) if item["group"] == name]
        scores = join_scores([load_scores(folder.part(row)) for row in rows])
        save_scores(folder.scores(name), scores)
        tables["folds"] += fold_rows(name, group, scores)
        if not skipped:
            tables["phoneme_accuracy"] += accuracy_rows(name, group, scores, script_units)

    for name, table in tables.items():
        write_tsv(results_dir / f"{name}.tsv", marked(table, study.simulated))
    folder.remove_parts()
