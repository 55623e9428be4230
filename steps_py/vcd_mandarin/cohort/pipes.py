"""Runs the commands in a user's own wav.scp. No name from a sheet or a folder ever comes here."""

import contextlib
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from vcd_mandarin.cohort.records import BadAudio, Pipe, Reason
from vcd_mandarin.cohort.words import tidy

MAX_BYTES = 1 << 31


@contextlib.contextmanager
def piped_audio(pipe: Pipe, scratch: Path) -> Iterator[Path]:
    """A file in `scratch` that holds the command's output."""
    with tempfile.NamedTemporaryFile(dir=scratch) as audio, tempfile.TemporaryFile(dir=scratch) as log:
        argv = ["bash", "-o", "pipefail", "-c", "--", pipe.command]
        # Reading through a pipe ends the command as soon as this process ends.
        with subprocess.Popen(
            argv, cwd=pipe.folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log
        ) as job:
            assert job.stdout is not None
            while block := job.stdout.read(1 << 20):
                audio.write(block)
                if audio.tell() > MAX_BYTES:
                    raise BadAudio(
                        Reason.TOO_LONG, "comes from a command that prints over 2 GB; check wav.scp"
                    )
        if job.returncode:
            log.seek(0)
            said = tidy(log.read().decode(errors="replace"))[-300:] or "no message"
            raise BadAudio(Reason.UNREADABLE, f"comes from a command that failed in {pipe.folder} ({said})")
        audio.flush()
        yield Path(audio.name)


def files_named(pipe: Pipe) -> list[Path]:
    """The existing files among the command's words."""
    lexer = shlex.shlex(pipe.command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        paths = [pipe.folder / part for word in lexer for part in {word, word.rpartition(":")[0]} if part]
        return sorted({path for path in paths if path.is_file()})
    except (ValueError, OSError):
        return []
