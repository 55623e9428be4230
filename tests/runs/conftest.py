import pytest

from tests.runs.clinic_run import TinyStudy


@pytest.fixture
def tiny(small_run, tmp_path):
    return TinyStudy(tmp_path, small_run.cohort)


@pytest.fixture(scope="session")
def clean_tables(small_run, tmp_path_factory):
    """The tiny study's results from one undisturbed job."""
    study = TinyStudy(tmp_path_factory.mktemp("clean"), small_run.cohort)
    study.run(*study.inputs, "--nj", 1, "--stop-stage", 5)
    return study.tables()
