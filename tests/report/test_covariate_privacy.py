"""What the report may print of the sheet's further columns."""

from types import SimpleNamespace

import numpy as np

from vcd_mandarin.evaluation.descriptions import covariate_rows


def counted(values, speakers=None):
    speakers = np.array(speakers or range(len(values)))
    study = SimpleNamespace(speakers=speakers, labels=np.zeros(len(values), dtype=int), classes=["a"])
    return [tuple(row.values()) for row in covariate_rows(study, np.array(values))]


def test_a_value_that_under_five_patients_share_is_counted_but_not_given():
    values = ["north"] * 5 + ["south"] * 4 + ["call Mrs Lin, 0912"] * 6 + [""]
    speakers = [*range(9), *[9] * 6, 10]
    assert counted(values, speakers) == [("value", "north", 5), ("rare", "", 5), ("blank", "", 1)]


def test_a_range_has_ends_only_if_five_patients_share_each():
    chart_numbers = [str(700_000 + number) for number in range(40)]
    assert counted(chart_numbers) == [("quarter", number, 10) for number in "1234"]
    years = [str(2000 + number // 5) for number in range(80)]
    assert counted(years)[0] == ("value", "2000–2003", 20)
