"""local/run_jobs.sh, with a stand-in for Kaldi's slurm.pl that records how it was called."""

import pytest

from tests.helpers import ROOT, sh
from tests.ppg.builders import write_files

RUN_JOBS = ROOT / "local/run_jobs.sh"


@pytest.fixture
def recipe(tmp_path):
    write_files(tmp_path, {"utils/slurm.pl": '#!/bin/sh\necho "$@" >called\n', "jobs/keep": ""})
    (tmp_path / "utils/slurm.pl").chmod(0o755)
    return tmp_path


@pytest.mark.parametrize(("config", "option"), [("conf/slurm.conf", ""), ("mine.conf", "--config mine.conf")])
def test_a_queues_config_is_found_from_the_callers_folder(recipe, config, option):
    write_files(recipe, {config: "command sbatch\n"})
    sh(RUN_JOBS, "--cmd", f"utils/slurm.pl {option} --mem 2G", "--nj", 3, "jobs", "ppg", cwd=recipe)
    called = (recipe / "jobs/called").read_text()
    assert called == "--mem 2G --config launcher.conf JOB=1:3 log/ppg.JOB.log ppg_job.sh JOB\n"
    assert (recipe / "jobs/launcher.conf").read_text() == "command sbatch\n"


@pytest.mark.parametrize(("folder", "usable"), [("my study", False), ("a;b", False), ("聲帶,1", True)])
def test_a_queue_is_refused_at_once_where_the_real_path_would_break_it(recipe, folder, usable):
    (recipe / folder).mkdir()
    (recipe / "link").symlink_to(folder)
    done = sh(RUN_JOBS, "--check", "true", "--cmd", "utils/slurm.pl", "link/new", cwd=recipe, check=False)
    assert done.returncode == (0 if usable else 1)
    assert usable or f"slurm.pl cannot run jobs in {recipe / folder}" in done.stderr


@pytest.mark.parametrize("cmd", ["nowhere.pl", "utils/slurm.pl --config nowhere.conf"])
def test_a_missing_launcher_or_config_is_named(recipe, cmd):
    done = sh(RUN_JOBS, "--check", "true", "--cmd", cmd, "jobs", cwd=recipe, check=False)
    assert done.returncode == 1 and "nowhere" in done.stderr


def test_a_failed_job_is_reported_with_its_cause_and_log(tmp_path):
    write_files(
        tmp_path, {"bin/trial_job.sh": '#!/bin/sh\n[ "$1" != 2 ] || { echo "ERROR: no luck"; exit 3; }\n'}
    )
    (tmp_path / "bin/trial_job.sh").chmod(0o755)
    done = sh("bash", "-c", 'PATH=$PWD/bin:$PATH "$0" --nj 3 . trial', RUN_JOBS, cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert done.stderr == f"error: trial job 2 failed: ERROR: no luck\nLog: {tmp_path}/log/trial.2.log\n"
