"""Progress bars, and the file through which jobs feed them."""

import sys
from pathlib import Path
from typing import Any


def progress_bar(label: str, total: int) -> Any:
    """A bar that stays hidden for short work, and writes rarely into a log."""
    from tqdm import tqdm

    interval = 0.5 if sys.stderr.isatty() else 20
    return tqdm(total=total, desc=label, delay=1, mininterval=interval, maxinterval=interval, smoothing=0.05)


def report_progress(file: Path | None) -> None:
    if file:
        with file.open("a") as lines:
            lines.write("\n")
