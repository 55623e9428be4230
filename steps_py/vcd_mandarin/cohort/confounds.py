"""Finds differences in how the classes were recorded, which a classifier would learn instead of the voice."""

from collections.abc import Iterator, Sequence

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.cohort.records import Sound
from vcd_mandarin.findings.finding import Finding, doubt

# A difference is named if it is both unlikely to be chance and large enough to matter.
MAX_P = 0.01
MIN_SHARE_GAP = 0.1
MIN_LEVEL_GAP_DB = 3.0
# A recording is clipped if this share of its samples is at full scale.
CLIPPED_SHARE = 0.001
_SHUFFLES = 1999


def recording_confounds(labels: Sequence[str], sounds: Sequence[Sound]) -> list[Finding]:
    """`sounds` has one recording per patient."""
    clipped = ["clipped" if sound.clipped >= CLIPPED_SHARE else "not clipped" for sound in sounds]
    return [
        *_uneven_shares("sample_rate_confound", labels, [str(sound.sample_rate) for sound in sounds]),
        *_uneven_shares("codec_confound", labels, [sound.codec for sound in sounds]),
        *_uneven_shares("clipping_confound", labels, clipped),
        *_uneven_levels(labels, [sound.level_db for sound in sounds]),
    ]


def _uneven_shares(code: str, labels: Sequence[str], values: Sequence[str]) -> Iterator[Finding]:
    names, classes = np.unique(labels, return_inverse=True)
    kinds, codes = np.unique(values, return_inverse=True)
    indicators = np.eye(len(kinds))[codes]
    shares = np.array([indicators[classes == index].mean(axis=0) for index in range(len(names))])
    gaps = np.ptp(shares, axis=0)
    if gaps.max() >= MIN_SHARE_GAP and _p_value(classes, indicators) <= MAX_P:
        kind = gaps.round(9).argmax()
        yield doubt(code, kind=kinds[kind], shares=dict(zip(names, shares[:, kind], strict=True)))


def _uneven_levels(labels: Sequence[str], levels: Sequence[float]) -> Iterator[Finding]:
    names, classes = np.unique(labels, return_inverse=True)
    values = np.array(levels)
    means = np.array([values[classes == index].mean() for index in range(len(names))])
    if np.ptp(means) >= MIN_LEVEL_GAP_DB and _p_value(classes, values[:, None]) <= MAX_P:
        yield doubt("level_confound", levels=dict(zip(names, means, strict=True)))


def _p_value(classes: Ints, values: Floats) -> float:
    """Permutation test of the between-class sum of squares of `values` (patients, columns).

    It stays exact with the five patients that a class may have, where chi-squared does not.
    """
    sizes = np.bincount(classes)

    def spread(assigned: Ints) -> float:
        return float(sum((np.bincount(assigned, column) ** 2 / sizes).sum() for column in values.T))

    values = values - values.mean(axis=0)
    random, observed = np.random.default_rng(0), spread(classes)
    as_large = sum(spread(random.permutation(classes)) >= observed * (1 - 1e-9) for _ in range(_SHUFFLES))
    return (as_large + 1) / (_SHUFFLES + 1)
