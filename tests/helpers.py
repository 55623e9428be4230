"""What the tests of several stages share."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"


def sh(*argv, cwd=None, env=None, check=True):
    """Run a command and capture its output; `env` adds to the environment."""
    done = subprocess.run(
        [str(argument) for argument in argv],
        cwd=cwd or ROOT,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if check:
        assert done.returncode == 0, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done
