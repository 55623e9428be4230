"""local/setup.sh, with a Python that only pretends to install."""

import os

import pytest

from tests.helpers import sh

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
