"""differences.tsv on recordings: the demo's planted effects, and real voices."""

import csv

import numpy as np
import pytest

from tests.helpers import ROOT, sh, tsv, write_quick_conf
from vcd_mandarin.api import load_run
from vcd_mandarin.dataset.measures import readable_measures, spectrum_of
from vcd_mandarin.demo.cohort import PLANTED
from vcd_mandarin.evaluation.differences import difference_rows

PLANTED_DIRECTIONS = [
    ("simulated_breathy", "harmonicity_high", -1),
    ("simulated_pressed", "tilt", 1),
    ("simulated_pressed", "harmonicity_mid", 1),
    ("simulated_rough", "harmonicity_low", -1),
]


@pytest.fixture(scope="module")
def demo(small_run):
    return load_run("small", small_run.work)


def test_the_demos_planted_directions_are_recovered(demo):
    measures = readable_measures(demo.observations.blocks, PLANTED)
    rows = difference_rows(demo.study, measures, PLANTED, 0.05)
    found = {(row["class"], row["measure"], row["part"]): row for row in rows}
    for name, measure, sign in PLANTED_DIRECTIONS:
        in_phonemes = [found[name, measure, phoneme] for phoneme in PLANTED]
        assert all(sign * row["effect"] > 0.5 for row in in_phonemes), (name, measure)
        assert any(row["differs"] == "yes" for row in in_phonemes), (name, measure)
    assert found["simulated_rough", "harmonicity", "<all>"]["effect_high"] < 0


def test_the_table_has_the_whole_recording_and_exactly_the_named_phonemes(small_run):
    evidence, rows = (
        tsv(small_run.exp / "results" / f"{name}.tsv") for name in ("phoneme_evidence", "differences")
    )
    named = {(row["group"], row["phoneme"]) for row in evidence if row["named"] == "yes"}
    assert named
    whole = {(group, "<all>") for group in ("all", "male", "female")}
    assert {(row["group"], row["part"]) for row in rows} == whole | named
    assert {"group", "part", "measure", "class", "mean", "sd", "effect", "p_adjusted"} <= set(rows[0])


def test_the_mean_spectrum_shows_the_planted_tilt_and_breath_noise(demo):
    hertz, levels = spectrum_of(demo.observations.blocks, "speech", "ai2")
    heard = ~np.isnan(levels[:, 0])
    np.testing.assert_allclose(np.sum(10 ** (levels[heard] / 10), axis=1), 1, rtol=1e-4)

    def by_class(bands):
        return [np.nanmean(levels[demo.study.labels == label][:, bands]) for label in range(3)]

    breathy, pressed, rough = by_class((hertz > 1500) & (hertz < 3000))
    assert pressed > max(breathy, rough) + 2
    breathy, pressed, rough = by_class(hertz > 5500)
    assert breathy > rough + 5


def test_real_men_and_women_differ_most_in_pitch(shared, tmp_path):
    with (shared / "svd" / "detect.csv").open() as file:
        healthy = {row["speaker"]: row for row in csv.DictReader(file) if row["diagnosis"] == "healthy"}
    sheet = ["file,speaker,diagnosis"]
    for sex, name in (("M", "first"), ("F", "second")):
        rows = [row for row in healthy.values() if row["sex"] == sex][:20]
        sheet += [f"{row['file']},{row['speaker']},{name}" for row in rows]
    (tmp_path / "labels.csv").write_text("\n".join(sheet))
    write_quick_conf(tmp_path / "conf", min_patients=40)
    inputs = ["--audio-dir", shared / "svd" / "audio", "--labels", "labels.csv", "--script", "none"]
    sh(ROOT / "run.sh", "--name", "svd", "--nj", 1, "--stop-stage", 5, *inputs, cwd=tmp_path)

    men = [row for row in tsv(tmp_path / "exp/svd/results/differences.tsv") if row["class"] == "first"]
    top = max(men, key=lambda row: abs(float(row["effect"] or 0)))
    assert top["measure"] in ("pitch", "f0_hz")
    assert float(top["effect_high"]) < -1.5 and top["differs"] == "yes"
