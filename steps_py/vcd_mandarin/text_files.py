"""Text files as users save them."""

import re
import sys
from pathlib import Path

from charset_normalizer import from_bytes

from vcd_mandarin.errors import UserError

# Other text hardly ever passes these codecs by chance. GB2312 is the everyday part of GBK.
_STRICT = ["utf_8", "utf_16", "gb2312"]
_GUESSED = {"gb2312": "GBK", "gb18030": "GBK", "cp950": "Big5"}


def read_text(path: Path) -> str:
    """Big5 and GBK can only be told apart by a guess, so standard error shows the user what was read."""
    # The library's measure of mess is made for prose, and by default rejects ordinary tables.
    matches = from_bytes(
        path.read_bytes(), cp_isolation=[*_STRICT, *_GUESSED], threshold=100, preemptive_behaviour=False
    )
    strict = [match for name in _STRICT for match in matches if name in match.could_be_from_charset]
    match = strict[0] if strict else matches.best()
    if match is None or "\0" in (text := str(match)):
        raise UserError(f"{path} is not text in UTF-8, UTF-16, Big5 or GBK; save it as UTF-8")
    if match.encoding in _GUESSED and "utf_8" not in match.could_be_from_charset:
        words = list(dict.fromkeys(re.findall(r"[A-Za-z]*[^\0-\x7f]{1,12}[A-Za-z]*", text)))
        print(
            f"{path} was read as {_GUESSED[match.encoding]}: {' '.join(words[:10])}\n"
            "If those words look wrong, save the file as UTF-8.",
            file=sys.stderr,
        )
    return text
