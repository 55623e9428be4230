import pytest

from tests.runs.clinic_run import TinyStudy, counting_starts


@pytest.fixture
def tiny(small_run, tmp_path):
    return TinyStudy(tmp_path, small_run.cohort)


@pytest.fixture(scope="session")
def clean_study(small_run, made_once):
    """The tiny study, done by one undisturbed job. The file `starts` has a line per start of Python."""

    def make(folder):
        study = TinyStudy(folder, small_run.cohort)
        study.run(*study.inputs, "--nj", 1, env=counting_starts(folder / "starts"))

    return TinyStudy(made_once("clean", make))


@pytest.fixture(scope="session")
def clean_tables(clean_study):
    return clean_study.tables()
