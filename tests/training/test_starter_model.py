import pytest

from benchmarks.starter_am import CONDITIONS, count_errors, error_rate, split_speakers
from tests.helpers import ROOT

MODEL = ROOT / "resources/starter_am"


def test_the_starter_model_is_at_most_10_mb():
    assert 1e6 < sum(path.stat().st_size for path in MODEL.rglob("*")) <= 10e6


@pytest.mark.parametrize("condition", ["As recorded", "20 dB quieter"])
def test_phone_error_on_new_speakers_is_at_most_28_percent(shared, tmp_path, condition):
    scorer = shared.parent / "tools/phone_error.py"
    counts = count_errors(shared / "unseen", scorer, MODEL, tmp_path, CONDITIONS[condition])
    assert len(counts) == 21
    assert error_rate(counts, counts) <= 0.28
    assert error_rate(counts, split_speakers(counts)[1]) <= 0.28
