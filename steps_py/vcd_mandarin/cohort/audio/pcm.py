"""Reads the files that are plain 16-bit samples: the usual WAV file, and KayPENTAX's NSP.

The first needs no FFmpeg, which is slow to load. FFmpeg misreads the second: it plays the channels one after
the other, and refuses markers and some notes.
"""

import os
import re
import struct
from typing import BinaryIO

import numpy as np

from vcd_mandarin.cohort.audio.chunks import SLACK_BYTES, Chunk, chunks
from vcd_mandarin.cohort.audio.stream import BLOCK_SAMPLES, Block, Blocks, damaged, truncated
from vcd_mandarin.cohort.records import BadAudio, Reason

# The chunks that hold an NSP file's sound, in the order of their channels, and how many each holds.
_NSP_CHANNELS = {b"SDAB": 2, b"SDA_": 1, b"SD_B": 1} | {b"SD_%d" % number: 1 for number in range(2, 9)}


def read_pcm(file: BinaryIO) -> Blocks | None:
    """None if the file is of another kind."""
    file.seek(0)
    head = file.read(12)
    if head.startswith(b"FORMDS16"):
        return _read_nsp(file, stated_size=12 + int.from_bytes(head[8:], "little"))
    return _read_wav(file) if (head[:4], head[8:]) == (b"RIFF", b"WAVE") else None


def _read_wav(file: BinaryIO) -> Blocks | None:
    form = b""
    for chunk in chunks(file):
        if chunk.name == b"fmt ":
            form = _contents(file, chunk, 16)
        elif chunk.name == b"data" and len(form) == 16:
            _refuse_stale_size(file, chunk)
            coding, num_channels, rate, _, _, bits = struct.unpack("<HHIIHH", form)
            if (coding, bits) != (1, 16) or not num_channels:
                return None
            present = file.seek(0, os.SEEK_END) - chunk.start
            # A recorder that loses power leaves a size of 0.
            size = min(chunk.size or present, present)
            return _blocks(file, [(chunk.start, num_channels)], size // (2 * num_channels), rate)
    return None


def _refuse_stale_size(file: BinaryIO, data: Chunk) -> None:
    """A recorder that stops abruptly can leave the size of its first few seconds in the header."""
    if data.size and file.seek(0, os.SEEK_END) - data.start > 2 * data.size:
        file.seek(data.start + data.size)
        if not re.match(rb"\0?[A-Za-z_][\w ]{2}|\0+\Z", file.read(4096)):
            detail = "holds far more than its header says, as if the recorder was cut off; export it again"
            raise BadAudio(Reason.UNREADABLE, detail)


def _read_nsp(file: BinaryIO, stated_size: int) -> Blocks:
    found = {chunk.name: chunk for chunk in chunks(file)}
    header = found.get(b"HEDR") or found.get(b"HDR8")
    if not header or len(fields := _contents(file, header, 32)) < 32:
        raise damaged()
    rate, length, *peaks = struct.unpack("<20xIIhh", fields)
    tracks = [(found[name], count) for name, count in _NSP_CHANNELS.items() if name in found]
    file_size = file.seek(0, os.SEEK_END)
    # A channel that was not recorded has a peak of -1.
    lacks_a_channel = sum(count for _, count in tracks) < max(1, sum(peak != -1 for peak in peaks))
    if lacks_a_channel and stated_size > file_size + SLACK_BYTES:
        raise truncated()
    if not tracks:
        raise damaged()
    present = min(min(chunk.size or 0, file_size - chunk.start) // (2 * count) for chunk, count in tracks)
    if present < length - SLACK_BYTES // 2:
        raise truncated()
    return _blocks(file, [(chunk.start, count) for chunk, count in tracks], min(length, present), rate)


def _contents(file: BinaryIO, chunk: Chunk, size: int) -> bytes:
    file.seek(chunk.start)
    return file.read(min(size, chunk.size or 0))


def _blocks(file: BinaryIO, tracks: list[tuple[int, int]], length: int, rate: int) -> Blocks:
    """`tracks` gives where each run of samples starts, and how many channels are interleaved in it."""
    for first in range(0, length, BLOCK_SAMPLES):
        parts = []
        for start, count in tracks:
            file.seek(start + 2 * count * first)
            data = file.read(2 * count * min(BLOCK_SAMPLES, length - first))
            parts.append(np.frombuffer(data, "<i2").reshape(-1, count).T)
        yield Block(np.vstack(parts) / np.float32(32768), rate, "pcm_s16le")
