"""How often Python starts, and what a whole run leaves behind."""

from tests.helpers import sh
from tests.runs.clinic_run import counting_starts
from vcd_mandarin.cohort.convert import CACHE_FILE
from vcd_mandarin.runs.stages import STAGES


def test_a_study_with_one_job_starts_python_at_most_25_times(clean_study):
    assert 1 <= clean_study.work.with_name("starts").read_text().count("\n") <= 25


def test_a_prediction_starts_python_at_most_6_times(clean_study, tmp_path):
    words = ["--nj", 1, clean_study.exp / "model", clean_study.audio]
    assert sh("local/predict.sh", *words, env=counting_starts(tmp_path / "starts")).stdout.count("\n") == 13
    assert 1 <= (tmp_path / "starts").read_text().count("\n") <= 6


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
