import pytest

from benchmarks.starter_am import CONDITIONS, ROOM, count_errors, error_rate, split_speakers
from tests.helpers import ROOT

MODEL = ROOT / "resources/starter_am"


def test_the_starter_model_is_at_most_15_mb():
    assert 1e6 < sum(path.stat().st_size for path in MODEL.rglob("*")) <= 15e6


@pytest.mark.parametrize(
    ("condition", "limit"), [("As recorded", 0.25), ("20 dB quieter", 0.25), (ROOM, 0.43)]
)
def test_phone_error_on_new_speakers_stays_as_low_as_the_card_says(shared, tmp_path, condition, limit):
    scorer = shared.parent / "tools/phone_error.py"
    counts = count_errors(shared / "unseen", scorer, MODEL, tmp_path, CONDITIONS[condition])
    assert len(counts) == 21
    assert error_rate(counts, counts) <= limit
    assert error_rate(counts, split_speakers(counts)[1]) <= limit
