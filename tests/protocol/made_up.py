"""Small cohorts and tasks with known structure."""

from dataclasses import replace

import numpy as np

from vcd_mandarin.dataset.study import Features, Study
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.protocol.task import Task, standardise
from vcd_mandarin.settings import load_settings

DEFAULTS = load_settings(ProtocolSettings, None)
QUICK = replace(DEFAULTS, num_seeds=2, min_patients=10, nn_epochs=10)
PHONES = ["sil", "a1", "b", "zh"]
PLANTED = PHONES.index("b")


def overlapping_classes(random, labels, coefficients=40, effect=0.25):
    """Correlated features whose class means differ a little."""
    mixing = np.eye(coefficients) + random.normal(size=(coefficients, coefficients)) / 6
    centres = effect * random.normal(size=(labels.max() + 1, coefficients))
    return (random.normal(size=(len(labels), coefficients)) + centres[labels]) @ mixing


def make_task(x, labels, num_train, seed=0):
    train, test = standardise(x[:num_train], x[num_train:])
    inner_fold = np.empty(num_train, dtype=int)
    inner_fold[np.argsort(labels[:num_train], kind="stable")] = np.arange(num_train) % 5
    return Task(train, labels[:num_train], inner_fold, test, (seed,))


def make_study(labels, speakers=None, sex=None, classes=("atrophy", "lesion", "vocal palsy")):
    """Every recording has every phone, and only "b" tells the classes apart."""
    random, labels = np.random.default_rng(0), np.asarray(labels)
    size = len(labels)
    speakers = np.array([f"p{n:03d}" for n in (range(size) if speakers is None else speakers)])
    visit = np.array([np.count_nonzero(speakers[: n + 1] == speakers[n]) for n in range(size)])
    pooled = random.normal(size=(size, len(PHONES), 12)).astype(np.float32)
    pooled[:, PLANTED] += 3 * random.normal(size=(len(classes), 12))[labels]
    whole = random.normal(size=(size, 12)).astype(np.float32)
    return Study(
        utterances=np.array([f"{speaker}-{n}" for speaker, n in zip(speakers, visit, strict=True)]),
        speakers=speakers,
        visit=visit,
        sex=np.array([""] * size if sex is None else list(sex)),
        age=np.full(size, np.nan),
        labels=labels,
        classes=classes,
        features=Features(PHONES, pooled, np.full((size, len(PHONES)), 5.0), whole),
    )
