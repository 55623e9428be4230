"""Finds differences in how the classes were recorded, which a classifier would learn instead of the voice."""

from collections.abc import Sequence

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.cohort.phrases import CONFOUND
from vcd_mandarin.cohort.records import Sound

# A difference is named if it is both unlikely to be chance and large enough to matter.
MAX_P = 0.01
MIN_SHARE_GAP = 0.1
MIN_LEVEL_GAP_DB = 3.0
# A recording is clipped if this share of its samples is at full scale.
CLIPPED_SHARE = 0.001
_SHUFFLES = 1999


def recording_confounds(labels: Sequence[str], sounds: Sequence[Sound]) -> list[str]:
    """Sentences for the summary, given one recording per patient."""
    traits = {
        "Sample rate": [f"{sound.sample_rate} Hz" for sound in sounds],
        "Codec": [sound.codec for sound in sounds],
        "Clipping": ["clipped" if sound.clipped >= CLIPPED_SHARE else "not clipped" for sound in sounds],
    }
    found = {name: _uneven_shares(labels, values) for name, values in traits.items()}
    found["Recording level"] = _uneven_levels(labels, [sound.level_db for sound in sounds])
    return [f"{name} differs by class ({how}). {CONFOUND}" for name, how in found.items() if how]


def _uneven_shares(labels: Sequence[str], values: Sequence[str]) -> str | None:
    names, classes = np.unique(labels, return_inverse=True)
    kinds, codes = np.unique(values, return_inverse=True)
    indicators = np.eye(len(kinds))[codes]
    shares = np.array([indicators[classes == index].mean(axis=0) for index in range(len(names))])
    gaps = np.ptp(shares, axis=0)
    if gaps.max() < MIN_SHARE_GAP or _p_value(classes, indicators) > MAX_P:
        return None
    kind = gaps.round(9).argmax()
    return f"{kinds[kind]}: " + ", ".join(
        f"{share:.0%} of {name}" for name, share in zip(names, shares[:, kind], strict=True)
    )


def _uneven_levels(labels: Sequence[str], levels: Sequence[float]) -> str | None:
    names, classes = np.unique(labels, return_inverse=True)
    values = np.array(levels)
    means = np.array([values[classes == index].mean() for index in range(len(names))])
    if np.ptp(means) < MIN_LEVEL_GAP_DB or _p_value(classes, values[:, None]) > MAX_P:
        return None
    return "mean " + ", ".join(f"{mean:.1f} dB in {name}" for name, mean in zip(names, means, strict=True))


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
