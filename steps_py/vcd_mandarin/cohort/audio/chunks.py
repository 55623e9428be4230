"""Walks the containers that are a row of chunks, each with a name and a size.

Decoders read what is left of a cut-off file without a word, so the rule is kept here: the chunk that holds
the sound must be whole. What a header says about any other part of the file does no harm.
"""

import itertools
import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, Literal

# Some recorders count the header's bytes wrongly.
SLACK_BYTES = 128
_MAX_OGG_PAGE = 65307
# Far more than come before the sound in any real file.
_MAX_CHUNKS = 100_000


@dataclass(frozen=True)
class Chunk:
    name: bytes
    start: int  # of its contents
    size: int | None  # None if the writer could not go back to fill it in

    def is_cut(self, file_size: int) -> bool:
        return self.size is not None and self.start + self.size > file_size + SLACK_BYTES


@dataclass(frozen=True)
class _Layout:
    first: int  # where the first chunk starts
    sound: bytes  # the name of the chunk that holds the sound
    order: Literal["little", "big"] = "little"
    name_bytes: int = 4
    size_bytes: int = 4
    alignment: int = 2
    size_counts_header: bool = False


_WAV = _Layout(12, b"data")
_LAYOUTS = {
    b"RIFF": _WAV,
    b"RF64": _WAV,
    b"BW64": _WAV,
    b"RIFX": _Layout(12, b"data", "big"),
    b"FORMDS16": _Layout(12, b""),  # KayPENTAX NSP, whose reader counts the samples itself
    b"FORM": _Layout(12, b"SSND", "big"),  # AIFF
    b"caff": _Layout(8, b"data", "big", size_bytes=8, alignment=1),
    b"riff": _Layout(40, b"data", name_bytes=16, size_bytes=8, alignment=8, size_counts_header=True),  # W64
    b"\x30\x26\xb2\x75": _Layout(  # WMA and WMV
        0, b"\x36\x26\xb2\x75", name_bytes=16, size_bytes=8, alignment=1, size_counts_header=True
    ),
}
_AVI = _Layout(12, b"LIST")


def lacks_its_end(file: BinaryIO) -> bool:
    """For the container that starts where `file` stands; False if it is of no kind that states its size."""
    origin, head, size = file.tell(), file.read(12), file.seek(0, os.SEEK_END)
    if head.startswith(b"OggS"):
        file.seek(max(0, size - _MAX_OGG_PAGE))
        return _ogg_page_is_cut(b"OggS" + file.read().rpartition(b"OggS")[2])
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        found = _matroska_elements(file, size)
    elif head[4:8] == b"ftyp":
        found = (box for box in _mp4_boxes(file, size) if box.name in (b"mdat", b"moof"))
    elif layout := _layout_of(head):
        found = (chunk for chunk in chunks(file, origin) if chunk.name == layout.sound)
        found = found if layout is _AVI else itertools.islice(found, 1)
    else:
        return False
    return any(chunk.is_cut(size) for chunk in found)


def chunks(file: BinaryIO, origin: int = 0) -> Iterator[Chunk]:
    """Those of a WAV file or one of its kin, until one has no size or the file ends."""
    file.seek(origin)
    if not (layout := _layout_of(file.read(12))):
        return
    header_bytes, position = layout.name_bytes + layout.size_bytes, origin + layout.first
    file_size, long_size = file.seek(0, os.SEEK_END), None
    for _ in range(_MAX_CHUNKS):
        if position + header_bytes > file_size:
            return
        file.seek(position)
        header = file.read(header_bytes)
        name, size = header[:4], int.from_bytes(header[layout.name_bytes :], layout.order)
        start = position + header_bytes
        if name == b"ds64":  # RF64 keeps the sound's size apart
            long_size = int.from_bytes(file.read(16)[8:], "little") or None
        if _is_placeholder(size, layout.size_bytes):
            yield Chunk(name, start, long_size)
            return
        size = max(0, size - header_bytes) if layout.size_counts_header else size
        yield Chunk(name, start, size)
        position = start + size + -size % layout.alignment


def _layout_of(head: bytes) -> _Layout | None:
    if head.startswith(b"RIFF") and head[8:] == b"AVI ":
        return _AVI
    return next((layout for magic, layout in _LAYOUTS.items() if head.startswith(magic)), None)


def _is_placeholder(size: int, size_bytes: int) -> bool:
    """A program that writes to a pipe states a size near the largest signed number, or above it."""
    return size >= 0x7F << 8 * (size_bytes - 1)


def _mp4_boxes(file: BinaryIO, file_size: int) -> Iterator[Chunk]:
    position = 0
    while position + 16 <= file_size:
        file.seek(position)
        size, name, long_size = struct.unpack(">I4sQ", file.read(16))
        if (size := long_size if size == 1 else size) < 8:
            return
        yield Chunk(name, position, size)
        position += size


def _matroska_elements(file: BinaryIO, file_size: int) -> Iterator[Chunk]:
    """Up to the end of the segment. A browser leaves that and its clusters unsized, so those are entered."""

    def number() -> bytes:
        """Its first byte has a leading zero for each byte that follows."""
        first = file.read(1)
        return first + file.read(8 - first[0].bit_length()) if first.strip(b"\0") else b""

    file.seek(0)
    while (name := number()) and (coded := number()):
        unknown = (1 << 7 * len(coded)) - 1
        if (size := int.from_bytes(coded, "big") & unknown) != unknown:
            end = file.tell() + size
            yield Chunk(name, file.tell(), size)
            if name == b"\x18\x53\x80\x67" or end >= file_size:
                return
            file.seek(end)


def _ogg_page_is_cut(page: bytes) -> bool:
    """A page has 27 bytes of header, which end with the number of segments, then each segment's size."""
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
