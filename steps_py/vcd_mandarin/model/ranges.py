"""Each class's range of the measures that a patient's page shows, in terms that single out no patient."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.cohort.covariates import MIN_SHARING
from vcd_mandarin.dataset.measures import Measure
from vcd_mandarin.dataset.study import Roster
from vcd_mandarin.evaluation.contrasts import patient_means
from vcd_mandarin.evaluation.descriptions import QUARTILES, smooth_quantiles


def learn_ranges(
    roster: Roster, measures: Mapping[Measure, Floats], shown: Iterable[Measure]
) -> list[dict[str, Any]]:
    """For each of `shown`: its fields, and `quartiles` by sex ("" for all patients) and class.

    A class with too few patients has none.
    """
    found = []
    for measure in shown:
        first, means = patient_means(roster.speakers, roster.labels, measures[measure][:, None])
        patients, values = roster.take(first), means[:, 0]
        quartiles = {
            sex: {
                name: smooth_quantiles(own, QUARTILES)
                for label, name in enumerate(roster.classes)
                for own in [values[patients.in_group(group) & (patients.labels == label) & ~np.isnan(values)]]
                if len(own) >= MIN_SHARING
            }
            for sex, group in {"": "all", "m": "male", "f": "female"}.items()
        }
        found.append(asdict(measure) | {"quartiles": quartiles})
    return found
