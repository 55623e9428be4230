"""Features have names, and extractors and methods are declared once."""

import csv
import io
import json
import sys
from dataclasses import replace

import numpy as np
import pytest

from tests.helpers import sh, tsv
from vcd_mandarin import api

TOY = """
import numpy as np

from vcd_mandarin.dataset.blocks import Block


def extract(recording):
    speech = recording.mfcc[recording.is_speech]
    return {"toy": Block(("median_1", "median_2"), np.median(speech[:, 1:3], axis=0))}
"""


# The two registrations, which each Python of the run makes as it starts.
REGISTRATIONS = """
import toy
from vcd_mandarin.features import registry as features
from vcd_mandarin.methods import registry as methods

features.EXTRACTORS += (features.Extractor("toy", 1, toy.extract),)
methods.METHODS += (methods.Method("toy", "Two toy medians", methods.Kind.VOICE, (methods.Input("toy"),)),)
"""


def test_a_new_extractor_and_method_are_validated_saved_predicted_with_and_reported(small_run, tmp_path):
    (tmp_path / "toy.py").write_text(TOY)
    (tmp_path / "sitecustomize.py").write_text(REGISTRATIONS)
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nPYTHONPATH="$PYTHONPATH:{tmp_path}" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    with_toy = {"VCD_PYTHON": python}
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf" / "protocol.conf").write_text("--num-seeds=1\n--nn-epochs=1\n")
    (tmp_path / "conf" / "pool.conf").write_text("--copy-seconds=0\n--min-copies=3\n")
    (tmp_path / "conf" / "validate.conf").write_text("--primary-method=toy\n--permutation-seeds=1\n")
    rows = (small_run.cohort / "labels.csv").read_text().splitlines()
    (tmp_path / "labels.csv").write_text("\n".join(rows[:25]))

    inputs = ["--audio-dir", small_run.cohort / "audio", "--labels", tmp_path / "labels.csv"]
    sh("./run.sh", "--work-dir", tmp_path, "--name", "toy", *inputs, "--measures", "false", env=with_toy)
    exp = tmp_path / "exp" / "toy"
    (primary,) = [row for row in tsv(exp / "results" / "validated.tsv") if row["role"] == "primary"]
    assert primary["method"] == "toy"
    assert 0 < float(primary["p_value"]) <= 1
    (saved,) = json.loads((exp / "model" / "model.json").read_text())["columns"]["<main>"]
    assert saved["columns"] == ["median_1", "median_2"]
    assert "Two toy medians" in (exp / "report.html").read_text()

    audio = sorted((small_run.cohort / "audio").iterdir())[-4:]
    printed = sh("local/predict.sh", exp / "model", *audio, env=with_toy).stdout
    answers = [row for row in csv.DictReader(io.StringIO(printed), delimiter="\t") if not row["reason"]]
    totals = [sum(float(value) for name, value in row.items() if name[:2] == "p_") for row in answers]
    assert totals and totals == pytest.approx([1] * len(totals), abs=1e-4)
    refused = sh("local/predict.sh", exp / "model", audio[0], check=False)
    assert refused.returncode == 1
    assert 'the features "toy"' in refused.stderr


@pytest.fixture
def saved(small_run):
    return api.load_model(small_run.exp / "model"), api.load_run("small", small_run.work).observations


def test_reordering_the_columns_and_parts_of_the_blocks_moves_no_answer(saved):
    model, observations = saved
    reordered = {
        name: replace(
            block,
            columns=block.columns[::-1],
            parts=block.parts[::-1],
            values=np.flip(block.values, axis=tuple(range(1, block.values.ndim))),
        )
        for name, block in observations.blocks.items()
    }
    expected = model.probabilities(observations)
    assert np.ptp(expected, axis=0).min() > 0.1
    np.testing.assert_array_equal(model.probabilities(replace(observations, blocks=reordered)), expected)


def test_a_missing_column_or_another_version_of_its_extractor_is_refused(saved):
    model, observations = saved
    profile = observations.blocks["profile"]
    renamed = tuple("f0" if name == "pitch" else name for name in profile.columns)
    for change, message in (({"columns": renamed}, "needs 'pitch'"), ({"version": 99}, "version 99")):
        blocks = observations.blocks | {"profile": replace(profile, **change)}
        with pytest.raises(api.UserError, match=message):
            model.probabilities(replace(observations, blocks=blocks))
