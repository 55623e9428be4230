import pytest
from pypinyin.contrib.tone_convert import to_tone3
from pypinyin.pinyin_dict import pinyin_dict

from vcd_mandarin.script.pinyin import syllable_units
from vcd_mandarin.training.units import UNITS, phones_text

# As AISHELL-1's lexicon spells them.
SPELLINGS = """zhong1=zh,ong1 shi4=sh,ix4 zi4=z,iy4 ri4=r,iz4 er2=ee,er2 an4=aa,an4 ou1=oo,ou1 yi1=ii,i1
you3=ii,iu3 yong4=ii,iong4 wei2=uu,ui2 wen2=uu,un2 wo3=uu,uo3 yue4=vv,ve4 yun2=vv,vn2 qu3=q,v3
xuan1=x,van1 lv4=l,v4 nü3=n,v3 lue4=l,ve4 lu4=l,u4 de5=d,e5"""


@pytest.mark.parametrize("spelling", SPELLINGS.split())
def test_syllables_are_spelled_as_in_aishell(spelling):
    syllable, units = spelling.split("=")
    assert syllable_units(syllable) == tuple(units.split(","))


@pytest.mark.parametrize("text", ["", "zhong", "zhong6", "nar3", "hello1", "i1", "zh1", "中"])
def test_what_is_no_syllable_is_refused(text):
    with pytest.raises(ValueError, match="not a pinyin syllable"):
        syllable_units(text)


def test_every_dictionary_reading_with_a_vowel_has_units_in_the_inventory():
    marked = {reading for readings in pinyin_dict.values() for reading in readings.split(",")}
    readings = {to_tone3(reading, neutral_tone_with_five=True) for reading in marked}
    spoken = {reading for reading in readings if reading[:-1] not in {"m", "hm", "hng", "ê", "wong"}}
    assert {unit for reading in spoken for unit in syllable_units(reading)} <= set(UNITS)


def test_the_inventory_is_aishells(shared):
    lines = (shared / "aishell_chain/exp/chain/tdnn_1a_sp/phones.txt").read_text().splitlines()
    assert phones_text().splitlines() == [line for line in lines if not line.startswith("#")]
