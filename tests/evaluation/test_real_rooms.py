"""Small versions of benchmarks/rooms.py and benchmarks/saved_model.py, on real healthy speakers."""

import csv
import io
import json

import numpy as np
import pytest

from benchmarks import conditions
from benchmarks.rooms import healthy_speakers
from benchmarks.svd import SVD, write_sheet
from tests.helpers import sh, tsv, write_quick_conf


def study(work, rows, recorded_in, copies):
    for row, condition in zip(rows, recorded_in, strict=True):
        conditions.record(SVD / "audio" / row["file"], condition, work / "audio" / row["file"])
    write_quick_conf(work / "conf", min_patients=len(rows) - 1)
    (work / "conf" / "pool.conf").write_text(f"--copy-seconds=0\n--min-copies={copies}\n")
    inputs = [
        "--audio-dir",
        work / "audio",
        "--labels",
        write_sheet(work / "labels.csv", rows),
        "--script",
        "none",
    ]
    sh("./run.sh", "--work-dir", work, "--name", "x", *inputs, "--measures", "false", "--stop-stage", 6)
    return work / "exp" / "x"


def verdict(exp):
    return json.loads((exp / "results" / "verdict.json").read_text())


@pytest.fixture(scope="module")
def speakers(shared):
    rows = healthy_speakers(set_aside=False)
    men, women = ([row for row in rows if row["sex"] == sex][:36] for sex in "MF")
    return [row for pair in zip(men, women, strict=True) for row in pair]


@pytest.fixture(scope="module")
def sexes(speakers, tmp_path_factory):
    """Men against women, with no sex column."""
    rows = [
        {"file": row["file"], "speaker": row["speaker"], "diagnosis": f"group_{row['sex']}"}
        for row in speakers[:60]
    ]
    return study(tmp_path_factory.mktemp("sexes"), rows, [conditions.clean] * 60, copies=128)


def test_classes_that_differ_only_in_their_microphone_are_not_credited(speakers, tmp_path):
    rows = [
        row | {"diagnosis": ("ward", "clinic")[place // 2 % 2]} for place, row in enumerate(speakers[:48])
    ]
    recorded_in = [
        conditions.microphone if row["diagnosis"] == "clinic" else conditions.clean for row in rows
    ]
    exp = study(tmp_path, rows, recorded_in, copies=128)
    assert verdict(exp)["voice_credited"] is False
    assert "background" in verdict(exp)["rivals"]
    uar = {
        row["method"]: float(row["uar"])
        for row in tsv(exp / "results/validated.tsv")
        if row["group"] == "all"
    }
    assert uar["recommended"] < uar["mean_mfcc"] - 0.1
    differing = {row["measure"] for row in tsv(exp / "results/background.tsv") if row["differs"] == "yes"}
    assert "low_frequency_db" in differing


def test_men_against_women_are_credited(sexes):
    assert verdict(sexes)["voice_credited"] is True


def test_a_saved_model_keeps_its_answers_through_a_phone_and_is_unsure_in_loud_noise(
    sexes, speakers, tmp_path
):
    new, kinds = speakers[60:], ["clean", "smartphone", "said_twice", "padded", "loud_noise"]
    audio = [
        conditions.record(
            SVD / "audio" / row["file"], getattr(conditions, kind), tmp_path / kind / row["file"]
        )
        for kind in kinds
        for row in new
    ]
    rows = list(
        csv.DictReader(io.StringIO(sh("local/predict.sh", sexes / "model", *audio).stdout), delimiter="\t")
    )
    said = np.array([row["prediction"] for row in rows]).reshape(len(kinds), len(new))
    right = (said == [f"group_{row['sex']}" for row in new]).sum(axis=1)
    assert right[:4].min() >= 10
    assert all(row["reason"].startswith("too noisy") for row in rows[-len(new) :])
    assert {row["trained_on"] for row in rows} == {"no"}


def test_a_saved_model_holds_nothing_with_a_row_for_each_patient(sexes):
    with np.load(sexes / "model" / "classifier.npz") as arrays:
        assert not any(60 in array.shape for array in arrays.values())
    digests = [line.split()[1] for line in (sexes.parents[1] / "data/x/utt2hash").read_text().splitlines()]
    text = (sexes / "model" / "model.json").read_text()
    assert not any(digest[:10] in text for digest in digests)
