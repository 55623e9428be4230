import fcntl
import os
from types import SimpleNamespace

import pytest

from tests import helpers
from tests.helpers import ROOT, SHARED, sh, vcd_step, write_quick_conf


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out slow tests, scripts and real speech")


def pytest_configure(config):
    helpers.QUICK = config.getoption("quick")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        items[:] = [
            item for item in items if not (item.get_closest_marker("slow") or "shared" in item.fixturenames)
        ]


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Gives `made(name, make)`: a folder that `make(folder)` fills once for all of pytest's processes."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def made(name, make):
        helpers.skip_if_quick()
        with (root / f"{name}.lock").open("a+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (root / name).exists():
                (root / name).mkdir()
                make(root / name)
                (root / f"{name}.done").touch()
        if not (root / f"{name}.done").exists():
            pytest.fail(f"{name} could not be made; the first test that used it says why")
        return root / name

    return made


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the speech data in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def small_run(made_once):
    """A finished run on 36 simulated patients in clear-cut classes. Tests only read it."""

    def make(work):
        cohort = work / "cohort"
        vcd_step("make-demo", "--nj", 2, "--patients", 36, "--atypical", 0, cohort)
        write_quick_conf(work / "conf", min_patients=17)
        command = [ROOT / "run.sh", "--work-dir", work, "--name", "small"]
        inputs = ["--audio-dir", cohort / "audio", "--labels", cohort / "labels.csv"]
        (work / "output.txt").write_text(sh(*command, *inputs).stdout)

    work = made_once("small_run", make)
    folders = {"data": work / "data" / "small", "exp": work / "exp" / "small", "cohort": work / "cohort"}
    return SimpleNamespace(work=work, output=(work / "output.txt").read_text(), **folders)
