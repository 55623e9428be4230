"""Finds cut-off files in the formats where FFmpeg decodes what is left without a word."""

import os
from pathlib import Path

# A program that cannot go back to fill in the size writes a huge one.
_PLACEHOLDER_SIZE = 0x7FFF0000
# Some recorders count the header's bytes wrongly.
_SLACK_BYTES = 128
_MAX_OGG_PAGE = 65307


def lacks_its_end(path: Path) -> bool:
    with path.open("rb") as file:
        head, size = file.read(12), file.seek(0, os.SEEK_END)
        if head.startswith(b"OggS"):
            file.seek(max(0, size - _MAX_OGG_PAGE))
            return _ogg_page_is_cut(b"OggS" + file.read().rpartition(b"OggS")[2])
    for magic in b"RIFF", b"FORMDS16":  # WAV and NSP
        if head.startswith(magic):
            stated = int.from_bytes(head[len(magic) : len(magic) + 4], "little")
            return size + _SLACK_BYTES < stated < _PLACEHOLDER_SIZE
    return False


def _ogg_page_is_cut(page: bytes) -> bool:
    """A page has 27 bytes of header, which end with the number of segments, then each segment's size."""
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
