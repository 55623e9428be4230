from types import SimpleNamespace

import pytest

from tests.helpers import ROOT, SHARED, sh, vcd_step, write_quick_conf


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the speech data in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def small_run(tmp_path_factory):
    """A finished run on 36 simulated patients in clear-cut classes. Tests only read it."""
    work = tmp_path_factory.mktemp("small_run")
    cohort, data = work / "cohort", work / "data" / "small"
    vcd_step("make-demo", "--nj", 2, "--patients", 36, "--atypical", 0, cohort)
    write_quick_conf(work / "conf", min_patients=17)
    command = [ROOT / "run.sh", "--work-dir", work, "--name", "small"]
    inputs = ["--audio-dir", cohort / "audio", "--labels", cohort / "labels.csv"]
    output = sh(*command, *inputs).stdout
    return SimpleNamespace(work=work, data=data, exp=work / "exp" / "small", cohort=cohort, output=output)
