"""Unpacking AISHELL-1 as it is downloaded: one archive that holds an archive for each speaker.

Only plain files whose names have the corpus's form are copied out, so no name or link in an archive can
reach outside the output folder.
"""

import gzip
import io
import re
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from vcd_mandarin.errors import UserError
from vcd_mandarin.tables import write_text
from vcd_mandarin.training.corpus import AISHELL_TRANSCRIPT

MAX_FILE_MB = 500  # a speaker's half hour is about 60 MB

_SPEAKER_ARCHIVE = re.compile(r"(?:^|/)wav/\w+\.tar\.gz$")
_RECORDING = re.compile(r"(?:^|/)((?:train|test)/\w+/\w+\.wav)$")

File = tuple[str, bytes]  # a name and the contents


def unpacked(corpus: Path, folder: Path) -> Path:
    """`corpus` if it needs no unpacking, or else `folder` with its transcript and its train and test parts.

    `corpus` may be the download, or a folder in which only the outer archive was unpacked. A finished
    `folder` is kept for as long as the archives stay the same.
    """
    archives = [corpus] if corpus.is_file() else sorted(corpus.glob("wav/*.tar.gz"))
    if not archives or _speakers_are_unpacked(corpus, archives):
        return corpus
    sources = "".join(f"{p.resolve()} {p.stat().st_size} {p.stat().st_mtime_ns}\n" for p in archives)
    record = folder / "unpacked_from.txt"
    if record.is_file() and record.read_text(encoding="utf-8") == sources:
        return folder
    shutil.rmtree(folder, ignore_errors=True)
    files = _files_in_archive(corpus, str(corpus)) if corpus.is_file() else _files_in_folder(corpus)
    for name, contents in tqdm(_corpus_files(files), "unpacking", unit=" files", disable=None):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    if not (folder / AISHELL_TRANSCRIPT).is_file():
        raise UserError(f"{corpus} holds no {AISHELL_TRANSCRIPT}; name AISHELL-1's data_aishell.tgz")
    write_text(record, sources)
    return folder


def _speakers_are_unpacked(corpus: Path, archives: list[Path]) -> bool:
    speakers = {path.name for path in corpus.glob("wav/*/*")}
    return all(archive.name.removesuffix(".tar.gz") in speakers for archive in archives)


def _corpus_files(files: Iterator[File]) -> Iterator[File]:
    """The wanted ones of `files` and of the speakers' archives among them, by their names in the corpus."""
    for name, contents in files:
        inner = _files_in_archive(contents, name) if _SPEAKER_ARCHIVE.search(name) else [(name, contents)]
        for inner_name, inner_contents in inner:
            if recording := _RECORDING.search(inner_name):
                yield f"wav/{recording[1]}", inner_contents
            elif inner_name.endswith(AISHELL_TRANSCRIPT):
                yield AISHELL_TRANSCRIPT, inner_contents


def _files_in_folder(folder: Path) -> Iterator[File]:
    for pattern in (AISHELL_TRANSCRIPT, "wav/*.tar.gz", "wav/*/*/*.wav"):
        for path in sorted(folder.glob(pattern)):
            yield path.relative_to(folder).as_posix(), path.read_bytes()


def _files_in_archive(source: Path | bytes, name: str) -> Iterator[File]:
    stream = source.open("rb") if isinstance(source, Path) else io.BytesIO(source)
    try:
        with stream, tarfile.open(fileobj=stream) as archive:
            for member in archive:
                if member.size > MAX_FILE_MB * 10**6:
                    raise UserError(
                        f"{member.name!r} in {name} is over {MAX_FILE_MB} MB: it is not AISHELL-1's"
                    )
                if member.isfile() and (file := archive.extractfile(member)):
                    yield member.name, file.read()
            while archive.fileobj and archive.fileobj.read(2**20):  # gzip checks its sum at the very end
                pass
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise UserError(f"{name} is not a whole tar archive; download the corpus again") from error
