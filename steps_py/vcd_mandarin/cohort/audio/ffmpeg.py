"""Reads every other format, and the sound of a video, through FFmpeg's libraries."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer

from vcd_mandarin.cohort.audio import mp3
from vcd_mandarin.cohort.audio.stream import BLOCK_SAMPLES, Block, Blocks, damaged, truncated
from vcd_mandarin.cohort.records import BadAudio, Reason

# Playlists are left out, since FFmpeg would open the files and addresses in them.
_FORMATS = (
    "wav,w64,aiff,au,caf,nistsphere,ircam,voc,sox,flac,wv,ape,tta,tak,shn,mp3,aac,ac3,eac3,ogg,amr,qcp,dss,oma,"
    "mov,asf,matroska,avi,mpeg,mpegts,flv,rm,mxf,dv"
)
_OPTIONS = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
# Formats whose header counts the samples, with the seconds by which encoders pad or trim that count.
_LENGTH_TOLERANCE = {"mov": 0.2, "flv": 0.2} | dict.fromkeys(
    ("flac", "wv", "ape", "tta", "tak", "au", "nistsphere"), 0.01
)
_MP3_TOLERANCE = 0.2
# Formats that state only the size of each packet. FFmpeg marks a packet that is short of it.
_SIZED_PACKETS = ("voc", "flv")
_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LYRICSBEGIN")


def read_any(path: Path, streamed: bool) -> Blocks:
    try:
        with av.open(str(path.absolute()), options=_OPTIONS) as container:
            if not container.streams.audio or container.streams.audio[0].codec_context is None:
                raise BadAudio(Reason.UNREADABLE, "holds no audio in a known coding; export it as WAV")
            stream = container.streams.audio[0]
            codec = stream.codec_context.codec.canonical_name
            least = 0.0 if streamed else _least_seconds(path, container, stream)
            for frame in _as_floats(_frames(container, stream, least)):
                samples = frame.to_ndarray().astype(np.float32, copy=False)
                yield Block(samples.reshape(frame.samples, -1).T, frame.sample_rate, codec)
    except (av.FFmpegError, ValueError):
        raise damaged() from None


def _least_seconds(path: Path, container: InputContainer, stream: AudioStream) -> float:
    """What the header promises; 0 where FFmpeg only estimates the length from the bit rate."""
    name = container.format.name.split(",")[0]
    if name == "mp3":
        return max(0.0, mp3.stated_seconds(path, stream.codec_context.sample_rate) - _MP3_TOLERANCE)
    if name in _LENGTH_TOLERANCE and stream.duration and stream.time_base:
        return max(0.0, float(stream.duration * stream.time_base) - _LENGTH_TOLERANCE[name])
    return 0.0


def _frames(container: InputContainer, stream: AudioStream, least_seconds: float) -> Iterator[av.AudioFrame]:
    """Bytes that cannot be decoded do no harm if they are a tag, or if they follow the last of the sound."""
    seconds, last, is_short, unreadable = 0.0, b"", False, False
    for packet in container.demux(stream):
        if packet.size:
            last, is_short = bytes(packet), packet.is_corrupt
        try:
            frames = stream.decode(packet)
        except av.FFmpegError:
            unreadable = unreadable or not last.startswith(_TAGS)
            continue
        if unreadable and frames and packet.size:
            raise damaged()
        for frame in frames:
            seconds += frame.samples / frame.sample_rate
            yield frame
    if unreadable and not seconds:
        raise damaged()
    # Without a stated length, only a last frame that starts and does not finish shows a cut.
    is_cut = (
        (unreadable and last.startswith(b"\xff") and bool(last.strip(b"\xff")))
        or (container.format.name == "mp3" and mp3.is_cut_frame(last))
        or (container.format.name in _SIZED_PACKETS and is_short)
    )
    if seconds < least_seconds or (is_cut and not least_seconds):
        raise truncated()


def _as_floats(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """In blocks large enough for NumPy to be quick; interleaved, as PyAV cannot return eight planes."""
    converter = av.AudioResampler(format="flt", frame_size=BLOCK_SAMPLES)
    for frame in frames:
        yield from converter.resample(frame)
    yield from converter.resample(None)
