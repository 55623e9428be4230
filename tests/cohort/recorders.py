"""Writes samples in the formats that recorders and editors use."""

import struct

import av
import numpy as np
import soundfile

_CODECS = {".m4a": "aac", ".aac": "aac", ".wma": "wmav2", ".wv": "wavpack", ".mka": "flac"}
_CODECS |= {".webm": "libopus", ".avi": "pcm_s16le"}
# As phones and browsers write them: the index first, and no sizes.
_MUXER_OPTIONS = {".m4a": {"movflags": "faststart"}, ".webm": {"live": "1"}}


def chunk(name, contents):
    return name + struct.pack("<I", len(contents)) + contents + bytes(len(contents) % 2)


def nsp(sound, rate, extra=b""):
    """`sound` has the samples by the name of their chunk. `extra` chunks come before them."""
    peaks = [32767 if {name, b"SDAB"} & sound.keys() else -1 for name in (b"SDA_", b"SD_B")]
    header = b"Jan  1 00:00:00 2020" + struct.pack("<IIhh", rate, len(next(iter(sound.values()))), *peaks)
    data = (chunk(name, np.rint(samples * 32768).astype("<i2").tobytes()) for name, samples in sound.items())
    return chunk(b"FORMDS16", chunk(b"HEDR", header) + extra + b"".join(data))


def write(path, samples, rate=16000, **options):
    suffix = path.suffix.lower()
    if suffix == ".nsp":
        path.write_bytes(nsp({b"SDA_": samples}, rate))
    elif suffix in _CODECS:
        with av.open(str(path), "w", options=_MUXER_OPTIONS.get(suffix, {})) as container:
            stream = container.add_stream(_CODECS[suffix], rate=rate, layout="mono", options={"b": "48000"})
            for start in range(0, len(samples), 4096):
                block = samples[None, start : start + 4096].astype(np.float32)
                frame = av.AudioFrame.from_ndarray(block, format="fltp", layout="mono")
                frame.sample_rate, frame.pts = rate, start
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
    else:
        soundfile.write(path, samples, rate, **options)
    return path
