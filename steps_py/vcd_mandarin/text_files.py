"""Text files as users save them."""

from pathlib import Path

from charset_normalizer import from_bytes

from vcd_mandarin.errors import UserError

ENCODINGS = ["ascii", "utf_8", "utf_16", "cp950", "gb18030"]


def read_text(path: Path) -> str:
    decoded = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS).best()
    if decoded is None:
        raise UserError(f"{path} is not text in UTF-8, UTF-16, Big5 or GBK; save it as UTF-8")
    return str(decoded)
