"""The readings of Chinese characters, traditional or simplified."""

from functools import cache

from opencc import OpenCC
from pypinyin import Style, lazy_pinyin
from pypinyin.constants import PINYIN_DICT
from pypinyin.seg.simpleseg import seg

from vcd_mandarin.script.pinyin import syllable_units
from vcd_mandarin.script.sandhi import Written

# Everyday characters that have several readings when no dictionary word settles it, the commonest first.
# The dictionary's own lists are no use here: they include archaic readings of most characters.
_POLYPHONES = {
    "的": "de5 di5", "地": "de5 di4", "得": "de5 de2 dei3", "着": "zhe5 zhao2", "著": "zhe5 zhao2 zhu4",
    "和": "he2 han4", "谁": "shei2 shui2", "这": "zhe4 zhei4", "长": "chang2 zhang3", "还": "hai2 huan2",
    "行": "xing2 hang2", "重": "zhong4 chong2", "只": "zhi3 zhi1", "为": "wei4 wei2", "种": "zhong3 zhong4",
    "干": "gan4 gan1", "教": "jiao1 jiao4", "数": "shu4 shu3", "倒": "dao4 dao3", "背": "bei4 bei1",
    "调": "diao4 tiao2", "弹": "tan2 dan4", "觉": "jue2 jiao4", "血": "xue4 xie3", "儿": "er2 er5",
    "个": "ge4 ge5", "过": "guo4 guo5", "子": "zi5 zi3", "头": "tou2 tou5",
}  # fmt: skip


def is_character(letter: str) -> bool:
    return ord(letter) in PINYIN_DICT


def read_characters(text: str) -> list[Written]:
    """One syllable for each character of `text`, read as part of its word where the dictionary has it."""
    options = [syllables for word in seg(_simplified(text)) for syllables in _read_word(word)]
    return [
        Written(character, _readings(character, syllables))
        for character, syllables in zip(text, options, strict=True)
    ]


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s")


def _simplified(text: str) -> str:
    """pypinyin lists its words in simplified characters, and lacks some rare simplified forms."""
    converted = _converter().convert(text)
    return "".join(new if is_character(new) else old for old, new in zip(text, converted, strict=True))


def _read_word(word: str) -> list[list[str]]:
    if word in _POLYPHONES:
        return [_POLYPHONES[word].split()]
    return [[syllable] for syllable in lazy_pinyin(word, Style.TONE3, neutral_tone_with_five=True)]


def _readings(character: str, syllables: list[str]) -> tuple[tuple[str, str], ...]:
    try:
        return tuple(map(syllable_units, syllables))
    except ValueError:
        raise ValueError(
            f'"{character}" is read {syllables[0]}, which has no units; write the nearest pinyin'
        ) from None
