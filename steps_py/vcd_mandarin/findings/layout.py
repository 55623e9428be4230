"""Lines of text that may be Chinese, which textwrap takes for one narrow word."""

import re
import unicodedata

ZHUYIN = "˙?[ㄅ-ㄩ]+[ˊˇˋ]?"
# A word, a syllable in zhuyin or one character, with the punctuation that may not be parted from it.
_PIECE = re.compile(rf" *[（「“]*(?:{ZHUYIN}|[^ \u2e80-\U0010ffff]+|[^ ])[，。、；：？！）」”]*")


def text_width(text: str) -> int:
    """In Latin letters. A Chinese character counts as two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def wrapped(text: str, width: int, indent: str = "") -> str:
    """Lines of at most `width` Latin letters. A word is cut only if it is longer than a line."""
    lines = [indent]
    for word in _PIECE.findall(text):
        for piece in [word] if text_width(indent + word.lstrip(" ")) <= width else word:
            if text_width(lines[-1] + piece) > width:
                lines.append(indent)
            lines[-1] += piece.lstrip(" ") if lines[-1] == indent else piece
    return "\n".join(lines)
