"""Where the recipe's scripts, settings and resources are."""

import os
import sys
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries the recipe inside the package; a checkout has the package inside the recipe.
RECIPE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]


def has_our_conf(folder: Path) -> bool:
    """Whether `folder`/conf is this recipe's kind, and not that of another Kaldi recipe."""
    return (folder / "conf" / "protocol.conf").is_file()


def script_environment() -> dict[str, str]:
    """The environment in which the recipe's scripts use this Python."""
    return {**os.environ, "VCD_PYTHON": sys.executable}
