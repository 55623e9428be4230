"""A patient's measures beside each class's range."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.measures import Measure, main_measures, readable_measures
from vcd_mandarin.findings.wording import _, term
from vcd_mandarin.model.description import Description
from vcd_mandarin.phones import WHOLE
from vcd_mandarin.report.differences import measure_title
from vcd_mandarin.report.table import MEASURED


@dataclass(frozen=True)
class Band:
    """A class's quartiles. Places are percentages along the row's axis."""

    text: str
    low: float
    median: float
    high: float


@dataclass(frozen=True)
class Gauge:
    part: str
    title: str
    text: str
    place: float | None  # of the patient's value; None if it could not be measured
    bands: list[Band | None]  # by class


def comparable_sex(about: Description, sex: str) -> str:
    """The patient's sex if no range is lost by keeping to it; otherwise "", for all patients."""
    by_sex = [entry["quartiles"] for entry in about.ranges]
    return sex if all(found[sex].keys() == found[""].keys() for found in by_sex) else ""


def gauges(about: Description, blocks: Mapping[str, Block], tasks: list[str], sex: str) -> list[Gauge]:
    """For the one case of `blocks`, which has `tasks`, against the study's patients of `sex`."""
    values = {measure: float(own[0]) for measure, own in readable_measures(blocks, list(about.named)).items()}
    ranges = {
        Measure(entry["task"], entry["part"], entry["name"], entry["unit"]): entry["quartiles"][sex]
        for entry in about.ranges
    }
    return [
        _gauge(about, measure, values.get(measure, math.nan), ranges.get(measure, {}))
        for measure in ranges or main_measures(values, tasks)
        if measure.task in tasks
    ]


def _gauge(about: Description, measure: Measure, value: float, quartiles: Mapping[str, list[float]]) -> Gauge:
    points = [point for own in [[value], *quartiles.values()] for point in own if not math.isnan(point)]
    lowest, highest = min(points, default=0), max(points, default=0)

    def place(point: float) -> float:
        return round(100 * (point - lowest) / (highest - lowest), 1) if highest > lowest else 50

    bands = {
        name: Band(
            _("{low} to {high}", low=MEASURED.show(low), high=MEASURED.show(high)),
            *map(place, (low, median, high)),
        )
        for name, (low, median, high) in quartiles.items()
    }
    title = measure_title(measure.name, measure.unit)
    if measure.part != WHOLE:
        title = _("{phoneme:phoneme}: {measure}", phoneme=about.named[measure.part], measure=title)
    return Gauge(
        term("task", measure.task) if measure.part == WHOLE else _("Named phonemes"),
        title,
        MEASURED.show(value),
        None if math.isnan(value) else place(value),
        [bands.get(name) for name in about.classes],
    )
