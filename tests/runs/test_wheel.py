"""The wheel, built from the sdist and installed where no checkout can be seen."""

import sys
import sysconfig
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.helpers import FEW_COPIES, ROOT, sh, tsv
from tests.runs.clinic_run import TinyStudy


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    sh(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    sh(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    # The dependencies are borrowed, so that the test needs no network.
    site = next((folder / "venv").glob("lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    wheel = next(folder.glob("*.whl"))
    sh(folder / "venv/bin/python", "-m", "pip", "install", "--no-index", wheel, env={"PYTHONPATH": ""})
    return folder / "venv"


def test_the_command_runs_and_predicts_without_writing_into_the_install(venv, small_run, tmp_path):
    def command(*arguments):
        hidden = dict.fromkeys(["PYTHONPATH", "VCD_PYTHON", "PYTHONDONTWRITEBYTECODE"], "")
        return sh(venv / "bin" / "vcd-mandarin", *arguments, cwd=tmp_path, env=hidden)

    def installed():
        return {path: path.stat().st_mtime_ns for path in venv.rglob("*") if path.is_file()}

    before, tiny = installed(), TinyStudy(tmp_path, small_run.cohort)
    command("init", ".")
    protocol = tmp_path / "conf" / "protocol.conf"
    protocol.write_text(protocol.read_text().replace("--num-seeds=10", "--num-seeds=2"))
    (tmp_path / "conf" / "pool.conf").write_text(FEW_COPIES)
    command("run", "--name", "tiny", *tiny.inputs)

    assert {row["seed"] for row in tsv(tmp_path / "exp/tiny/results/folds.tsv")} == {"0", "1"}
    assert str(venv) in (tmp_path / "exp/tiny/mfcc/path.sh").read_text().split("\n. ")[1]
    assert (tmp_path / "exp/tiny/report.html").exists()
    assert command("predict", "exp/tiny/model", tiny.audio).stdout.count("\n") == 13
    assert "--audio-dir" in command("run", "--help").stdout
    assert installed() == before


def test_the_pinned_versions_satisfy_the_wheels_requirements():
    pins = dict(
        line.lower().split("==") for line in (ROOT / "resources/requirements.txt").read_text().split()
    )
    for text in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        assert pins[Requirement(text).name] in Requirement(text).specifier
