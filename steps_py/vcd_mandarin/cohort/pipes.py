"""Runs the commands in a user's own wav.scp. No name from a sheet or a folder ever comes here."""

import contextlib
import re
import shlex
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from vcd_mandarin.cohort.audio.chunks import chunks
from vcd_mandarin.cohort.audio.decode import is_cut_off
from vcd_mandarin.cohort.folder import is_audio
from vcd_mandarin.cohort.records import BadAudio, Pipe, Reason, Source
from vcd_mandarin.errors import raise_problems

MAX_BYTES = 1 << 31


def source_of(rxfilename: str, folder: Path) -> Source:
    """What a line of wav.scp means when Kaldi is run in `folder`."""
    if rxfilename.endswith("|"):
        return Pipe(rxfilename[:-1].strip(), folder)
    if re.search(r":\d+$", rxfilename):  # an offset into an archive
        return Pipe(f"wav-copy --print-args=false -- {shlex.quote(rxfilename)} -", folder)
    return folder / rxfilename


def refuse_cut_off(data_dir: Path, recordings: Mapping[str, str], segments: Mapping[str, str]) -> None:
    """Check the tables wav.scp and segments (if any) before Kaldi reads them, since it only warns."""
    utterances_of = defaultdict(list)
    for utterance, line in (segments or {key: key for key in recordings}).items():
        utterances_of["".join(line.split()[:1])].append(utterance)
    problems = [
        f"{', '.join(utterances[:3])}: {cut} is truncated; copy or export it again"
        for recording, utterances in utterances_of.items()
        if (cut := _cut_off_file(source_of(recordings.get(recording, ""), Path())))
    ]
    raise_problems(data_dir, problems)


def _cut_off_file(source: Source) -> Path | None:
    """The file, or an audio file that the command names, if it is truncated."""
    if isinstance(source, Path):
        return source if is_cut_off(source) else None
    audio = ((path, offset) for path, offset in _places_named(source) if offset or is_audio(path.name))
    return next((path for path, offset in audio if is_cut_off(path, offset)), None)


@contextlib.contextmanager
def piped_audio(pipe: Pipe, scratch: Path) -> Iterator[Path]:
    """A file in `scratch` that holds the command's output.

    As in Kaldi, the output decides and the exit status does not: the first of a row of commands may be
    stopped by the last. A failure counts unless the output shows itself to be whole.
    """
    if cut := _cut_off_file(pipe):
        raise BadAudio(Reason.TRUNCATED, f"reads {cut}, which is truncated; copy or export it again")
    with tempfile.NamedTemporaryFile(dir=scratch) as audio, tempfile.TemporaryFile(dir=scratch) as log:
        argv = ["bash", "-c", "--", pipe.command]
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
        audio.flush()
        with Path(audio.name).open("rb") as output:
            failed = not audio.tell() or (job.returncode and not _is_whole_wav(output, audio.tell()))
        if failed:
            log.seek(0)
            said = " ".join(log.read().decode(errors="replace").split())[-300:] or "no message"
            raise BadAudio(Reason.UNREADABLE, f"comes from a command that failed in {pipe.folder} ({said})")
        yield Path(audio.name)


def files_named(pipe: Pipe) -> list[Path]:
    """The existing files among the command's words."""
    return sorted({path for path, _ in _places_named(pipe)})


def _places_named(pipe: Pipe) -> list[tuple[Path, int]]:
    """Each existing file with its offset, which is 0 unless the word is `archive:offset`."""
    lexer = shlex.shlex(pipe.command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
        places = [(pipe.folder / word, 0) for word in words]
        for name, _, offset in (word.rpartition(":") for word in words):
            places.append((pipe.folder / name, int(offset) if offset.isdecimal() else 0))
        return [(path, offset) for path, offset in places if path.is_file()]
    except (ValueError, OSError):
        return []


def _is_whole_wav(file: BinaryIO, size: int) -> bool:
    return any(chunk.name == b"data" and chunk.size and not chunk.is_cut(size) for chunk in chunks(file))
