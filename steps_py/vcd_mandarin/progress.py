"""Progress bars, and the file through which jobs feed them."""

import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any


def progress_bar(label: str, total: int) -> Any:
    """A bar that stays hidden for short work, and writes rarely into a log."""
    if total < 2:  # nothing to show, and tqdm is slow to load
        return nullcontext(SimpleNamespace(update=lambda: None))
    from tqdm import tqdm

    interval = 0.5 if sys.stderr.isatty() else 20
    return tqdm(total=total, desc=label, delay=1, mininterval=interval, maxinterval=interval, smoothing=0.05)


def report_progress(file: Path | None) -> None:
    if file:
        with file.open("a") as lines:
            lines.write("\n")
