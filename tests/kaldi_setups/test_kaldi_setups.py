"""Stages 0 to 5 in a Kaldi checkout, and through Kaldi's launchers."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.helpers import ROOT, sh
from tests.kaldi_setups.checkout import make_checkout
from tests.ppg.builders import write_files
from vcd_mandarin.tables import read_tsv

RECIPE = ROOT / "egs/vcd_mandarin/s5"
TABLES = ("phoneme_accuracy.tsv", "folds.tsv", "validated.tsv")


def tables(work):
    return {name: read_tsv(work / "exp/small/results" / name) for name in TABLES}


@pytest.fixture(scope="module")
def local_run(tmp_path_factory, study):
    """One local job per stage, started in the clone's own egs/ folder."""
    work = tmp_path_factory.mktemp("local")
    sh("./run.sh", *study, "--work-dir", work, "--nj", 1, cwd=RECIPE)
    assert len({row["phoneme"] for row in tables(work)["phoneme_accuracy.tsv"]}) > 3
    return work


def test_the_egs_folder_links_to_the_whole_recipe():
    for name in ("run.sh", "path.sh", "cmd.sh", "conf", "local", "steps_py", "resources"):
        assert (RECIPE / name).readlink() == Path("../../..", name)
        assert (RECIPE / name).exists()


def test_our_data_directory_passes_kaldis_validation(local_run, utils):
    environment = {"PATH": f"{utils}:{os.environ['PATH']}"}
    sh("utils/validate_data_dir.sh", "--no-text", local_run / "data/small", cwd=utils.parent, env=environment)


def test_a_copy_in_a_checkout_uses_its_binaries_and_its_run_pl(tmp_path, study, local_run):
    checkout = make_checkout(tmp_path / "kaldi")
    (checkout / "egs/vcd_mandarin").mkdir()
    recipe = checkout / "egs/vcd_mandarin/s5"
    # What `cp -rL` does, less the results of runs that were made in the clone.
    shutil.copytree(
        RECIPE, recipe, ignore=lambda folder, _: ["data", "exp"] if Path(folder) == RECIPE else []
    )
    nothing_of_ours = (
        "-u",
        "KALDI_ROOT",
        "-u",
        "VCD_DEPS",
        "PATH=/usr/bin:/bin",
        f"VCD_PYTHON={sys.executable}",
    )
    sh("env", *nothing_of_ours, "./run.sh", *study, "--cmd", "run.pl", "--nj", 2, cwd=recipe)

    assert (checkout / "calls").exists()
    for name in ("steps", "utils"):
        assert (recipe / name).readlink() == Path("../../wsj/s5", name)
    assert not (recipe / ".deps/kaldi").exists()
    assert "# Accounting" in (recipe / "exp/small/ppg/log/ppg.2.log").read_text()
    assert tables(recipe) == tables(local_run)


def test_slurm_gives_the_same_tables(tmp_path, study, local_run, utils, slurm):
    work = tmp_path / "聲帶,1"
    sh(ROOT / "run.sh", *study, "--work-dir", work, "--cmd", utils / "slurm.pl", "--nj", 2, env=slurm)
    queued = {log.name.split(".")[0] for log in work.rglob("*.1.log") if "SLURM_JOB_ID" in log.read_text()}
    assert queued >= {"mfcc", "ppg", "pool", "sweep", "validate"}
    assert tables(work) == tables(local_run)


def wait_until(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("waited a minute in vain")


@pytest.mark.parametrize("moment", ["log/q", "started"])
def test_ctrl_c_leaves_no_slurm_job(tmp_path, utils, slurm, moment):
    """slurm.pl makes the folder log/q some seconds before it submits."""
    write_files(tmp_path, {"endless_job.sh": "#!/bin/sh\ntouch started\nexec sleep 600\n"})
    (tmp_path / "endless_job.sh").chmod(0o755)
    command = [
        ROOT / "local/run_jobs.sh",
        "--cmd",
        utils / "slurm.pl",
        "--nj",
        "4",
        "--progress",
        "4",
        tmp_path,
        "endless",
    ]
    environment = os.environ | slurm | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    launcher = subprocess.Popen(
        command,
        env=environment,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_until((tmp_path / moment).exists)
    finally:
        os.killpg(launcher.pid, signal.SIGINT)
    assert launcher.wait(timeout=60) == 130
    wait_until(lambda: not sh("squeue", "--noheader", env=slurm).stdout)
