"""Ids, reruns and faults."""

import errno
import hashlib
import itertools
import os
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cohort.clinic import contents, voice
from vcd_mandarin.cohort import convert
from vcd_mandarin.cohort.pseudonyms import Recorded, make_ids

pytestmark = pytest.mark.slow

PATIENTS = st.sampled_from(["1", "1_2", "13_1", "1-2", "01", "a b", "王", "p"])
DIGESTS = st.integers(0, 30).map(lambda number: hashlib.sha256(bytes([number])).hexdigest())
RECORDING = st.builds(Recorded, PATIENTS, DIGESTS, st.sampled_from(["a", "b"]))
RECORDINGS = st.lists(RECORDING, max_size=12)
DISTINCT = st.lists(RECORDING, max_size=12, unique_by=lambda recording: recording.digest)
seeded = settings(max_examples=100, derandomize=True, deadline=None, database=None)


def key_of(recordings):
    return dict(zip(make_ids(recordings, {}), recordings, strict=True))


@seeded
@given(RECORDINGS, RECORDINGS)
def test_ids_are_unique_group_by_patient_and_sort_as_kaldi_needs(recordings, earlier):
    ids = make_ids(recordings, key_of(earlier))
    speakers = [utterance.split("-")[0] for utterance in ids]
    patients = [recording.patient for recording in recordings]
    assert len(set(ids)) == len(recordings)
    assert len(set(speakers)) == len(set(patients)) == len(set(zip(speakers, patients, strict=True)))
    assert sorted(ids) == [utterance for _, utterance in sorted(zip(speakers, ids, strict=True))]


@seeded
@given(DISTINCT)
def test_ids_depend_on_neither_names_nor_row_order(recordings):
    renamed = [
        Recorded(f"chart {who[::-1]}", digest, label.upper()) for who, digest, label in recordings[::-1]
    ]
    assert make_ids(renamed, {})[::-1] == make_ids(recordings, {})


@seeded
@given(DISTINCT, st.integers(0, 12), st.booleans())
def test_ids_survive_added_and_removed_rows_and_corrected_patient_ids(recordings, cut, rename):
    edited = [Recorded(patient + "x" * rename, digest, "c") for patient, digest, _ in recordings]
    assert make_ids(edited, key_of(recordings[:cut]))[:cut] == make_ids(recordings[:cut], {})
    assert make_ids(edited[cut:], key_of(recordings)) == make_ids(recordings, {})[cut:]


def test_no_part_of_an_id_can_be_worked_out_without_every_recording_and_class():
    cohort = [Recorded(str(n), hashlib.sha256(bytes([n])).hexdigest(), "ab"[n % 2]) for n in range(12)]

    def parts(recordings):
        return {part for utterance in make_ids(recordings, {}) for part in utterance.split("-")}

    all_audio = [recording._replace(label="") for recording in cohort]
    one_class_wrong = [cohort[0]._replace(label="b"), *cohort[1:]]
    for known in cohort[:1], cohort[:-1], all_audio, one_class_wrong:
        assert not parts(known) & parts(cohort)
    assert not any(part[-10:] in recording.digest for part in parts(cohort) for recording in cohort)


def test_a_run_of_the_first_release_keeps_its_ids(clinic):
    clinic.prepare()
    expected = {}
    for line in (clinic.out / "utt2hash").read_text().splitlines():
        utterance, digest = line.split()
        speaker = utterance.split("-")[0]
        expected[utterance] = f"p{speaker[:0:-1]}-{digest[:10]}"
    for name in "key.tsv", "utt2hash":
        text = (clinic.out / name).read_text()
        (clinic.out / name).write_text(re.sub(r"p\w{10}-\w{10}", lambda match: expected[match[0]], text))
    clinic.prepare()
    assert {row["utterance"] for row in clinic.cohort().values()} == set(expected.values())


def test_a_patient_keeps_the_pseudonym_when_the_recording_is_replaced(clinic):
    clinic.prepare()
    before = clinic.cohort()["02.wav"]
    clinic.record("02.wav", voice(20))
    clinic.prepare()
    after = clinic.cohort()["02.wav"]
    assert after["speaker"] == before["speaker"] and after["utterance"] != before["utterance"]
    assert len(list((clinic.out / "wav").iterdir())) == 6


def test_shareable_tables_are_the_same_under_other_names_and_jobs(clinic):
    clinic.prepare("--nj", 1)
    private = ("key.tsv", "sheet.tsv", "wav.scp", "decoded.json")
    expected = contents(clinic.out, private)
    assert not any(
        b"01.wav" in data or b"\t0011" in data for name, data in expected.items() if "/" not in name
    )
    clinic.rows.append(clinic.rows.pop(1))
    for row in clinic.rows:
        (clinic.audio / row[0]).rename(clinic.audio / f"new {row[0]}")
        row[:2] = f"new {row[0]}", row[1][::-1]
    clinic.out = clinic.root / "elsewhere" / "other"
    clinic.prepare("--nj", 20)
    assert contents(clinic.out, private) == expected


@pytest.fixture
def decoded(monkeypatch):
    """The names of the files that get decoded."""
    names, decode = [], convert.decode
    monkeypatch.setattr(
        convert,
        "decode",
        lambda path, *rest, **options: names.append(path.name) or decode(path, *rest, **options),
    )
    return names


def test_a_corrected_diagnosis_decodes_nothing_and_changes_only_labels(clinic, decoded):
    clinic.prepare()
    (clinic.out / "feats.scp").write_text("another stage's")
    before = contents(clinic.out)
    decoded.clear()
    clinic.rows[5][4] = "palsy"
    clinic.prepare()
    after = contents(clinic.out)
    assert not decoded and after.keys() == before.keys()
    assert {name for name in after if after[name] != before[name]} == {
        "utt2class",
        "cohort.tsv",
        "key.tsv",
        "sheet.tsv",
    }


def test_only_changed_or_lost_audio_is_decoded_again(clinic, decoded):
    clinic.prepare()
    cohort = clinic.cohort()
    stat = (clinic.audio / "02.wav").stat()
    clinic.record("02.wav", voice(20))
    os.utime(clinic.audio / "02.wav", ns=(stat.st_atime_ns, stat.st_mtime_ns))
    (clinic.out / "wav" / f"{cohort['03.wav']['utterance']}.wav").write_bytes(b"RIFF")
    clinic.rows[4][1] = "0015"  # a new patient, so its WAV file needs a new name
    decoded.clear()
    clinic.prepare()
    assert sorted(decoded) == ["02.wav", "03.wav"]
    assert [wav.stat().st_size for wav in (clinic.out / "wav").iterdir()] == [44 + 32000] * 6


@pytest.mark.parametrize("is_rerun", [False, True])
def test_the_same_command_heals_a_stop_at_any_write(clinic, monkeypatch, is_rerun):
    start = clinic.root / "start"
    clinic.out.parent.mkdir()
    if is_rerun:
        clinic.prepare()
    shutil.copytree(clinic.out.parent, start)
    clinic.record("02.wav", voice(20))
    clinic.rows[4][1:3] = "0015", ""
    clinic.prepare()
    expected = contents(clinic.out.parent)

    def failing(method, countdown):
        def call(*arguments, **options):
            if next(countdown) <= 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            return method(*arguments, **options)

        return call

    for writes in itertools.count():
        shutil.rmtree(clinic.out.parent)
        shutil.copytree(start, clinic.out.parent)
        with monkeypatch.context() as patch:
            countdown = itertools.count(writes, -1)
            for name in "replace", "unlink":
                patch.setattr(Path, name, failing(getattr(Path, name), countdown))
            # As after kill -9, nothing is cleaned up.
            patch.setattr(shutil, "rmtree", lambda *_, **__: None)
            try:
                clinic.prepare()
                break
            except OSError:
                pass
        clinic.prepare()
        assert contents(clinic.out.parent) == expected
    assert writes > 20


def test_inputs_are_listed_and_never_changed(clinic):
    sheet = clinic.write_sheet()
    before = contents(clinic.audio)
    clinic.prepare("--sources", clinic.root / "sources")
    listed = (clinic.root / "sources").read_text().splitlines()
    assert sorted(map(Path, listed)) == sorted([sheet, *clinic.audio.iterdir()])
    assert contents(clinic.audio) == before


def test_the_runs_own_wav_folder_is_refused_as_input(clinic):
    clinic.out.mkdir(parents=True)
    clinic.audio = clinic.audio.rename(clinic.out / "wav")
    assert "choose another --name" in clinic.refusal()
