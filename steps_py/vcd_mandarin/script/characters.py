"""The readings of Chinese characters, traditional or simplified.

Chinese marks no word boundaries, and any splitting can be wrong: 學校的確認信 holds both 的確 and 確認. So a
character accepts its reading in every word that it may be part of, and the likeliest splitting only decides
which reading comes first.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from opencc import OpenCC
from pypinyin import Style, lazy_pinyin
from pypinyin.constants import PHRASES_DICT, PINYIN_DICT

from vcd_mandarin.script import dictionary
from vcd_mandarin.script.pinyin import syllable_units
from vcd_mandarin.script.sandhi import Written
from vcd_mandarin.script.text import NO_SYLLABLE, Reading

_LONGEST_WORD = 6
# Particles, adverbs and prepositions stand beside any word, so they often spell another by chance, as 都 and
# 會 do. They keep these readings wherever they stand.
_GRAMMAR_WORDS = {
    "的": "de5 di5", "地": "de5 di4", "得": "de5 de2 dei3", "了": "le5", "着": "zhe5 zhao2",
    "著": "zhe5 zhao2 zhu4", "过": "guo4 guo5", "个": "ge4 ge5", "都": "dou1", "还": "hai2 huan2",
    "没": "mei2", "只": "zhi3 zhi1", "便": "bian4", "会": "hui4", "要": "yao4", "将": "jiang1",
    "和": "he2 han4", "为": "wei4 wei2", "给": "gei3", "把": "ba3",
}  # fmt: skip
# In choosing the splitting with the fewest words, one of those counts as this much of a word.
_GRAMMAR_WORD_COST = 0.45


@dataclass(frozen=True)
class _Word:
    """A stretch of the text that may be a word. `readings` are in pinyin, the commonest first."""

    start: int
    end: int
    readings: list[list[str]]
    cost: float = 1

    def crosses(self, other: "_Word") -> bool:
        return (
            self.start < other.start < self.end < other.end or other.start < self.start < other.end < self.end
        )


def is_character(letter: str) -> bool:
    return ord(letter) in PINYIN_DICT


def read_characters(text: str) -> list[Written]:
    """One syllable for each character of `text`."""
    plain = simplified(text)
    alone = [_character_at(index, text[index], plain[index]) for index in range(len(text))]
    words = _words_in(text, plain)
    likeliest = _split([*alone, *words], len(text))
    written = []
    for index, character in enumerate(text):
        around = [word for word in words if word.start <= index < word.end]
        is_settled = any(_settles(word, words, plain) for word in around)
        options = [likeliest[index], *around] if is_settled else [likeliest[index], *around, alone[index]]
        syllables = [reading[index - word.start] for word in options for reading in word.readings]
        grammar = _GRAMMAR_WORDS.get(plain[index], "").split()
        lexical = [syllable for syllable in syllables if syllable not in grammar]
        syllables += [*grammar, *(other for own in lexical for other in dictionary.variants(character, own))]
        written.append(Written(character, _in_units(character, syllables)))
    return written


def commonest_reading(word: str) -> list[str]:
    """In numbered pinyin, for a word in simplified characters."""
    return list(lazy_pinyin([word], Style.TONE3, neutral_tone_with_five=True))


def simplified(text: str) -> str:
    """pypinyin lists its words in simplified characters, and lacks some rare simplified forms."""
    converted = _converter().convert(text)
    return "".join(new if is_character(new) else old for old, new in zip(text, converted, strict=True))


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s")


def _character_at(index: int, character: str, plain: str) -> _Word:
    grammar = _GRAMMAR_WORDS.get(plain, "").split()
    syllables = grammar or [*commonest_reading(plain), *dictionary.readings_alone(character)]
    cost = _GRAMMAR_WORD_COST if grammar else 1
    return _Word(index, index + 1, [[syllable] for syllable in syllables], cost)


def _words_in(text: str, plain: str) -> list[_Word]:
    """Every stretch of two or more characters that either dictionary lists."""
    words = []
    for start in range(len(text)):
        for end in range(start + 2, min(start + _LONGEST_WORD, len(text)) + 1):
            word = plain[start:end]
            readings = [commonest_reading(word)] if word in PHRASES_DICT else []
            entries = dictionary.entries(text[start:end]) or dictionary.entries(word)
            readings += [entry.reading for entry in entries]
            readings += [other for entry in entries for other in entry.other_readings]
            if readings:
                words.append(_Word(start, end, readings))
    return words


def _settles(word: _Word, words: list[_Word], plain: str) -> bool:
    """Whether `word` rules out that its characters stand alone. pypinyin also lists mere fragments."""
    return bool(dictionary.entries(plain[word.start : word.end])) and not any(map(word.crosses, words))


def _split(words: list[_Word], length: int) -> list[_Word]:
    """The word that holds each character, in the splitting of least cost."""
    cost, last = {0: 0.0}, {}
    for word in sorted(words, key=lambda word: (word.end, word.start)):
        if word.end not in cost or cost[word.start] + word.cost < cost[word.end]:
            cost[word.end], last[word.end] = cost[word.start] + word.cost, word
    holders: list[_Word] = []
    while length:
        word = last[length]
        holders += [word] * (word.end - word.start)
        length = word.start
    return holders[::-1]


def _in_units(character: str, syllables: list[str]) -> tuple[Reading, ...]:
    readings: list[Reading] = []
    for syllable in syllables:
        with suppress(ValueError):  # Interjections such as hm have no units.
            readings.append(syllable_units("er5" if syllable == dictionary.ERHUA else syllable))
    if not readings:
        raise ValueError(
            f'"{character}" is read {syllables[0]}, which has no units; write the nearest pinyin'
        )
    if dictionary.ERHUA in syllables:
        readings.append(NO_SYLLABLE)
    return tuple(dict.fromkeys(readings))
