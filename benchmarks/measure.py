"""Timing commands, and printing Markdown tables."""

import json
import subprocess
import sys
import time

# A child's peak memory starts at its parent's, so a small process stands between.
_MEASURE = """
import json, resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)]))
"""


def measure(*command):
    """Wall seconds, CPU seconds, and the peak bytes of the command's largest process."""
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE, *map(str, command)], capture_output=True, text=True
    )
    wall = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr)
    return wall, *json.loads(done.stdout)


def print_row(*values):
    print("| " + " | ".join(map(str, values)) + " |", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))
