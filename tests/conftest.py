import pytest

from tests.helpers import SHARED


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the speech data in ../shared/data")
    return SHARED / "data"
