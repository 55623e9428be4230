"""Does the steps of one run or prediction in one process, for local/worker.sh.

Each field ends with a NUL. A request, on descriptor 6, is the number of fields to come, the working
folder, whether the caller writes to a terminal, a job's log if it has one, and the command line. The answer,
on descriptor 7, is the exit status and the step's standard output.
"""

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from vcd_mandarin.__main__ import main
from vcd_mandarin.bytecode import cache_bytecode

REQUESTS, ANSWERS = 6, 7


def _fields() -> Iterator[str]:
    rest = b""
    while received := os.read(REQUESTS, 1 << 16):
        *whole, rest = (rest + received).split(b"\0")
        yield from map(os.fsdecode, whole)


@contextlib.contextmanager
def _messages_to(log: str) -> Iterator[None]:
    """Also those of the programs that a step starts."""
    usual = os.dup(2)
    if log:
        with Path(log).open("ab") as file:
            os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        sys.stderr.flush()
        os.dup2(usual, 2)
        os.close(usual)


def serve() -> None:
    fields = _fields()
    with os.fdopen(ANSWERS, "wb") as answers:
        for count in fields:
            folder, on_terminal, log, *words = islice(fields, int(count))
            os.chdir(folder)
            output = io.StringIO()
            # On a terminal, output and messages stay in the order in which they were written.
            with contextlib.redirect_stdout(sys.stderr if on_terminal else output), _messages_to(log):
                status = main(words)
            answers.write(os.fsencode(f"{status}\0{output.getvalue().replace(chr(0), '')}\0"))
            answers.flush()


if __name__ == "__main__":
    cache_bytecode()
    serve()
