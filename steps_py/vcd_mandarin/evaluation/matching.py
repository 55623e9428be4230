"""Holding something equal between the classes, by strata of cases that are alike in it."""

import numpy as np

from vcd_mandarin.arrays import Floats, Ints, Strings
from vcd_mandarin.evaluation.metrics import Truth

# The stratum of a case with a blank cell. Such cases are not known to be alike, so they match no other.
BLANK = -1


def has_demographics(sex: Strings, age: Floats) -> bool:
    return bool((sex != "").any() or not np.isnan(age).all())


def strata_of(values: Floats | Strings) -> Ints:
    """A stratum for each distinct value. A wholly blank column says nothing, so all then share one."""
    is_blank = values == "" if values.dtype.kind == "U" else np.isnan(values)
    strata = np.unique(values, return_inverse=True)[1]
    return np.zeros_like(strata) if is_blank.all() else np.where(is_blank, BLANK, strata)


def quantile_strata(values: Floats, count: int) -> Ints:
    """Bins of about equally many cases."""
    known = values[~np.isnan(values)]
    edges = np.quantile(known, np.arange(1, count) / count) if len(known) else known
    return strata_of(np.where(np.isnan(values), np.nan, np.searchsorted(edges, values)))


def crossed(*strata: Ints) -> Ints:
    """Cases that are alike in all of `strata`."""
    together = np.unique(np.stack(strata, axis=1), axis=0, return_inverse=True)[1].ravel()
    return np.where(np.equal(strata, BLANK).any(axis=0), BLANK, together)


def age_sex_strata(sex: Strings, age: Floats, years: int = 10) -> Ints:
    return crossed(strata_of(sex), strata_of(age // years))


def held_equal(truth: Truth, strata: Ints) -> Truth:
    """Weights under which the classes weigh equally within each stratum.

    A stratum counts by the harmonic mean of its class sizes, and not at all if it lacks a class.
    """
    weights = np.where(strata == BLANK, 0, truth.weights)
    sizes = np.zeros((max(strata.max(), 0) + 1, truth.labels.max() + 1))
    np.add.at(sizes, (strata, truth.labels), weights)
    with np.errstate(divide="ignore"):
        stratum_weight = 1 / (1 / sizes[:, truth.classes]).mean(axis=1)
    own_size = sizes[strata, truth.labels]
    return truth.reweighted(weights * stratum_weight[strata] / np.where(own_size > 0, own_size, 1))


def matched(truth: Truth, sex: Strings, age: Floats) -> Truth:
    """With sex and decade of age held equal. Nothing is matched if neither is known."""
    if not has_demographics(sex, age):
        return truth.reweighted(np.zeros(len(sex)))
    return held_equal(truth, age_sex_strata(sex, age))
