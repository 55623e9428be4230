import pytest

from tests.cohort.clinic import Clinic


@pytest.fixture
def clinic(tmp_path):
    return Clinic(tmp_path / "耳鼻喉 clinic")
