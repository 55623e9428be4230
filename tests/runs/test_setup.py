"""Installing: local/setup.sh, with a Python that only pretends to, and the machines that users have."""

import os
import shlex
import shutil
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

from tests.helpers import ROOT, sh

FAKE_PYTHON = """#!/bin/bash
echo "$*" >>"$VCD_DEPS/../calls"
case "$*" in
  *" venv "*) rm -rf "$4"; mkdir -p "$4/bin"; cp "$0" "$4/bin/python" ;;
  *" pip "*) [[ $FAIL != pip ]] ;;
  *install-kaldi*) mkdir -p "$5/bin"; cp /bin/true "$5/bin/compute-mfcc-feats"; [[ $FAIL != kaldi ]] ;;
esac
"""


@pytest.fixture
def setup(tmp_path):
    (tmp_path / "python3").write_text(FAKE_PYTHON)
    (tmp_path / "python3").chmod(0o755)

    def run(**env):
        (tmp_path / "calls").write_text("")
        (tmp_path / "deps").mkdir(exist_ok=True)
        bare = {
            "PATH": f"{tmp_path}:{os.defpath}",
            "VCD_DEPS": tmp_path / "deps",
            "VCD_PYTHON": "",
            "KALDI_ROOT": "",
        }
        done = sh("local/setup.sh", env=bare | env, check=False)
        calls = (tmp_path / "calls").read_text()
        return done, [step for step in ("-m venv", "-m pip", "install-kaldi") if step in calls]

    return run


def test_an_interrupted_install_is_redone_and_a_whole_one_is_not(setup):
    done, steps = setup(FAIL="pip")
    assert (done.returncode, steps) == (1, ["-m venv", "-m pip"])
    assert "setup.log" in done.stderr
    assert setup(FAIL="kaldi")[1] == ["-m venv", "-m pip", "install-kaldi"]
    assert setup()[1] == ["install-kaldi"]
    done, steps = setup()
    assert (done.returncode, steps, done.stderr) == (0, [], "")


def test_a_kaldi_root_without_binaries_is_an_error(setup, tmp_path):
    done, steps = setup(KALDI_ROOT=tmp_path)
    assert (done.returncode, steps) == (1, [])
    assert "KALDI_ROOT" in done.stderr


@pytest.mark.parametrize("version", ["3.10.9", "3.11.0", "3.14.0", "3.14.1", "3.14.2", "3.15.0"])
def test_setup_takes_just_the_pythons_that_pyproject_allows(setup, tmp_path, version):
    claim = f"import sys; sys.version_info = ({version.replace('.', ', ')})"
    probe = f'[[ $1 != -c ]] || exec {shlex.quote(sys.executable)} -c "{claim}; $2"\n'
    (tmp_path / "python3").write_text(FAKE_PYTHON.replace("case ", probe + "case "))
    (tmp_path / "tools").mkdir()
    for tool in ["bash", "dirname", "mkdir", "rm", "cp", "touch", "cmp"]:
        (tmp_path / "tools" / tool).symlink_to(shutil.which(tool))
    done, steps = setup(PATH=f"{tmp_path}:{tmp_path / 'tools'}")
    if version in SpecifierSet(
        tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    ):
        assert (done.returncode, len(steps)) == (0, 3)
    else:
        assert (done.returncode, steps) == (1, [])
        assert "3.13 or 3.14" in done.stderr


def test_every_script_tells_an_old_bash_what_to_install():
    scripts = [ROOT / "run.sh", ROOT / "tests/run.sh", *ROOT.glob("local/*.sh")]
    for script in (script for script in scripts if os.access(script, os.X_OK)):
        done = sh("bash", "-c", 'BASH_VERSION="3.2.57(1)-release"; . "$0"', script, "--help", check=False)
        assert (done.returncode, done.stdout) == (1, ""), script
        assert "brew install bash" in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_a_clone_made_for_windows_has_the_same_bytes(tmp_path):
    names = ["run.sh", "conf/mfcc.conf", "resources/starter_am/final.mdl", "resources/starter_am/phones.txt"]
    for autocrlf in ("true", "false"):
        sh(
            "git",
            "-c",
            f"core.autocrlf={autocrlf}",
            "checkout-index",
            f"--prefix={tmp_path / autocrlf}/",
            *names,
        )
    for name in names:
        assert (tmp_path / "true" / name).read_bytes() == (tmp_path / "false" / name).read_bytes()
    assert b"\r" not in (tmp_path / "true" / "run.sh").read_bytes()
