"""Finding the files, listing the problems, and counting what is left out."""

import shutil

import numpy as np
import pytest
import soundfile

from tests.cohort.clinic import contents, prepare_files, table, voice
from vcd_mandarin.errors import UserError
from vcd_mandarin.findings.finding import read_findings
from vcd_mandarin.tables import read_tsv


def spoil(clinic):
    clinic.rows += [
        ["0007.wav", "0017", "M", "50", "palsy"],
        ["08.wav", "0018", "F", "50", "palsy"],
        ["09.wav", "0019", "F", "50", ""],
        ["10.wav", "0020", "F", "50", "palsey"],
        ["11.wav", "0021", "F", "50", "palsy"],
    ]
    for seed, name in enumerate(["07.wav", "09.wav", "10.wav"], 7):
        clinic.record(name, voice(seed))
    clinic.record("08.wav", np.zeros(16000))
    clinic.record("11.wav", soundfile.read(clinic.audio / "06.wav", dtype="int16")[0], format="FLAC")


def test_all_problems_are_listed_at_once_and_nothing_changes(clinic):
    clinic.prepare()
    before = contents(clinic.out.parent)
    spoil(clinic)
    clinic.rows[1][3] = "1970-02-01"
    clinic.rows[3][1] = ""
    clinic.rows[4][2] = "F"
    clinic.rows.append(["12.wav", "0022", "F", "50", "polyp", " left"])
    lines = clinic.refusal().splitlines()
    expected = [
        "labels.csv has 10 problems",
        'row 3: age "1970-02-01"',
        "row 5: no patient id",
        'row 6: patient 0011 is "F" here and "M" in row 2',
        'row 7: "06.wav" is the same audio as "11.wav" in row 12',
        f'row 8: "0007.wav" is not in {clinic.audio} (nearest: "07.wav")',
        'row 9: "08.wav" is silent',
        "row 10: no diagnosis",
        'row 12: "11.wav" is the same audio as "06.wav" in row 7',
        "row 13: more cells than the header",
        "--palsy=palsey",
        "--exclude-bad-recordings true",
    ]
    for line, part in zip(lines, expected, strict=True):
        assert part in line
    assert contents(clinic.out.parent) == before


def test_each_exclusion_is_asked_for_and_counted(clinic):
    spoil(clinic)
    options = dict.fromkeys(["exclude_bad_recordings", "exclude_undiagnosed", "exclude_small_classes"], True)
    for name in options:
        assert f"--{name.replace('_', '-')} true" in clinic.refusal(**options | {name: False})
    summary = clinic.prepare(**options)
    assert clinic.reasons() == {
        "07.wav": "not in the sheet",
        "0007.wav": "file missing",
        "08.wav": "silent",
        "09.wav": "no diagnosis",
        "10.wav": "class too small",
        "06.wav": "duplicate",
        "11.wav": "duplicate",
    }
    assert summary.startswith("5 recordings") and "1 silent, 2 duplicate, 1 class too small" in summary
    assert len(list((clinic.out / "wav").iterdir())) == 5


def test_a_row_entered_twice_is_kept_once(clinic):
    clinic.rows.append(clinic.rows[0])
    assert "row 8" in clinic.refusal()
    assert clinic.prepare(exclude_bad_recordings=True).startswith("6 recordings")


def test_a_diagnosis_can_be_left_out_by_name(clinic):
    clinic.rows.append(["gone.wav", "0017", "M", "50", "cancer"])
    assert '(nearest: "cancer")' in clinic.refusal(exclude_diagnoses="canser")
    clinic.prepare(exclude_diagnoses="Cancer")
    assert clinic.reasons() == {"gone.wav": "diagnosis excluded"}


def test_one_class_is_not_a_study(clinic):
    assert 'only the class "palsy"' in clinic.refusal(exclude_diagnoses="atrophy")
    assert "no class" in clinic.refusal("--min-class-patients", 5, exclude_small_classes=True)


def test_a_class_cannot_be_called_what_an_abstention_is(clinic):
    for row in clinic.rows:
        row[4] = row[4].replace("palsy", "Unsure")
    assert "abstention" in clinic.refusal(keep_diagnoses="unsure")


def test_odd_file_names_stay_names(clinic, monkeypatch):
    monkeypatch.chdir(clinic.root)
    names = ["-王 小明.wav", 'it\'s "b".wav', "$(touch made).wav", "touch made |", "a;b,c%d#.WAV", "x:12"]
    for row, name in zip(clinic.rows, names, strict=True):
        (clinic.audio / row[0]).rename(clinic.audio / name)
        row[0] = name
    clinic.prepare()
    assert sorted(row["file"] for row in read_tsv(clinic.out / "key.tsv")) == sorted(names)
    assert not list(clinic.root.rglob("made"))


def test_files_are_found_in_subfolders_however_they_are_written(clinic):
    written = [
        "01",
        "2024\\02.wav",
        "03.WAV",
        "audio/2024/04.wav",
        "D:\\voice\\2024\\05.wav",
        f"{clinic.audio}/2024/06.wav",
    ]
    (clinic.audio / "2024").mkdir()
    for row, name in zip(clinic.rows, written, strict=True):
        (clinic.audio / row[0]).rename(clinic.audio / "2024" / row[0])
        row[0] = name
    for litter in "._01.wav", "01.txt", "Thumbs.db":
        (clinic.audio / litter).write_text("not audio")
    (clinic.audio / "loop").symlink_to(clinic.audio)
    clinic.prepare()
    assert {file: row["place"] for file, row in clinic.cohort().items()} == {
        f"2024/0{number}.wav": f"row {number + 1}" for number in range(1, 7)
    }
    assert not clinic.reasons()


def test_a_name_that_fits_two_files_or_lies_elsewhere_is_refused(clinic):
    clinic.record("old/01.wav", voice(10))
    clinic.record("../02.wav", voice(11))
    clinic.rows[0][0], clinic.rows[1][0] = "01", str(clinic.root / "02.wav")
    refusal = clinic.refusal()
    assert 'row 2: "01" fits "01.wav", "old/01.wav"' in refusal and "is outside" in refusal


def test_the_work_folder_may_lie_in_the_audio_folder(clinic):
    clinic.out = clinic.audio / "data" / "study"
    clinic.prepare()
    clinic.prepare()
    assert not clinic.reasons()


def test_start_and_end_select_exactly_the_passage(clinic):
    whole = np.random.default_rng(0).integers(-9000, 9000, 16000 * 9).astype(np.int16)
    clinic.record("01.wav", whole)
    clinic.add_column("start", ["3.5", "", "", "", "", "0.25"])
    clinic.add_column("end", ["0:08.25", "", "", "", "1.2", ""])
    clinic.prepare(max_seconds=5)
    cohort = clinic.cohort()
    samples, _ = soundfile.read(clinic.out / "wav" / f"{cohort['01.wav']['utterance']}.wav", dtype="int16")
    assert np.array_equal(samples, whole[56000:132000])
    assert (cohort["05.wav"]["duration"], cohort["06.wav"]["duration"]) == ("1.0", "0.75")


def test_impossible_and_shared_passages_are_refused(clinic):
    clinic.rows[5][0] = "04.wav"
    clinic.add_column("start", ["0.5", "4", "", "0", "soon", "0.2"])
    clinic.add_column("end", ["0.2", "", "30", "0.8", "", "1"])
    refusal = clinic.refusal()
    for part in "is not after", "should start at 4 s", "should end at 30 s", "is not a time", "overlaps":
        assert part in refusal


def stored_warnings(clinic):
    return "\n".join(map(str, read_findings(clinic.out / "findings.json")))


def enlarge(clinic, record):
    clinic.rows = [[f"{n}.wav", n, "", "", ["atrophy", "palsy"][n % 2]] for n in range(24)]
    for n in range(24):
        record(f"{n}.wav", n)
    summary = clinic.prepare()
    warnings = stored_warnings(clinic)
    assert all(line in summary for line in warnings.splitlines())
    return warnings


def test_rate_codec_and_level_that_follow_the_diagnosis_are_named(clinic):
    def record(name, n):
        rate, gain, subtype = [(16000, 1, "PCM_16"), (44100, 0.2, "PCM_24")][n % 2]
        clinic.record(name, gain * voice(n, rate), rate, subtype=subtype)

    warnings = enlarge(clinic, record)
    assert "Sample rate differs by class (16000 Hz: atrophy 100%, palsy 0%)" in warnings
    assert "Codec differs" in warnings and "Recording level differs" in warnings


def test_a_mix_of_recorders_in_every_class_is_no_confound(clinic):
    def record(name, n):
        rate, gain = [(16000, 1), (44100, 0.2)][n < 11]
        clinic.record(name, gain * voice(n, rate), rate)

    assert enlarge(clinic, record) == ""


@pytest.mark.parametrize(("sheet", "recordings", "patients"), [("types", 318, 281), ("detect", 943, 872)])
def test_real_patients_sheets_pass_as_they_are(clinic, shared, sheet, recordings, patients):
    clinic.audio = shared / "svd/audio"
    summary = clinic.prepare(sheet=shared / f"svd/{sheet}.csv")
    assert summary.startswith(f"{recordings} recordings of {patients} patients")
    assert len(clinic.reasons()) == 943 - recordings


def test_prediction_decodes_as_the_study_did_and_keeps_the_order_given(clinic, monkeypatch):
    clinic.record("03.wav", np.outer(voice(2, 44100), [0, 1]), 44100)
    clinic.prepare()
    monkeypatch.chdir(clinic.root)
    shutil.copy("audio/03.wav", "copy.wav")
    out = clinic.root / "new"
    found = prepare_files(out, "copy.wav", "gone.wav", "audio/")
    order = ["copy.wav", "gone.wav", *(f"audio/0{number}.wav" for number in range(1, 7))]
    assert (out / "order.txt").read_text().splitlines() == order
    studied, _ = soundfile.read(clinic.out / "wav" / f"{clinic.cohort()['03.wav']['utterance']}.wav")
    assert np.array_equal(found["copy.wav"], studied) and np.array_equal(found["audio/03.wav"], studied)


def test_prediction_takes_what_a_sheet_knows(clinic, capsys):
    clinic.rows[1][4] = ""
    del clinic.rows[2]
    clinic.out, sheet = clinic.root / "new", clinic.write_sheet()
    prepare_files(
        clinic.out, *(clinic.audio / f"0{number}.wav" for number in (1, 2, 3, 5)), "--labels", sheet
    )
    rows = {file[-6:-4]: row for file, row in clinic.cohort().items()}
    assert {name: (row["sex"], row["age"], row["class"]) for name, row in rows.items()} == {
        "01": ("m", "61", "atrophy"),
        "02": ("f", "45", ""),
        "03": ("", "", ""),
        "05": ("m", "62", "palsy"),
    }
    assert rows["01"]["speaker"] == rows["05"]["speaker"]
    notes = capsys.readouterr().err
    assert "2 rows for other recordings" in notes and "no row for 1 recording" in notes
    with pytest.raises(UserError, match="lists none"):
        prepare_files(clinic.out, clinic.audio / "03.wav", "--labels", sheet)
    assert len(table(clinic.out / "key.tsv")) == 4


def test_a_recorder_that_changed_between_before_and_after_is_a_confound(clinic):
    clinic.rows = [[f"{n}.wav", f"P{n // 2}", "M", "50", ["before", "after"][n % 2]] for n in range(24)]
    for n in range(24):
        clinic.record(f"{n}.wav", voice(100 + n), rate=[44100, 16000][n % 2])
    clinic.prepare()
    assert "Sample rate differs by class" in stored_warnings(clinic)


def test_an_unknown_column_beside_start_must_be_explained(clinic):
    clinic.add_column("start", ["0"] * 6)
    clinic.add_column("until", ["0.3"] * 6)
    assert "--end-column" in clinic.refusal()
    assert clinic.prepare(end_column="none").startswith("6 recordings")


def test_a_row_whose_words_look_like_headers_is_kept(clinic):
    clinic.record("Recording (2).wav", voice(50))
    clinic.record("Recording (3).wav", voice(51))
    clinic.rows[:0] = [[f"Recording ({n})", f"X{n}", "", "", "pathology"] for n in (2, 3)]
    assert clinic.prepare().startswith("8 recordings")
