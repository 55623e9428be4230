import numpy as np
import pytest

from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.model.limits import learn_limits

FACTS = {"task": "speech", "sex": "f", "sample_rate": "16000", "is_reading": "", "speech_seconds": "10"}
FACTS |= {"distinct_phones": "30", "tilt_range_db": "30"}
QUIET = {"noise_db": -48, "bandwidth_hz": 8000, "decay_db_per_s": 700}


def background(count, **changes):
    measures = QUIET | changes
    return {"background_speech": Block(tuple(measures), np.tile(list(measures.values()), (count, 1)) * 1.0)}


def reason(limits, facts=None, **conditions):
    found = limits.reason_to_abstain([FACTS | (facts or {})], background(1, **conditions), 0)
    return found and found.code


@pytest.mark.parametrize(
    ("trained_in", "asked_in", "expected"),
    [
        ({}, {}, None),
        ({}, {"noise_db": -35, "bandwidth_hz": 6000, "decay_db_per_s": 250}, None),
        ({}, {"noise_db": -80}, None),
        ({}, {"noise_db": np.nan}, None),
        ({}, {"noise_db": -22}, "noise_db_too_high"),
        ({}, {"bandwidth_hz": 4250}, "bandwidth_hz_too_low"),
        ({}, {"decay_db_per_s": 80}, "decay_db_per_s_too_low"),
        ({"noise_db": -22}, {"noise_db": -22}, None),
        ({"noise_db": -22}, {}, "noise_db_too_low"),
        ({"bandwidth_hz": 4000}, {}, "bandwidth_hz_too_high"),
    ],
)
def test_a_model_is_unsure_outside_the_conditions_that_it_holds_under(trained_in, asked_in, expected):
    assert reason(learn_limits([FACTS] * 20, background(20, **trained_in)), **asked_in) == expected


def test_a_model_of_one_sex_answers_only_for_patients_known_to_be_of_it():
    limits = learn_limits([FACTS] * 20, background(20))
    assert [reason(limits, {"sex": sex}) for sex in ("f", "m", "")] == [None, "women_only", "needs_sex"]
    both = learn_limits([FACTS, FACTS | {"sex": "m"}] * 10, background(20))
    assert reason(both, {"sex": ""}) is None


def test_a_model_of_speech_does_not_answer_for_a_vowel():
    assert reason(learn_limits([FACTS] * 20, background(20)), {"task": "vowel"}) == "needs_speech"


@pytest.mark.parametrize(
    ("vowels", "measured", "expected"),
    [(20, 1, None), (8, 1, "needs_speech"), (20, np.nan, "vowel_too_short")],
)
def test_a_vowel_alone_is_answered_only_if_the_model_has_something_to_go_by(vowels, measured, expected):
    spoken = [FACTS | {"speaker": str(n), "class": "ab"[n % 2], "sounds_like": ""} for n in range(20)]
    held = [facts | {"task": "vowel"} for facts in spoken[:vowels]]
    blocks = background(20) | {"background_vowel": background(20)["background_speech"]}
    blocks["vowel"] = Block(("flux",), np.full((20, 1), measured))
    found = learn_limits(spoken + held, blocks).reason_to_abstain(held[:1], blocks, 0)
    assert (found and found.code) == expected


def test_nearly_level_classes_are_a_close_call():
    calls = learn_limits([FACTS] * 20, background(20)).is_close_call(
        np.array([[0.39, 0.2, 0.41], [0.3, 0.2, 0.5]])
    )
    assert calls.tolist() == [True, False]
