"""Cohorts of any size from the pooled features of a finished run."""

from dataclasses import replace

import numpy as np

from vcd_mandarin.dataset.study import Features, Study
from vcd_mandarin.phones import is_silence
from vcd_mandarin.protocol.folds import first_visits


def resized(study, size):
    """`size` patients of unknown sex with one recording each, and how many of them are real.

    Each patient beyond the real ones blends two of one class, keeping the class's mean and covariance.
    """
    random = np.random.default_rng(0)
    real = random.permutation(first_visits(study.speakers, study.visit)[0])[:size]
    drawn = study.take(np.concatenate([real, random.choice(real, size - len(real))]))
    features, is_real = drawn.features, np.arange(size) < len(real)
    for label in np.unique(drawn.labels):
        _blend(features.whole, drawn.labels == label, is_real, random)
        for phone, counts in enumerate(features.counts.T):
            _blend(features.pooled[:, phone], (drawn.labels == label) & (counts > 0), is_real, random)
    ids = np.array([f"p{index:05d}" for index in range(size)])
    unknown = {"sex": np.full(size, ""), "age": np.full(size, np.nan), "visit": np.ones(size, dtype=int)}
    cohort = Study(ids, ids, labels=drawn.labels, classes=study.classes, features=features, **unknown)
    return cohort, len(real)


def with_commonest_phonemes(study, count):
    """`study` with only its `count` commonest phonemes, less any that a tenth of the recordings lack."""
    old = study.features
    found = (old.counts > 0).sum(axis=0) * [not is_silence(phone) for phone in old.phones]
    counts = old.counts.copy()
    counts[:, np.argsort(-found, kind="stable")[count:]] = 0
    counts[:, found < 0.9 * len(counts)] = 0
    return replace(study, features=Features(old.phones, old.pooled, counts, old.whole))


def _blend(x, members, is_real, random):
    sources, copies = x[members & is_real], members & ~is_real
    if copies.any():
        mean = sources.mean(axis=0)
        x[copies] = mean + (x[copies] + random.choice(sources, copies.sum()) - 2 * mean) / np.sqrt(2)
