import itertools
import json
import re
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from tests.helpers import ROOT
from vcd_mandarin.errors import UserError
from vcd_mandarin.phones import read_phones
from vcd_mandarin.script import viterbi
from vcd_mandarin.script.align import ScriptAligner
from vcd_mandarin.script.parsing import parse_script, read_script
from vcd_mandarin.script.text import Script

SCRIPT = read_script(ROOT / "resources/script.txt")
OTHER = parse_script("北風和太陽在那兒爭論誰的本事大，爭來爭去就是分不出高低來，這時候路上來了個走道兒的")
PHONES = read_phones(ROOT / "resources/starter_am/phones.txt")
COUNT = len(SCRIPT.syllables)
PAUSE = [("sil", -1)] * 15


def say(indices, script=SCRIPT):
    """Frames (unit, syllable of SCRIPT): 2 for each initial and 5 for each final."""
    return [
        (unit, index if script is SCRIPT else -1)
        for index in indices
        for unit, length in zip(script.syllables[index].readings[0], (2, 5), strict=True)
        for _ in range(length)
    ]


def phrase(number):
    return [index for index, syllable in enumerate(SCRIPT.syllables) if syllable.phrase == number]


def ppg_of(frames, phones=PHONES, name=str):
    columns = [phones.index(name(unit)) for unit, _ in frames]
    return (0.9 * np.eye(len(phones))[columns] + 0.1 / len(phones)).astype(np.float32)


def align(frames):
    return ScriptAligner(SCRIPT, PHONES).align(ppg_of(frames))


CHAT = say(range(len(OTHER.syllables)), OTHER)
WHOLE = say(range(COUNT))
BEFORE, MIDDLE, AFTER = say(range(phrase(5)[0])), say(phrase(5)), say(range(phrase(6)[0], COUNT))


def other(frames):
    """The same sounds, as speech that is not part of the reading."""
    return [(unit, -1) for unit, _ in frames]


READINGS = {
    "plain": WHOLE,
    "pauses anywhere": PAUSE + say(range(4)) + PAUSE + say(range(4, COUNT)) + PAUSE,
    "skipped phrase": BEFORE + AFTER,
    "repeated phrase": BEFORE + other(MIDDLE) + PAUSE + MIDDLE + AFTER,
    "other speech around": CHAT + PAUSE + WHOLE + PAUSE + CHAT,
    "read twice": WHOLE + PAUSE + other(WHOLE),
    "other speech in a pause": BEFORE + PAUSE + CHAT[:70] + PAUSE + MIDDLE + AFTER,
    "one word before": CHAT[:7] + PAUSE + WHOLE,
    "false start": other(say(range(20))) + PAUSE + WHOLE,
    "given up, then read whole": other(say(range(45))) + PAUSE + WHOLE,
    "nearly whole, then read whole": say(range(60)) + PAUSE + other(WHOLE),
    "second attempt broken off": WHOLE + PAUSE + other(BEFORE),
    "fragment": say(range(2, 14)),
    "other text": CHAT,
    "silence": PAUSE,
}


@pytest.mark.parametrize("frames", READINGS.values(), ids=READINGS)
def test_each_frame_gets_the_syllable_that_was_spoken(frames):
    alignment = align(frames)
    assert alignment.syllable_of_frame.tolist() == [syllable for _, syllable in frames]
    assert [PHONES[column] for column in alignment.phone_of_frame] == [unit for unit, _ in frames]
    assert alignment.agreement == len({syllable for _, syllable in frames} - {-1}) / COUNT


@pytest.mark.parametrize("name", [name for name in READINGS if name not in ("other text", "silence")])
def test_all_speech_but_one_reading_is_outside(name):
    units, syllables = map(np.array, zip(*READINGS[name], strict=True))
    outside, spoken = align(READINGS[name]).outside, units != "sil"
    assert outside[spoken].tolist() == (syllables[spoken] < 0).tolist()
    assert outside.any() == (syllables[spoken] < 0).any()


def test_short_passage_is_found_inside_a_full_reading():
    alignment = ScriptAligner(parse_script("我看見一個年輕人"), PHONES).align(ppg_of(WHOLE))
    assert alignment.agreement == 1
    assert (~alignment.outside).tolist() == [syllable in phrase(4) for _, syllable in WHOLE]


def test_unrecognisable_phrase_stays_in_the_reading():
    assert not align(BEFORE + CHAT[: len(MIDDLE)] + AFTER).outside.any()


def test_script_of_a_format_1_model_keeps_all_speech():
    stored = Script.from_json(json.dumps({"syllables": json.loads(SCRIPT.to_json())["syllables"]}))
    frames = CHAT + PAUSE + WHOLE + PAUSE + WHOLE
    alignment = ScriptAligner(stored, PHONES).align(ppg_of(frames))
    assert alignment.syllable_of_frame.tolist() == [syllable for _, syllable in frames]
    assert not alignment.outside.any()


def test_accented_reading_is_found_and_labelled_as_the_script(monkeypatch):
    monkeypatch.setattr("vcd_mandarin.script.align.needs_second_hearing", lambda *_: False)
    script = parse_script("張先生是正常的，成長中聲明，主持人說上星期政治情形")
    frames = say(range(len(script.syllables)), script)

    def accented(unit):
        return re.sub(r"(?<=[zcs])h|(?<=[aei]n)g", "", unit).replace("ix", "iy").replace("5", "1")

    noise = np.random.default_rng(0).dirichlet(np.full(len(PHONES), 2.0), len(frames))
    ppg = (0.95 * noise + 0.05 * ppg_of(frames, name=accented)).astype(np.float32)
    assert ScriptAligner(script, PHONES).align(ppg).agreement == 1
    assert ScriptAligner(replace(script, accent={}), PHONES).align(ppg).agreement < 0.5
    labels = ScriptAligner(script, PHONES).align(ppg_of(frames, name=accented)).phone_of_frame
    assert {PHONES[column] for column in labels} <= script.units


@pytest.mark.parametrize(("suffix", "own_frames"), [([], 0), (["ee"] * 2 + ["er2"] * 5, 7)])
def test_erhua_may_have_a_syllable_or_none(suffix, own_frames):
    script = parse_script("你到哪兒去看書")
    frames = say(range(3), script) + [(unit, -1) for unit in suffix] + say(range(4, 7), script)
    alignment = ScriptAligner(script, PHONES).align(ppg_of(frames))
    assert alignment.agreement == 1
    assert np.bincount(alignment.syllable_of_frame).tolist() == [7, 7, 7, own_frames, 7, 7, 7]
    assert [PHONES[column] for column in alignment.phone_of_frame] == [unit for unit, _ in frames]


def test_misread_phrase_is_not_labelled_as_the_script():
    alignment = align(BEFORE + CHAT[:70] + AFTER)
    before, misread, after = np.split(alignment.syllable_of_frame, [len(BEFORE), -len(AFTER)])
    assert [*before, *after] == [syllable for _, syllable in BEFORE + AFTER]
    # A neighbouring vowel may run on into sounds like its own.
    assert (misread[14:-14] == -1).all()
    assert alignment.agreement == 1 - len(phrase(5)) / COUNT


def align_faint(frames):
    """The phone that was said is only a little likelier than the others."""
    noise = np.random.default_rng(0).dirichlet(np.full(len(PHONES), 2.0), len(frames))
    return ScriptAligner(SCRIPT, PHONES).align((0.99 * noise + 0.01 * ppg_of(frames)).astype(np.float32))


def test_voice_too_unclear_for_any_stretch_is_found_as_a_whole(monkeypatch):
    frames = say(range(COUNT))
    found = align_faint(frames)
    assert found.agreement == 1
    assert np.mean(found.syllable_of_frame == [syllable for _, syllable in frames]) > 0.8
    monkeypatch.setattr("vcd_mandarin.script.align.needs_second_hearing", lambda *_: False)
    assert align_faint(frames).agreement == 0


@pytest.mark.parametrize("frames", [CHAT * 2, say(range(COUNT // 3)) + CHAT, say(range(COUNT))[::-1]])
def test_unclear_voice_does_not_turn_another_text_into_a_reading(frames):
    assert align_faint(frames).agreement < 0.5


def test_clear_voice_that_stops_early_is_not_taken_for_a_whole_reading():
    assert align(say(range(25)) + CHAT).agreement == pytest.approx(25 / COUNT, abs=0.03)


def test_very_short_script_can_be_found():
    script = parse_script("你好")
    assert ScriptAligner(script, PHONES).align(ppg_of(PAUSE + say(range(2), script))).agreement == 1


def test_script_corrects_what_the_model_mishears():
    misheard = {"ing1": "in2", "ian3": "ian4", "zh": "j", "ang1": "an1", "sh": "x"}
    alignment = align([(misheard.get(unit, unit), syllable) for unit, syllable in WHOLE])
    assert [PHONES[column] for column in alignment.phone_of_frame] == [unit for unit, _ in WHOLE]


def test_frames_are_labelled_with_the_alternative_that_was_read():
    (index,) = [index for index, syllable in enumerate(SCRIPT.syllables) if syllable.text == "摯"]
    frames = [({"zh": "k", "ix4": "en3"}[unit] if at == index else unit, at) for unit, at in WHOLE]
    alignment = align(frames)
    assert {PHONES[column] for column in alignment.phone_of_frame[alignment.syllable_of_frame == index]} == {
        "k",
        "en3",
    }


def test_model_that_ties_tones_gets_them_from_the_script():
    alignment = ScriptAligner(SCRIPT, PHONES).align(
        ppg_of(WHOLE, name=lambda unit: re.sub("[1-5]", "4", unit))
    )
    assert alignment.syllable_of_frame.tolist() == [syllable for _, syllable in WHOLE]
    assert PHONES[alignment.phone_of_frame[2]] == "uo3"


def test_model_without_tones_aligns():
    def toneless(unit):
        return unit.rstrip("12345")

    phones = sorted(set(map(toneless, PHONES)))
    alignment = ScriptAligner(SCRIPT, phones).align(ppg_of(WHOLE, phones, toneless))
    assert [phones[column] for column in alignment.phone_of_frame] == [toneless(unit) for unit, _ in WHOLE]
    assert alignment.agreement == 1


def test_model_that_lacks_a_few_units_aligns_and_keeps_its_own_labels_there():
    instead = {"ing5": "ing2", "ian3": "ian2", "r": "l", "ii": "i1"}
    phones = [phone for phone in PHONES if phone not in instead]
    ppg = ppg_of(WHOLE, phones, lambda unit: instead.get(unit, unit))
    alignment = ScriptAligner(SCRIPT, phones).align(ppg)
    assert alignment.agreement == 1
    audible = np.array([unit != "ii" for unit, _ in WHOLE])
    assert (alignment.phone_of_frame == ppg.argmax(axis=1))[audible].all()


def test_model_with_other_phones_is_refused():
    phones = ["SIL", "AA1", "AE2", "IY3", "B", "CH", "NG", "ZH"]
    with pytest.raises(UserError, match=r"--lexicon.*--script none"):
        ScriptAligner(SCRIPT, phones)


def test_ten_millisecond_frames_give_the_same_alignment():
    frames = READINGS["repeated phrase"]
    ppg = np.repeat(ppg_of(frames), 3, axis=0)[:-1]
    alignment = ScriptAligner(SCRIPT, PHONES, frame_shift=0.01).align(ppg)
    assert alignment.syllable_of_frame.tolist() == [syllable for _, syllable in frames for _ in range(3)][:-1]


def random_chain(rng, states):
    step, skip, join, leave = rng.uniform(0, 2, (4, states))
    return viterbi.Chain(np.arange(states) % 3, step, skip, join, leave)


def path_score(chain, scores, outside, path):
    total = sum(outside[t] if state < 0 else scores[t, chain.column[state]] for t, state in enumerate(path))
    for old, new in itertools.pairwise([-1, *path, -1]):
        costs = [(chain.leave[old] if old >= 0 else 0) + (chain.join[new] if new >= 0 else 0)]
        if old >= 0 and 0 <= new - old <= 2:
            costs.append((0, chain.step[new], chain.skip[new])[new - old])
        total -= min(costs)
    return total


@pytest.mark.parametrize("block", [2, 100])
def test_path_is_the_best_of_all_paths(monkeypatch, block):
    monkeypatch.setattr(viterbi, "_BLOCK", block)
    for seed in range(5):
        rng = np.random.default_rng(seed)
        problem = random_chain(rng, 4), rng.normal(0, 2, (5, 3)), rng.normal(0, 1, 5)
        best = max(path_score(*problem, path) for path in itertools.product(range(-1, 4), repeat=5))
        assert path_score(*problem, viterbi.best_path(*problem)) == pytest.approx(best)


def test_search_does_not_keep_a_pointer_for_every_frame_and_state(monkeypatch):
    monkeypatch.setattr(viterbi, "_BLOCK", 200)
    rng = np.random.default_rng(0)
    frames, states = 3000, 1000
    problem = random_chain(rng, states), rng.normal(size=(frames, 3)), rng.normal(size=frames)
    tracemalloc.start()
    viterbi.best_path(*problem)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < frames * states / 3
