"""How often Python starts, and what a whole run leaves behind."""

import shlex
import sys

from tests.helpers import sh
from vcd_mandarin.cohort.convert import CACHE_FILE
from vcd_mandarin.runs.stages import STAGES


def test_a_study_starts_python_at_most_25_times_and_a_prediction_6(tiny, tmp_path):
    python, starts = tmp_path / "python", tmp_path / "starts"
    python.write_text(
        f'#!/bin/sh\necho >>{shlex.quote(str(starts))}\nexec {shlex.quote(sys.executable)} "$@"\n'
    )
    python.chmod(0o755)
    tiny.run(*tiny.inputs, "--nj", 1, env={"VCD_PYTHON": python})
    assert 1 <= starts.read_text().count("\n") <= 25

    starts.unlink()
    done = sh("local/predict.sh", "--nj", 1, tiny.exp / "model", tiny.audio, env={"VCD_PYTHON": python})
    assert done.stdout.count("\n") == 13
    assert 1 <= starts.read_text().count("\n") <= 6


def test_every_file_of_a_run_belongs_to_one_stage(small_run):
    roots = {"data": small_run.data, "exp": small_run.exp}
    claimed = [
        path
        for stage in STAGES.values()
        for root, _, rest in (pattern.partition("/") for pattern in stage.writes)
        for path in roots[root].glob(rest)
    ]
    assert len(claimed) == len(set(claimed))
    owners = {*claimed, small_run.exp / "state", small_run.data / CACHE_FILE}
    files = (path for root in roots.values() for path in root.rglob("*") if path.is_file())
    assert [path for path in files if not owners & {path, *path.parents}] == []
