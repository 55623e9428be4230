"""Reads a passage of any audio file through FFmpeg's libraries."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer

from vcd_mandarin.arrays import Floats
from vcd_mandarin.cohort.records import BadAudio, Passage, Reason
from vcd_mandarin.cohort.truncation import lacks_its_end

# Playlists are left out, since FFmpeg would open the files and addresses in them.
_FORMATS = "wav,w64,flac,mp3,mov,aac,ogg,nsp,aiff,au,caf,asf,amr,matroska,nistsphere,wv,ape"
_OPTIONS = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
_FORMATS_THAT_STATE_LENGTH = {"wav", "w64", "flac", "mov", "aiff", "caf"}
MIN_RATE, MAX_RATE = 8000, 384000
# Encoders pad and trim, so a stated length is only this exact, in seconds.
LENGTH_TOLERANCE = 0.2
# Kaldi's extract-segments allows the same.
MAX_OVERSHOOT = 0.5


@dataclass(frozen=True)
class Decoded:
    channels: Floats  # (channels, samples); full scale is 1
    rate: int
    codec: str


def decode(path: Path, passage: Passage, max_seconds: float, streamed: bool = False) -> Decoded:
    """`streamed` audio came through a pipe, whose header cannot be trusted to give its length."""
    try:
        if not path.is_file():
            raise BadAudio(Reason.MISSING, "does not exist or is not a file")
        if path.stat().st_size == 0:
            raise BadAudio(Reason.UNREADABLE, "is empty (0 bytes); copy it again from the recorder")
        if not streamed and lacks_its_end(path):
            raise _truncated()
        with av.open(str(path.absolute()), options=_OPTIONS) as container:
            return _read(container, passage, max_seconds, streamed)
    except OSError as error:
        raise BadAudio(Reason.UNREADABLE, f"cannot be read ({error.strerror}); check the file") from None
    except (av.FFmpegError, ValueError):
        raise BadAudio(Reason.UNREADABLE, "is damaged or is not audio; copy or export it again") from None


def _read(container: InputContainer, passage: Passage, max_seconds: float, streamed: bool) -> Decoded:
    if not container.streams.audio or container.streams.audio[0].codec_context is None:
        raise BadAudio(Reason.UNREADABLE, "holds no audio in a known coding; export it as WAV")
    stream = container.streams.audio[0]
    end = math.inf if passage.end is None else passage.end
    blocks, position, rate = [], 0, 1
    for block, rate in _blocks(container, stream):
        first = max(0, round(passage.start * rate) - position)
        last = round(min(end * rate - position, block.shape[1]))
        if first < last:
            blocks.append(block[:, first:last])
        position += block.shape[1]
        if min(position / rate, end) - passage.start > max_seconds:
            detail = (
                f"is longer than {max_seconds:g} s; give the passage's start and end, or raise --max-seconds"
            )
            raise BadAudio(Reason.TOO_LONG, detail)
        if position / rate >= end:
            break
    else:
        _check_length(position / rate, 0.0 if streamed else _stated_length(container, stream), passage)
    if not blocks:
        raise BadAudio(Reason.TOO_SHORT, "holds no samples; export it again")
    return Decoded(np.concatenate(blocks, axis=1), rate, stream.codec_context.codec.canonical_name)


def _blocks(container: InputContainer, stream: AudioStream) -> Iterator[tuple[Floats, int]]:
    """Float samples (channels, samples) and their rate, in blocks large enough for NumPy to be quick."""
    # Interleaved, because PyAV cannot return eight or more planes.
    converter = av.AudioResampler(format="flt", frame_size=1 << 16)

    def frames() -> Iterator[av.AudioFrame]:
        for frame in container.decode(stream):
            yield from converter.resample(frame)
        yield from converter.resample(None)

    for frame in frames():
        if not MIN_RATE <= frame.sample_rate <= MAX_RATE:
            detail = f"has a sample rate of {frame.sample_rate} Hz; expected {MIN_RATE} to {MAX_RATE}"
            raise BadAudio(Reason.UNREADABLE, detail)
        yield (
            frame.to_ndarray().astype(np.float32, copy=False).reshape(frame.samples, -1).T,
            frame.sample_rate,
        )


def _stated_length(container: InputContainer, stream: AudioStream) -> float:
    """Seconds according to the header; 0 where FFmpeg only estimates them from the bit rate."""
    name = container.format.name.split(",")[0]
    # An MP3 file has an encoder delay exactly if it has the header that counts its frames.
    stated = name in _FORMATS_THAT_STATE_LENGTH or (name == "mp3" and bool(stream.start_time))
    return (
        float(stream.duration * stream.time_base) if stated and stream.duration and stream.time_base else 0.0
    )


def _check_length(seconds: float, stated: float, passage: Passage) -> None:
    if seconds < stated - LENGTH_TOLERANCE:
        raise _truncated()
    for name, time, limit in ("start", passage.start, seconds), ("end", passage.end, seconds + MAX_OVERSHOOT):
        if time and time >= limit:
            detail = (
                f"lasts {seconds:.2f} s, but its passage should {name} at {time:g} s; give times in seconds"
            )
            raise BadAudio(Reason.PASSAGE, detail)


def _truncated() -> BadAudio:
    return BadAudio(Reason.TRUNCATED, "is truncated (shorter than its header says); copy or export it again")
