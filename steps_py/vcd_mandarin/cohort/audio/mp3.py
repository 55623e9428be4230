"""What an MP3 file says of its own length. FFmpeg discards that if anything follows the sound."""

import re
from pathlib import Path

# Layer III, by the header's version bits: 3 is MPEG-1, 2 is MPEG-2 and 0 is MPEG-2.5.
_KILOBITS_MPEG_1 = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_KILOBITS_MPEG_2 = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)
_RATES = {3: (44100, 48000, 32000, 0), 2: (22050, 24000, 16000, 0), 0: (11025, 12000, 8000, 0)}
# The first frame may hold one of these headers, which count the frames.
_FRAME_COUNT = re.compile(rb"(?:(?:Xing|Info)\0\0\0[\1\3\5\7\11\13\15\17]|VBRI.{10})(.{4})", re.DOTALL)


def stated_seconds(path: Path, rate: int) -> float:
    """0 if the file does not count its frames."""
    with path.open("rb") as file:
        head = file.read(10)
        # An ID3 tag gives its size in 7 bits a byte.
        tag_size = sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:])))
        file.seek(10 + tag_size if head.startswith(b"ID3") else 0)
        match = _FRAME_COUNT.search(file.read(64))
    return int.from_bytes(match[1], "big") * _frame_samples(rate) / rate if match and rate else 0.0


def is_cut_frame(frame: bytes) -> bool:
    """Whether these bytes start as a frame, and are fewer than its header says."""
    if len(frame) < 4 or frame[0] != 0xFF or frame[1] & 0xE6 != 0xE2:
        return False
    version = frame[1] >> 3 & 3
    if version not in _RATES or not (rate := _RATES[version][frame[2] >> 2 & 3]):
        return False
    kilobits = (_KILOBITS_MPEG_1 if version == 3 else _KILOBITS_MPEG_2)[frame[2] >> 4]
    return len(frame) < _frame_samples(rate) * kilobits * 125 // rate


def _frame_samples(rate: int) -> int:
    return 1152 if rate >= 32000 else 576
