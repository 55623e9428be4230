"""The words and tables of "How the classes differ", from a differences.tsv written out by hand."""

import pytest

from tests.report.written_up import written_up
from vcd_mandarin.findings.differences import clearest_first, differences
from vcd_mandarin.report.differences import difference_tables
from vcd_mandarin.tables import write_tsv


def measure(name, means, differs=True, part="<all>", task="speech", unit="dB", tested=True):
    """Rows for equally large classes with an SD of 2."""
    for label, mean in means.items():
        rest = (sum(means.values()) - mean) / (len(means) - 1)
        row = {"group": "all", "task": task, "part": part, "measure": name, "unit": unit, "class": label}
        row |= {"patients": 30, "mean": mean, "sd": 2, "rest_mean": rest, "differs": "no"}
        if tested:
            row |= {"difference": mean - rest, "adjusted_effect": (mean - rest) / 2}
            row |= {"p_adjusted": 0.001, "differs": "yes"} if differs else {"p_adjusted": 0.4}
        yield dict.fromkeys(["difference", "adjusted_effect", "p_adjusted"], "") | row


def study(folder, *measures, **options):
    results = written_up(folder, named=["ang3"], **options)
    write_tsv(results.exp / "results/differences.tsv", [row for rows in measures for row in rows])
    return results


def words(results):
    return [str(finding).replace("\N{NO-BREAK SPACE}", " ") for finding in differences(results)]


def test_each_class_gets_one_sentence_on_its_clearest_significant_difference(tmp_path):
    results = study(
        tmp_path,
        measure("tilt", {"palsy": -20, "polyp": -18}),
        measure("pitch", {"palsy": 20, "polyp": 5}, differs=False),
        measure("harmonicity", {"palsy": 4, "polyp": 10.04}, part="ang3"),
    )
    assert words(results) == [
        "palsy: in ang3 (嗓 sǎng), harmonicity is 6 dB lower than in the other patients.",
        "polyp: in ang3 (嗓 sǎng), harmonicity is 6 dB higher than in the other patients.",
    ]
    clearest, everything, meanings = difference_tables(results)
    assert [line.values[1] for line in clearest.lines] == ["Energy at 1 to 5 kHz, dB", "Harmonicity, dB"]
    assert (len(everything.lines), len(meanings.lines)) == (6, 3)


def test_a_vowels_jitter_differs_in_percentage_points(tmp_path):
    results = study(tmp_path, measure("jitter_local", {"palsy": 1.75, "polyp": 0.5}, task="vowel", unit="%"))
    assert "palsy: in the sustained vowel, jitter is 1.2 percentage points higher" in words(results)[0]


def test_a_class_is_not_described_by_what_only_another_class_has(tmp_path):
    results = study(
        tmp_path,
        measure("harmonicity", {"a": 10, "b": 10, "c": 0}),
        measure("tilt", {"a": -3, "b": 0, "c": 0}),
    )
    assert next(row["measure"] for row in clearest_first(results) if row["class"] == "a") == "tilt"


def test_if_nothing_differs_it_says_so_and_shows_the_nearest_miss(tmp_path):
    results = study(tmp_path, measure("tilt", {"palsy": -20, "polyp": -19}, differs=False))
    (said,) = words(results)
    assert said.startswith("Nothing was shown to differ")
    assert [line.values[-1] for line in difference_tables(results)[0].lines] == [0.4]


def test_what_could_not_be_tested_is_not_called_no_difference(tmp_path):
    (said,) = words(study(tmp_path, measure("pitch", {"palsy": 12, "polyp": 2}, tested=False)))
    assert said.startswith("No measure could be compared")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rivals": {"duration": "not_shown"}}, "the recording’s length"),
        ({"methods": {"recommended": {"p_value": 0.3}}}, "the recording conditions"),
    ],
)
def test_without_credit_it_names_another_cause_instead(tmp_path, options, cause):
    (said,) = words(study(tmp_path, measure("tilt", {"palsy": -20, "polyp": -10}), credited=False, **options))
    assert f"could be the cause, such as {cause}" in said and "dB" not in said
