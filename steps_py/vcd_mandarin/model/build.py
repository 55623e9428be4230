"""Fits the primary method on all its patients, and gathers what prediction needs into one folder."""

import math
import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from vcd_mandarin import __version__
from vcd_mandarin.arrays import Bools
from vcd_mandarin.dataset.manifest import read_cases
from vcd_mandarin.dataset.measures import Measure, main_measures, readable_measures
from vcd_mandarin.dataset.study import Study
from vcd_mandarin.digests import digest_file
from vcd_mandarin.encoder import identity
from vcd_mandarin.evaluation import metrics
from vcd_mandarin.evaluation.cross_validation import fit_rows
from vcd_mandarin.evaluation.folder import ValidationFolder
from vcd_mandarin.evaluation.group import Group
from vcd_mandarin.evaluation.tabulate import Predictions
from vcd_mandarin.findings.caveats import doubts
from vcd_mandarin.findings.credit import credits_voice
from vcd_mandarin.findings.differences import clearest_first
from vcd_mandarin.findings.finding import Finding, caveat
from vcd_mandarin.findings.phonemes import described
from vcd_mandarin.findings.questions import questions
from vcd_mandarin.findings.results import Results, where
from vcd_mandarin.methods.classifier import Classifier
from vcd_mandarin.methods.registry import CLINICAL_INPUT, WITH_ENCODER, method_named
from vcd_mandarin.model import description
from vcd_mandarin.model.card import format_card
from vcd_mandarin.model.familiar import digest_of_training_audio
from vcd_mandarin.model.limits import Limits, learn_limits
from vcd_mandarin.model.ranges import learn_ranges
from vcd_mandarin.model.saved import save_classifier
from vcd_mandarin.protocol.scores import ABSENT
from vcd_mandarin.settings import conf_file, conf_lines
from vcd_mandarin.tables import write_text

_PHONEMES_MEASURED = 3


def fit_final(group: Group, method: str) -> Classifier:
    """What stage 5 does in each training fold, on all the cases. It keeps only the classes present."""
    rows = group.observations.has_task(method_named(method).task)
    fitted, present = fit_rows(group.views[method], group.study, rows), np.unique(group.study.labels[rows])
    terms = [replace(term, coefficients=term.coefficients[:, :, present]) for term in fitted.terms]
    return Classifier(terms, fitted.offset[:, present], fitted.inverse_temperature)


def _refusals(study: Study, predictions: Predictions, limits: Limits, refused: Bools) -> list[Finding]:
    """Stage 5 answers for every case, and the saved model does not; this says what that costs."""
    assert predictions.probabilities is not None
    scored = predictions.classes[0] != ABSENT
    unsure = (refused | limits.is_close_call(predictions.probabilities)) & scored
    if not unsure.any():
        return []
    truth = metrics.make_truth(study.labels[scored], study.speakers[scored])
    score = metrics.uar(truth, ((predictions.classes == study.labels) & ~unsure).mean(axis=0)[scored])
    by_class = {
        study.classes[label]: (math.ceil(unsure[:, own].sum() / len(unsure)), int(own.sum()))
        for label in truth.classes
        for own in [scored & (study.labels == label)]
    }
    return [caveat("unsure_in_own_study", recordings=by_class, uar=score.value)]


def _ranges(results: Results, group: Group, tasks: list[str], named: list[str]) -> list[dict[str, Any]]:
    """Of the main measures, and of the one that differs most clearly in each of the best named phonemes."""
    measures = readable_measures(group.observations.blocks, named)
    differing = where(clearest_first(results), differs="yes")
    shown = main_measures(measures, tasks) + [
        Measure(row["task"], row["part"], row["measure"], row["unit"])
        for phone in named[:_PHONEMES_MEASURED]
        for row in where(differing, part=phone)[:1]
    ]
    return learn_ranges(group.study, measures, shown)


def build_model(data_dir: Path, exp_dir: Path, conf_dir: Path | None, channel: int | None, out: Path) -> None:
    validation = ValidationFolder(exp_dir / "validate")
    method, name = validation.settings.primary_method, validation.settings.primary_group
    group = validation.group(name)
    classifier, study, blocks = fit_final(group, method), group.study, group.observations.blocks

    shutil.copytree(exp_dir / "am", out / "am", dirs_exist_ok=True)
    shutil.copyfile(exp_dir / "script.json", out / "script.json")
    if method == WITH_ENCODER:
        shutil.copyfile(exp_dir / "encoder" / identity.FILE, out / identity.FILE)
    (out / "conf").mkdir(exist_ok=True)
    for used in (exp_dir / "mfcc" / "mfcc.conf", exp_dir / "aligned" / "pool.conf"):
        shutil.copyfile(used, out / "conf" / used.name)
    class_map = conf_lines(conf_file("classes.conf", conf_dir))
    write_text(out / "conf" / "classes.conf", "".join(f"{line}\n" for _, line in class_map))
    save_classifier(out, classifier)

    results = Results(data_dir, exp_dir)
    facts = {row["utterance"]: row for row in results.recordings}
    cases = {case[0]["utterance"]: [facts[row["utterance"]] for row in case] for case in read_cases(data_dir)}
    tasks = {selection.task for selection in group.views[method][0].selections}
    training = [row for key in study.utterances for row in cases[key] if row["task"] in tasks]
    files = sorted(
        {path for path in out.rglob("*") if path.is_file()} - {out / description.FILE, out / "card.md"}
    )
    present = np.unique(study.labels[group.observations.has_task(method_named(method).task)])
    inputs = [selection.block for selection in group.views[method][0].selections]
    clinical = [name.removeprefix(CLINICAL_INPUT) for name in inputs if name.startswith(CLINICAL_INPUT)]
    limits = replace(learn_limits(training, blocks), clinical=clinical)
    reasons = [limits.reason_to_abstain(cases[key], blocks, row) for row, key in enumerate(study.utterances)]
    refused = np.array([reason is not None for reason in reasons])
    refusals = _refusals(study, validation.results(name).predictions[method], limits, refused)
    selections = {view.name: view.selections for view in group.views[method]}
    named = [row["phoneme"] for row in where(results.evidence, named="yes")]
    about = description.Description(
        format=description.FORMAT,
        recipe_version=__version__,
        method=method,
        group=name,
        classes=[study.classes[label] for label in present],
        patients=[len(np.unique(study.speakers[study.labels == label])) for label in present],
        experts=[term.view for term in classifier.terms if term.view in group.phonemes],
        columns={term.view: list(map(asdict, selections[term.view])) for term in classifier.terms},
        channel=channel,
        limits=asdict(limits),
        validated=results.primary,
        doubts=[finding.to_json() for finding in (*doubts(results), *refusals)],
        simulated=study.simulated,
        training_audio=digest_of_training_audio(data_dir, name),
        files={path.relative_to(out).as_posix(): digest_file(path) for path in files},
        credited=credits_voice(results),
        questions=[found.to_json() for found in questions(results) if found.asked.code != "planted_found"],
        named={phone: described(results, phone) for phone in named},
        ranges=_ranges(results, group, limits.tasks, named),
    )
    write_text(out / "card.md", format_card(about, [described(results, phone) for phone in about.experts]))
    description.write_description(out, about)
