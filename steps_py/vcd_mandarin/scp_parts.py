"""Joins the scp files of parallel jobs.

Kaldi's binaries exit 0 if any recording succeeds, and write an empty matrix for a very short one, so
this is where a lost recording is caught.
"""

import struct
from collections.abc import Sequence
from pathlib import Path

from vcd_mandarin.errors import UserError
from vcd_mandarin.tables import read_keyed, write_keyed


def merge_scp(parts: Sequence[Path], keys: Sequence[str], out: Path) -> None:
    """Write `keys` in order with absolute paths. A part's paths are relative to its folder."""
    found = {}
    for part in parts:
        folder = part.parent.resolve()
        for key, place in read_keyed(part).items():
            ark, _, offset = place.rpartition(":")
            if not _is_empty(folder / ark, int(offset)):
                found[key] = f"{folder / ark}:{offset}"
    if lost := [key for key in keys if key not in found]:
        raise UserError(
            f"{out.name} would lack {len(lost)} of {len(keys)} recordings, which are unreadable or too "
            f"short: {' '.join(lost[:10])}\nLogs: {parts[0].parent.resolve() / 'log'}"
        )
    write_keyed(out, {key: found[key] for key in keys})


def _is_empty(ark: Path, offset: int) -> bool:
    """Whether the binary matrix at `offset` has no rows. Only its header is read."""
    with ark.open("rb") as file:
        file.seek(offset)
        kind, rows = struct.unpack("<5sxi", file.read(10).ljust(10, b"\0"))
    return kind in (b"\0BFM ", b"\0BDM ") and rows == 0
