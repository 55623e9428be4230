import pytest

from tests.cohort.clinic import Clinic
from tests.cohort.sheets import Sheet


@pytest.fixture
def clinic(tmp_path):
    return Clinic(tmp_path / "耳鼻喉 clinic")


@pytest.fixture
def sheet(tmp_path):
    return Sheet(tmp_path)
