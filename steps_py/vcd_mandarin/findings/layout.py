"""Lines of text that may be Chinese, which textwrap takes for one narrow word."""

import re
import unicodedata
from collections.abc import Iterator

ZHUYIN = "˙?[ㄅ-ㄩ]+[ˊˇˋ]?"
# A word, a syllable in zhuyin or one character, with the punctuation that may not be parted from it.
_PIECE = re.compile(rf" *[（「“]*(?:{ZHUYIN}|[^ \u2e80-\U0010ffff]+|[^ ])[，。、；：？！）」”]*")


def text_width(text: str) -> int:
    """In Latin letters. A Chinese character counts as two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _pieces(text: str, width: int) -> Iterator[str]:
    """A word that is longer than a line is cut after its underscores and hyphens, or else anywhere."""

    def fits(piece: str) -> bool:
        return text_width(piece.lstrip(" ")) <= width

    for word in _PIECE.findall(text):
        for part in [word] if fits(word) else re.split("(?<=[-_/])", word):
            yield from [part] if fits(part) else part


def wrapped(text: str, width: int, indent: str = "") -> str:
    """Lines of at most `width` Latin letters."""
    lines = [indent]
    for piece in _pieces(text, width - len(indent)):
        if text_width(lines[-1] + piece) > width:
            lines.append(indent)
        lines[-1] += piece.lstrip(" ") if lines[-1] == indent else piece
    return "\n".join(lines)
