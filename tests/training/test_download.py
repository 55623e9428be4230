import io
import tarfile
from itertools import groupby

import numpy as np
import pytest

from vcd_mandarin.errors import UserError
from vcd_mandarin.training import download
from vcd_mandarin.training.corpus import AISHELL_TRANSCRIPT

RECORDINGS = {
    name: np.random.default_rng(number).bytes(20000)
    for number, name in enumerate(["train/S1/a.wav", "train/S1/b.wav", "dev/S2/c.wav", "test/S3/d.wav"])
}
WANTED = {AISHELL_TRANSCRIPT: b"text"} | {
    f"wav/{name}": contents for name, contents in RECORDINGS.items() if not name.startswith("dev")
}


def packed(files):
    """A .tar.gz; a file whose contents are a str is a symbolic link."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz", compresslevel=1) as archive:
        for name, contents in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(contents, str):
                member.type, member.linkname, contents = tarfile.SYMTYPE, contents, b""
            member.size = len(contents)
            archive.addfile(member, io.BytesIO(contents))
    return stream.getvalue()


def aishell_download(transcript, recordings):
    speakers = groupby(recordings.items(), key=lambda item: item[0].split("/")[1])
    files = {f"data_aishell/wav/{speaker}.tar.gz": packed(dict(own)) for speaker, own in speakers}
    return packed({**files, f"data_aishell/{AISHELL_TRANSCRIPT}": transcript})


def files_in(folder):
    paths = (path for path in folder.glob("*/**/*") if not path.is_dir())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def extract(archive, folder):
    with tarfile.open(archive) as file:
        file.extractall(folder, filter="data")


@pytest.fixture
def archive(tmp_path):
    path = tmp_path / "data_aishell.tgz"
    path.write_bytes(aishell_download(b"text", RECORDINGS))
    return path


def test_the_download_gives_its_transcript_and_its_train_and_test_parts(archive, tmp_path):
    assert files_in(download.unpacked(archive, tmp_path / "out")) == WANTED


def test_a_folder_gives_every_speaker_however_many_were_unpacked_by_hand(archive, tmp_path):
    extract(archive, tmp_path)
    corpus = tmp_path / "data_aishell"
    assert files_in(download.unpacked(corpus, tmp_path / "out")) == WANTED
    first, *others = sorted(corpus.glob("wav/*.tar.gz"))
    extract(first, corpus / "wav")
    first.unlink()
    assert files_in(download.unpacked(corpus, tmp_path / "out")) == WANTED
    for other in others:
        extract(other, corpus / "wav")
    assert download.unpacked(corpus, tmp_path / "out") == corpus


def test_an_archive_is_unpacked_again_only_when_it_has_changed(archive, tmp_path):
    folder = download.unpacked(archive, tmp_path / "out")
    (folder / "wav/train/S1/a.wav").unlink()  # as the message about a damaged recording asks
    assert "wav/train/S1/a.wav" not in files_in(download.unpacked(archive, folder))
    archive.write_bytes(aishell_download(b"new", {"train/S4/e.wav": b"e"}))
    assert files_in(download.unpacked(archive, folder)) == {
        AISHELL_TRANSCRIPT: b"new",
        "wav/train/S4/e.wav": b"e",
    }


def test_names_and_links_reach_nothing_outside_the_folder(archive, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    files = {
        "train/S1": str(outside),
        "train/S1/a.wav": b"a",
        "train/S1/link.wav": str(archive),
        "../../outside/b.wav": b"b",
        "train/../c.wav": b"c",
        f"{outside}/d.wav": b"d",
    }
    archive.write_bytes(
        packed({"wav/S1.tar.gz": packed(files), f"../{AISHELL_TRANSCRIPT}": b"text", **files})
    )
    download.unpacked(archive, tmp_path / "out")
    assert files_in(tmp_path) == {
        f"out/{AISHELL_TRANSCRIPT}": b"text",
        "out/wav/train/S1/a.wav": b"a",
        "out/unpacked_from.txt": (tmp_path / "out/unpacked_from.txt").read_bytes(),
    }


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:-4],
        lambda whole: whole[:30000] + bytes(8) + whole[30008:],
        lambda whole: b"<html>Not found</html>",
        lambda whole: b"",
    ],
)
def test_a_damaged_download_is_refused_every_time(archive, tmp_path, damage):
    archive.write_bytes(damage(archive.read_bytes()))
    for _ in range(2):
        with pytest.raises(UserError, match="not a whole tar archive; download"):
            download.unpacked(archive, tmp_path / "out")


def test_another_archive_is_refused(archive, tmp_path):
    archive.write_bytes(packed({"resource_aishell/lexicon.txt": b""}))
    with pytest.raises(UserError, match=r"name AISHELL-1's data_aishell\.tgz"):
        download.unpacked(archive, tmp_path / "out")


def test_a_file_too_large_for_the_corpus_is_not_read(archive, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "MAX_FILE_MB", 1)
    archive.write_bytes(aishell_download(b"text", {"train/S1/a.wav": bytes(2 * 10**6)}))
    with pytest.raises(UserError, match="over 1 MB"):
        download.unpacked(archive, tmp_path / "out")
