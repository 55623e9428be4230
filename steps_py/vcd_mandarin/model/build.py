"""Fits the primary method on all its patients, and gathers what prediction needs into one folder."""

import shutil
from collections import defaultdict
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from sklearn.neighbors import NearestNeighbors

from vcd_mandarin import __version__
from vcd_mandarin.arrays import Bools, Floats
from vcd_mandarin.dataset.study import Study
from vcd_mandarin.digests import digest_file
from vcd_mandarin.evaluation import metrics
from vcd_mandarin.evaluation.cross_validation import fit_rows
from vcd_mandarin.evaluation.folder import ValidationFolder
from vcd_mandarin.evaluation.group import Group
from vcd_mandarin.findings.caveats import doubts
from vcd_mandarin.findings.finding import Finding, caveat
from vcd_mandarin.findings.results import Results
from vcd_mandarin.methods.classifier import Classifier
from vcd_mandarin.methods.registry import Method, method_named
from vcd_mandarin.methods.views import selections_of, views_of
from vcd_mandarin.model import description
from vcd_mandarin.model.card import format_card
from vcd_mandarin.model.limits import learn_limits
from vcd_mandarin.model.saved import save_classifier
from vcd_mandarin.settings import conf_file, conf_lines
from vcd_mandarin.tables import read_keyed, write_text


def fit_final(group: Group, method: Method) -> Classifier:
    """What stage 5 does in each training fold, on all the recordings. It keeps only the classes present."""
    study = group.study
    views = views_of(method, group.observations, group.phonemes)
    fitted = fit_rows(views, study, study.labels[:, None], np.ones(len(study.labels), dtype=bool))
    present = np.unique(study.labels)
    terms = [replace(term, coefficients=term.coefficients[:, :, present]) for term in fitted.terms]
    return Classifier(terms, fitted.offset[:, present], fitted.inverse_temperature)


def _copy_distance(anchors: Floats) -> float:
    """Well below the square distance from nearly any training recording to its nearest other."""
    nearest = NearestNeighbors(n_neighbors=1).fit(anchors).kneighbors()[0]
    return float(0.25 * np.quantile(nearest**2, 0.05))


def _refusals(results: Results, study: Study, refused: Bools) -> list[Finding]:
    """Stage 5 answers for every recording, and the saved model does not; this says what that costs."""
    if not refused.any():
        return []
    right = defaultdict(list)
    for row in results.table("predictions", group=results.group, method=results.primary["method"]):
        right[row["utterance"]].append(row["prediction"] == row["class"])
    hits = np.array([np.mean(right[key]) for key in study.utterances]) * ~refused
    score = metrics.uar(metrics.make_truth(study.labels, study.speakers), hits)
    by_class = {
        study.classes[label]: (int(refused[study.labels == label].sum()), int(np.sum(study.labels == label)))
        for label in np.unique(study.labels)
    }
    return [caveat("unsure_in_own_study", recordings=by_class, uar=score.value)]


def build_model(data_dir: Path, exp_dir: Path, conf_dir: Path | None, channel: int | None, out: Path) -> None:
    validation = ValidationFolder(exp_dir / "validate")
    method = method_named(validation.settings.primary_method)
    group = validation.groups[validation.settings.primary_group]
    classifier, study = fit_final(group, method), group.study

    shutil.copytree(exp_dir / "am", out / "am", dirs_exist_ok=True)
    shutil.copyfile(exp_dir / "script.json", out / "script.json")
    (out / "conf").mkdir(exist_ok=True)
    for used in (exp_dir / "mfcc" / "mfcc.conf", exp_dir / "aligned" / "pool.conf"):
        shutil.copyfile(used, out / "conf" / used.name)
    class_map = conf_lines(conf_file("classes.conf", conf_dir))
    write_text(out / "conf" / "classes.conf", "".join(f"{line}\n" for _, line in class_map))
    save_classifier(out, classifier)

    results = Results(data_dir, exp_dir)
    facts, digests = {row["utterance"]: row for row in results.recordings}, read_keyed(data_dir / "utt2hash")
    files = sorted(
        {path for path in out.rglob("*") if path.is_file()} - {out / description.FILE, out / "card.md"}
    )
    present = np.unique(study.labels)
    limits = learn_limits([facts[key] for key in study.utterances])
    refused = np.array([bool(limits.reason_to_abstain(facts[key])) for key in study.utterances])
    experts = [term.view for term in classifier.terms[1:]]
    selections = selections_of(method, group.observations, experts)
    about = description.Description(
        format=description.FORMAT,
        recipe_version=__version__,
        method=method.name,
        group=validation.settings.primary_group,
        classes=[study.classes[label] for label in present],
        patients=[len(np.unique(study.speakers[study.labels == label])) for label in present],
        experts=experts,
        columns={view: [asdict(selection) for selection in selections[view]] for view in selections},
        channel=channel,
        limits=asdict(limits),
        validated=results.primary,
        doubts=[finding.to_json() for finding in (*doubts(results), *_refusals(results, study, refused))],
        simulated=study.simulated,
        trained_on=sorted(digests[utterance] for utterance in study.utterances),
        copy_distance=_copy_distance(classifier.terms[0].basis.anchors),
        files={path.relative_to(out).as_posix(): digest_file(path) for path in files},
    )
    write_text(out / "card.md", format_card(about))
    description.write_description(out, about)
