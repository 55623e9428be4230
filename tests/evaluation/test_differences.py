import numpy as np
import pytest
from scipy import stats

from vcd_mandarin.dataset.measures import Measure
from vcd_mandarin.dataset.study import Roster
from vcd_mandarin.evaluation.differences import difference_rows


def differences(values, labels, patients=None, sex=None, age=None, parts=None, named=()):
    """Rows by class and measure. `values` is (recordings, measures), which are named by their numbers."""
    count, values = len(labels), np.reshape(values, (len(labels), -1))
    roster = Roster(
        utterances=np.arange(count).astype(str),
        speakers=(np.arange(count) if patients is None else patients).astype(str),
        visit=np.ones(count, dtype=int),
        sex=np.full(count, "") if sex is None else sex,
        age=np.full(count, np.nan) if age is None else age,
        labels=labels.astype(int),
        classes=tuple("abc"),
    )
    parts = parts or ["<all>"] * values.shape[1]
    measures = {Measure("speech", part, str(i), "dB"): values[:, i] for i, part in enumerate(parts)}
    return {
        (row["class"], int(row["measure"])): row for row in difference_rows(roster, measures, named, 0.05)
    }


def any_differs(rows):
    return any(row["differs"] == "yes" for row in rows.values())


def test_means_and_effect_are_the_textbooks_and_the_interval_is_near_welchs():
    labels = np.repeat([0, 1, 2], [20, 30, 40])
    values = np.random.default_rng(0).normal(np.array([12, 10, 9])[labels], np.array([2, 1, 1])[labels])
    row, own, rest = differences(values, labels)["a", 0], values[:20], values[20:]
    pooled = np.sqrt(sum(np.var(values[labels == c]) * np.sum(labels == c) for c in range(3)) / 87)
    assert (row["patients"], row["mean"], row["sd"]) == pytest.approx((20, own.mean(), own.std(ddof=1)))
    assert row["rest_mean"] == pytest.approx(rest.mean())
    assert row["median"] == pytest.approx(float(stats.mstats.hdmedian(own)), rel=1e-3)
    assert row["effect"] == row["adjusted_effect"] == pytest.approx((own.mean() - rest.mean()) / pooled)
    welch = stats.ttest_ind(own, rest, equal_var=False).confidence_interval()
    assert (row["difference_low"], row["difference_high"]) == pytest.approx(tuple(welch), abs=0.02)
    assert row["differs"] == "yes"


def test_a_patient_counts_once_however_often_recorded():
    labels, values = np.arange(40) % 2, np.random.default_rng(0).normal(size=(40, 3))
    rows = np.r_[np.arange(40), np.tile([0, 1, 2], 25)]
    once, often = differences(values, labels), differences(values[rows], labels[rows], patients=rows)
    assert all(often[key] == pytest.approx(row) for key, row in once.items())


def test_before_and_after_is_tested_within_patients():
    random = np.random.default_rng(0)
    patients, after = np.repeat(np.arange(25), 2), np.arange(50) % 2
    values = random.normal(0, 5, 25)[patients] + after + random.normal(0, 0.5, 50)
    row = differences(values, after, patients)["b", 0]
    paired = stats.ttest_rel(values[1::2], values[::2]).confidence_interval()
    assert (row["difference_low"], row["difference_high"]) == pytest.approx(tuple(paired), abs=0.02)
    assert (row["patients"], row["differs"]) == (25, "yes")
    assert not any_differs(differences(values, after))


@pytest.mark.parametrize("blank", [0, 0.3], ids=["all known", "with blanks"])
def test_what_sex_and_age_explain_is_no_difference(blank):
    random = np.random.default_rng(0)
    male, age = random.random(600) < 0.5, random.uniform(20, 80, 600)
    labels = male + age / 30 + random.normal(0, 0.5, 600) > 2.2
    values = np.stack([-8 * male, np.where(male, 1, -0.2) * (age / 20) ** 2, 0.6 * labels], axis=1)
    sex = np.where(random.random(600) < blank, "", np.where(male, "m", "f"))
    age = np.where(random.random(600) < blank, np.nan, age)
    values += random.normal(0, 0.7, values.shape)
    rows = differences(values, labels, sex=sex, age=age)
    assert [rows["b", measure]["differs"] for measure in range(3)] == ["no", "no", "yes"]
    assert rows["b", 0]["effect"] < -0.8 and abs(rows["b", 0]["adjusted_effect"]) < 0.1
    assert rows["b", 2]["difference_low"] < 0.6 < rows["b", 2]["difference_high"]


def test_a_class_that_is_one_sex_cannot_be_tested():
    labels = np.arange(40) % 2
    values = 5 * labels + np.random.default_rng(0).normal(size=40)
    row = differences(values, labels, sex=np.array(["f", "m"])[labels])["b", 0]
    assert row["effect"] > 3 and row["differs"] == "no"
    assert np.isnan([row["p_adjusted"], row["difference"]]).all()


def test_a_constant_measure_and_one_that_a_class_lacks_are_not_tested():
    labels = np.arange(30) % 2
    values = np.stack([np.full(30, 7.3), np.where(labels, np.nan, np.arange(30))], axis=1)
    rows = differences(values, labels)
    assert np.isnan([row["p_adjusted"] for row in rows.values()]).all()
    assert (rows["a", 1]["mean"], rows["b", 1]["patients"]) == (14, 0)


def test_a_named_phoneme_pays_for_every_phoneme_tried_and_the_whole_recording_does_not():
    labels, values = np.arange(80) % 2, np.random.default_rng(0).normal(size=(80, 200))
    values[:, :2] = values[:, :1] + 0.7 * labels[:, None]
    parts = ["<all>", *(f"phoneme {number}" for number in range(199))]
    rows = differences(values, labels, parts=parts, named=["phoneme 0"])
    assert set(rows) == {("a", 0), ("a", 1), ("b", 0), ("b", 1)}
    assert (rows["b", 0]["differs"], rows["b", 1]["differs"]) == ("yes", "no")


@pytest.mark.parametrize("sizes", [(10, 10, 10), (90, 10)], ids=["small", "unequal"])
def test_shuffled_classes_differ_in_at_most_about_one_cohort_in_twenty(sizes):
    random, count, cohorts = np.random.default_rng(0), sum(sizes), 200
    patients, diagnoses = np.r_[np.arange(count), np.arange(10)], np.repeat(np.arange(len(sizes)), sizes)
    false_alarms = 0
    for _ in range(cohorts):
        sex, age = random.choice(["f", "m"], count), random.uniform(20, 80, count)
        skewed = np.exp(random.normal(size=(count, 12)) + random.normal(size=(count, 1)))
        values = skewed[patients] + random.normal(0, 0.1, (len(patients), 12))
        labels = random.permutation(diagnoses)[patients]
        false_alarms += any_differs(differences(values, labels, patients, sex[patients], age[patients]))
    assert false_alarms <= stats.binom.ppf(0.975, cohorts, 0.05)


def test_no_figure_is_the_value_of_one_patient():
    labels = np.repeat([0, 1, 2], 21)
    values = np.random.default_rng(0).normal(size=63).round(3)
    values[1:21] = np.nan
    rows = differences(values, labels).values()
    assert {figure for row in rows for figure in row.values()}.isdisjoint(values.tolist())
