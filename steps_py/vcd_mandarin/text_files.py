"""Text files as users save them."""

import re
import sys
from pathlib import Path

from vcd_mandarin.errors import UserError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16")
# The name and least confidence of each encoding that is a guess. Tables are unlike the library's training
# prose, so its confidence is always low. It takes short GBK text for Big5 at up to 0.023.
_CHINESE = {"big5hkscs": ("Big5", 0.025), "gb18030": ("GBK", 0.005)}
# Offered to the library only so that it does not take them for Chinese.
_NEIGHBOURS = ("cp932", "cp949", "euc_jp")


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, UTF-16, Big5 or GBK. Standard error shows the words that a guess gave."""
    data = path.read_bytes()
    # Most settings files are ASCII, and the library takes a tenth of a second to load.
    text = data.decode() if data.isascii() else _decode(data, path)
    if "\0" in text:
        raise _not_text(path)
    return text


def _decode(data: bytes, path: Path) -> str:
    import chardet

    found = chardet.detect(
        data,
        max_bytes=len(data),
        include_encodings=[*_UNICODE, *_CHINESE, *_NEIGHBOURS],
        no_match_encoding=None,
        compat_names=False,
    )
    encoding = found["encoding"]
    if encoding in _CHINESE and found["confidence"] >= _CHINESE[encoding][1]:
        text = _decoded(data, encoding, path)
        words = list(dict.fromkeys(re.findall(r"[A-Za-z]*[^\0-\x7f]{1,12}[A-Za-z]*", text)))
        print(f"{path} was read as {_CHINESE[encoding][0]}: {' '.join(words[:10])}", file=sys.stderr)
        return text
    if encoding in _UNICODE:
        return _decoded(data, encoding, path)
    raise _not_text(path)


def _decoded(data: bytes, encoding: str, path: Path) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:  # cut off within a character, or joined from two files
        raise _not_text(path) from None


def _not_text(path: Path) -> UserError:
    return UserError(
        f"{path} is not text in UTF-8 or UTF-16, nor surely in Big5 or GBK; "
        'save it as UTF-8, or a sheet as XLSX or "CSV UTF-8"'
    )
