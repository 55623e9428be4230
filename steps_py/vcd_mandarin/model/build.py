"""Fits the primary method on all its patients, and gathers what prediction needs into one folder."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from sklearn.neighbors import NearestNeighbors

from vcd_mandarin import __version__
from vcd_mandarin.arrays import Floats
from vcd_mandarin.digests import digest_file
from vcd_mandarin.model import description
from vcd_mandarin.model.card import format_card
from vcd_mandarin.model.facts import read_facts
from vcd_mandarin.model.limits import learn_limits
from vcd_mandarin.model.saved import save_classifier
from vcd_mandarin.settings import conf_file, conf_lines
from vcd_mandarin.tables import read_keyed, read_tsv, write_json, write_text
from vcd_mandarin.validation.classifier import Classifier
from vcd_mandarin.validation.cross_validation import fit_rows
from vcd_mandarin.validation.folder import ValidationFolder
from vcd_mandarin.validation.group import Group
from vcd_mandarin.validation.methods import views_of


def fit_final(group: Group, method: str) -> Classifier:
    """What stage 5 does in each training fold, on all the recordings. It keeps only the classes present."""
    study = group.study
    views = views_of(method, group.seen, group.phonemes)
    fitted = fit_rows(views, study, study.labels[:, None], np.ones(len(study.labels), dtype=bool))
    present = np.unique(study.labels)
    terms = [replace(term, coefficients=term.coefficients[:, :, present]) for term in fitted.terms]
    return Classifier(terms, fitted.offset[:, present], fitted.sharpness)


def _copy_distance(anchors: Floats) -> float:
    """Well below the square distance from nearly any training recording to its nearest other."""
    nearest = NearestNeighbors(n_neighbors=1).fit(anchors).kneighbors()[0]
    return float(0.25 * np.quantile(nearest**2, 0.05))


def build_model(data_dir: Path, exp_dir: Path, conf_dir: Path | None, channel: int | None) -> None:
    out = exp_dir / "model"
    validation = ValidationFolder(exp_dir / "validate")
    method, group = validation.settings.primary_method, validation.groups[validation.settings.primary_group]
    classifier, study = fit_final(group, method), group.study

    shutil.copytree(exp_dir / "am", out / "am", dirs_exist_ok=True)
    shutil.copyfile(exp_dir / "script.json", out / "script.json")
    (out / "conf").mkdir(exist_ok=True)
    for used in (exp_dir / "mfcc" / "mfcc.conf", exp_dir / "aligned" / "pool.conf"):
        shutil.copyfile(used, out / "conf" / used.name)
    class_map = conf_lines(conf_file("classes.conf", conf_dir))
    write_text(out / "conf" / "classes.conf", "".join(f"{line}\n" for _, line in class_map))
    save_classifier(out, classifier)

    facts, digests = read_facts(data_dir, exp_dir / "aligned"), read_keyed(data_dir / "utt2hash")
    files = sorted(
        {path for path in out.rglob("*") if path.is_file()} - {out / description.FILE, out / "card.md"}
    )
    present = np.unique(study.labels)
    about = description.Description(
        format=description.FORMAT,
        recipe_version=__version__,
        method=method,
        group=validation.settings.primary_group,
        classes=[study.classes[label] for label in present],
        patients=[len(np.unique(study.speakers[study.labels == label])) for label in present],
        experts=[term.view for term in classifier.terms[1:]],
        channel=channel,
        limits=asdict(learn_limits([facts[utterance] for utterance in study.utterances])),
        validated=next(
            row for row in read_tsv(exp_dir / "results" / "validated.tsv") if row["role"] == "primary"
        ),
        significance=validation.settings.significance,
        simulated=study.simulated,
        trained_on=sorted(digests[utterance] for utterance in study.utterances),
        copy_distance=_copy_distance(classifier.terms[0].basis.anchors),
        files={path.relative_to(out).as_posix(): digest_file(path) for path in files},
    )
    write_text(out / "card.md", format_card(about))
    write_json(out / description.FILE, asdict(about))
