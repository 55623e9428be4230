"""The value of --features. It needs only the standard library."""

import re
from pathlib import Path

from vcd_mandarin.errors import UsageError

_NAME = r"\w[\w.-]*"


def parse_features(text: str) -> dict[str, Path]:
    """Files by name, from NAME=FILE[,NAME=FILE]. A comma that no NAME= follows is part of a path."""
    files: dict[str, Path] = {}
    for item in re.split(rf"[,，]\s*(?={_NAME}=)", text) if text else ():
        if not (match := re.fullmatch(f"({_NAME})=(.+)", item)):
            raise UsageError(f'--features: expected NAME=FILE, as in egemaps=egemaps.csv, and found "{item}"')
        if match[1].casefold() in map(str.casefold, files):
            raise UsageError(f'--features: the name "{match[1]}" is used twice')
        files[match[1]] = Path(match[2]).expanduser()
    return files
