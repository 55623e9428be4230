"""Alignment and families in a model whose phones are not AISHELL-1's."""

import shutil

import numpy as np
import pytest

from benchmarks import script_agreement as benchmark
from tests.helpers import ROOT
from tests.ppg.running import import_am, refusal
from tests.script import cmu_model
from vcd_mandarin.cli import call
from vcd_mandarin.demo.readings import load_audio, load_readings
from vcd_mandarin.phones import read_families, read_phones
from vcd_mandarin.script.align import ScriptAligner
from vcd_mandarin.script.lexicon import learn_phone_set, read_lexicon
from vcd_mandarin.script.text import load_script

READINGS = load_readings(benchmark.DEMO)
WORDS = [
    "我们",
    "听见",
    "有人",
    "敲门",
    "身体",
    "明亮",
    "眼镜",
    "诚恳",
    "表情",
    "帮助",
    "参加",
    "西安",
    "草原",
    "天安门",
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cmu")
    utterances = [(load_audio(benchmark.DEMO, item), item.units, item.times) for item in READINGS[:16]]
    cmu_model.train(folder / "trained", utterances, cmu_model.everyday_characters() + WORDS)
    import_am(folder / "trained", folder / "am")
    return folder


def test_script_is_aligned_in_the_phones_of_a_lexicon_that_is_found_by_itself(model, tmp_path):
    call(
        "read-script",
        [str(ROOT / "resources/script.txt"), str(model / "am/phones.txt"), str(tmp_path / "json")],
    )
    reading = READINGS[-1]
    samples = load_audio(benchmark.DEMO, reading)
    ppgs, phones, shift = benchmark.posteriorgrams([samples, samples[::-1]], model / "am", tmp_path)
    found, backwards = map(ScriptAligner(load_script(tmp_path / "json"), phones, shift).align, ppgs)
    assert found.agreement > 0.9
    assert backwards.agreement < 0.5

    middles_of_finals = np.round(
        reading.times[[unit[-1].isdigit() for unit in reading.units]].mean(axis=1) / shift
    ).astype(int)
    assert np.mean(found.syllable_of_frame[middles_of_finals] == np.arange(len(middles_of_finals))) > 0.9
    truth = cmu_model.frame_labels(reading.units, reading.times, len(ppgs[0]))
    assert np.mean(np.array(phones)[found.phone_of_frame] == truth) > 0.7


def test_families_come_from_the_lexicon_and_not_from_the_names(tmp_path):
    spelled = {word: cmu_model.spell_word(word) for word in cmu_model.everyday_characters()}
    phones = sorted(set().union(*spelled.values()))
    code = {phone: f"ph{number}x" for number, phone in enumerate(phones)}
    lines = (f"{word} 1.0 {' '.join(map(code.get, own))}\n" for word, own in spelled.items())
    (tmp_path / "lexiconp.txt").write_text("".join(lines), encoding="utf-8")
    families = learn_phone_set(read_lexicon(tmp_path / "lexiconp.txt", code.values())).families
    expected = {
        "AA1": "open", "AH2": "mid", "IY3": "front", "UW4": "back", "W": "glide", "B": "stop",
        "T": "aspirate", "NG1": "sonorant", "JH": "fricative",
    }  # fmt: skip
    assert {phone: families[code[phone]] for phone in expected} == expected


def test_words_of_several_syllables_are_cut_into_their_units(tmp_path):
    (tmp_path / "lexicon").write_text(cmu_model.align_lexicon(WORDS), encoding="utf-8")
    phones = {phone for word in WORDS for phone in cmu_model.spell_word(word)}
    spellings = learn_phone_set(read_lexicon(tmp_path / "lexicon", phones)).spellings
    for unit in ("t", "ing1", "j", "ian4", "iang4", "ang1", "zh", "en3", "iao3"):
        assert spellings[unit] == sorted(cmu_model.spell(unit))


def test_lexicon_elsewhere_is_named_and_another_models_is_refused(model, tmp_path):
    bare = shutil.copytree(model / "trained", tmp_path / "bare")
    lexicon = (bare / "graph/phones/align_lexicon.txt").rename(tmp_path / "words")
    (bare / "lexicon.txt").write_text("中国 zh ong1 g uo2\n", encoding="utf-8")
    message = refusal("import_am.sh", "--lexicon", bare / "lexicon.txt", bare, tmp_path / "am")
    assert "has phones that the model lacks" in message
    import_am(bare, tmp_path / "am", "--lexicon", lexicon)
    assert (tmp_path / "am/spellings.txt").read_text() == (model / "am/spellings.txt").read_text()
    assert read_families(tmp_path / "am", read_phones(tmp_path / "am/phones.txt"))["SIL"] == "pause"
