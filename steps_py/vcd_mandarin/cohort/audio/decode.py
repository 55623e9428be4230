"""Reads a passage of any audio file, block by block, so that a long file never lies in memory whole."""

import collections
import math
from dataclasses import replace
from pathlib import Path

from vcd_mandarin.cohort.audio.chunks import lacks_its_end
from vcd_mandarin.cohort.audio.pcm import read_pcm
from vcd_mandarin.cohort.audio.stream import Blocks, truncated
from vcd_mandarin.cohort.records import BadAudio, Passage, Reason

MIN_RATE, MAX_RATE = 8000, 384000
# Kaldi's extract-segments allows the same.
MAX_OVERSHOOT = 0.5


def decode(path: Path, passage: Passage, max_seconds: float, streamed: bool = False) -> Blocks:
    """`streamed` audio came through a pipe, whose header cannot be trusted to give its length."""
    end = math.inf if passage.end is None else passage.end
    position, seconds = 0, 0.0
    for block in _read(path, streamed):
        if not MIN_RATE <= block.rate <= MAX_RATE:
            detail = f"has a sample rate of {block.rate} Hz; expected {MIN_RATE} to {MAX_RATE}"
            raise BadAudio(Reason.UNREADABLE, detail)
        first = max(0, round(passage.start * block.rate) - position)
        last = round(min(end * block.rate - position, block.channels.shape[1]))
        position += block.channels.shape[1]
        seconds = position / block.rate
        if min(seconds, end) - passage.start > max_seconds:
            detail = (
                f"is longer than {max_seconds:g} s; give the passage's start and end, or raise --max-seconds"
            )
            raise BadAudio(Reason.TOO_LONG, detail)
        if first < last:
            yield replace(block, channels=block.channels[:, first:last])
        if seconds >= end:
            return
    for name, time, limit in ("start", passage.start, seconds), ("end", passage.end, seconds + MAX_OVERSHOOT):
        if time and time >= limit:
            detail = (
                f"lasts {seconds:.2f} s, but its passage should {name} at {time:g} s; give times in seconds"
            )
            raise BadAudio(Reason.PASSAGE, detail)


def holds_sound(path: Path) -> bool:
    """Whatever its name. A cut-off recording counts, so that it is refused and not overlooked."""
    try:
        return any(_read(path, streamed=False))
    except BadAudio as bad:
        return bad.reason is Reason.TRUNCATED


def is_cut_off(path: Path, offset: int = 0) -> bool:
    """For a file that another program will read. `offset` is a recording's place in a Kaldi archive."""
    try:
        with path.open("rb") as file:
            file.seek(offset)
            if offset or file.peek(4).startswith(b"RIFF"):
                return lacks_its_end(file)
        collections.deque(_read(path, streamed=False), maxlen=0)
    except BadAudio as bad:
        return bad.reason is Reason.TRUNCATED
    except OSError:
        pass
    return False


def _read(path: Path, streamed: bool) -> Blocks:
    try:
        if not path.is_file():
            raise BadAudio(Reason.MISSING, "does not exist or is not a file")
        if path.stat().st_size == 0:
            raise BadAudio(Reason.UNREADABLE, "is empty (0 bytes); copy it again from the recorder")
        with path.open("rb") as file:
            if not streamed and lacks_its_end(file):
                raise truncated()
            if blocks := read_pcm(file):
                yield from blocks
                return
        from vcd_mandarin.cohort.audio.ffmpeg import read_any

        yield from read_any(path, streamed)
    except OSError as error:
        raise BadAudio(Reason.UNREADABLE, f"cannot be read ({error.strerror}); check the file") from None
