"""Kaldi data directories, read and written."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.cohort.clinic import contents, run_step, table
from tests.helpers import ROOT, sh
from vcd_mandarin.errors import UserError

FILES = {
    "wav.scp": "r1 audio/01.wav\nr2 echo ran >>${unset:-runs}; cat 'audio/02.wav' |\nr3 audio/03.wav\n",
    "segments": "1_2-a r1 0 0.5\n1_2-b r1 0.5 -1\n13_1-a r2 0.1 0.4\n14-a r2 0.5 1.0\n",
    "utt2spk": "1_2-a 1_2\n1_2-b 1_2\n13_1-a 13_1\n14-a 14\n",
    "utt2class": "1_2-a vocal palsy\n1_2-b atrophy\n13_1-a vocal palsy\n14-a atrophy\n",
    "spk2gender": "1_2 m\n13_1 f\n14 f\n",
    "spk2age": "1_2 60\n13_1 41\n",
    "utt2age": "1_2-b 61\n",
    "utt2smoker": "1_2-a yes\n1_2-b yes\n13_1-a no\n14-a no\n",
}


def arguments(clinic, **changes):
    folder = clinic.root / "kaldi"
    folder.mkdir(exist_ok=True)
    for name, text in (FILES | changes).items():
        (folder / name).write_text(text)
    return ["--data-dir", folder, "--from-dir", clinic.root, "--min-class-patients", "1", clinic.out]


def by_utterance(clinic):
    pairs = zip(table(clinic.out / "key.tsv"), table(clinic.out / "cohort.tsv"), strict=True)
    return {key["place"]: row for key, row in pairs}


def samples(clinic, utterance):
    return soundfile.read(clinic.out / "wav" / f"{by_utterance(clinic)[utterance]['utterance']}.wav")[0]


def test_pipes_and_segments_are_resolved_from_the_callers_folder(clinic):
    argv = arguments(clinic)
    before = contents(clinic.root / "kaldi")
    for _ in range(2):
        run_step("prepare-data", *argv, "--covariates", "smoker")
    assert {name: (row["class"], row["sex"], row["age"]) for name, row in by_utterance(clinic).items()} == {
        "1_2-a": ("vocal palsy", "m", "60"),
        "1_2-b": ("atrophy", "m", "61"),
        "13_1-a": ("vocal palsy", "f", "41"),
        "14-a": ("atrophy", "f", ""),
    }
    assert np.array_equal(samples(clinic, "13_1-a"), soundfile.read(clinic.audio / "02.wav")[0][1600:6400])
    assert np.array_equal(samples(clinic, "1_2-b"), soundfile.read(clinic.audio / "01.wav")[0][8000:])
    assert sorted(row["smoker"] for row in table(clinic.out / "sheet.tsv")) == ["no", "no", "yes", "yes"]
    assert clinic.reasons() == {"r3": "not in the sheet"}
    assert (clinic.root / "runs").read_text() == "ran\n"
    assert contents(clinic.root / "kaldi") == before


def test_tasks_and_visits_are_read_from_their_own_tables(clinic):
    tables = {
        "utt2class": FILES["utt2class"].replace("1_2-b atrophy", "1_2-b vocal palsy"),
        "utt2age": "",
        "utt2task": "1_2-a speech\n1_2-b speech\n13_1-a speech\n14-a speech\n",
        "utt2visit": "1_2-a 3\n1_2-b 3\n",
    }
    run_step("prepare-data", *arguments(clinic, **tables))
    assert {row["visit"] for row in by_utterance(clinic).values()} == {"1"}
    tables["utt2task"] = tables["utt2task"].replace("14-a speech", "14-a song")
    with pytest.raises(UserError, match='14-a: task "song"'):
        run_step("prepare-data", *arguments(clinic, **tables))


def test_utterances_that_are_their_own_speakers_need_the_users_word(clinic):
    utterances = FILES["utt2spk"].split()[::2]
    argv = arguments(clinic, utt2spk="".join(f"{name} {name}\n" for name in utterances))
    with pytest.raises(UserError, match="--speaker-column none"):
        run_step("prepare-data", *argv)
    assert run_step("prepare-data", *argv, "--set=speaker_column=none").startswith(
        "4 recordings of 4 patients"
    )


def test_audio_inside_a_kaldi_archive_is_read(clinic):
    sh("wav-copy", "scp:echo r1 audio/01.wav |", "ark,scp:wav.ark,ark.scp", cwd=clinic.root)
    scp = (clinic.root / "ark.scp").read_text() + "r2 audio/02.wav\n"
    run_step("prepare-data", *arguments(clinic, **{"wav.scp": scp}))
    assert np.array_equal(samples(clinic, "1_2-a"), soundfile.read(clinic.audio / "01.wav")[0][:8000])


def test_all_problems_of_a_data_directory_are_listed(clinic):
    changes = {
        "wav.scp": "r1 audio/gone.wav\nr2 cat audio/nowhere.wav |\n",
        "segments": FILES["segments"] + "15-a r9 0 1\n16-a r1 2 1\n17-a r1 0 1\n",
        "utt2spk": FILES["utt2spk"] + "15-a 15\n16-a 16\n14-a 14\n18-a 18\n",
    }
    with pytest.raises(UserError) as caught:
        run_step("prepare-data", *arguments(clinic, **changes), "--covariates", "site")
    for part in (
        'gone.wav" does not exist',
        "nowhere.wav: No such file",
        '15-a: recording "r9" has no audio',
        '16-a: segments has "r1 2 1"',
        "17-a: needs one speaker",
        "18-a: is in utt2spk but not in segments",
        '"14-a" is listed twice',
        "no utt2site",
        "15-a, 16-a: no diagnosis",
    ):
        assert part in str(caught.value)
    assert not clinic.out.exists()


def test_a_users_own_data_directory_is_never_written_over(clinic):
    clinic.out = clinic.root / "kaldi"
    with pytest.raises(UserError, match="choose another --name"):
        run_step("prepare-data", *arguments(clinic))
    assert "did not make" in clinic.refusal()
    assert contents(clinic.out) == {name: text.encode() for name, text in FILES.items()}


def test_kaldi_reads_the_output(clinic):
    clinic.prepare()
    read = sh("wav-to-duration", "scp:wav.scp", "ark,t:-", cwd=clinic.out).stdout.split()
    assert read[::2] == (clinic.out / "utt2spk").read_text().split()[::2] and set(read[1::2]) == {"1"}


@pytest.mark.skipif(
    "KALDI_SCRIPTS" not in os.environ, reason="KALDI_SCRIPTS does not name a Kaldi source tree"
)
def test_the_output_passes_kaldis_validation(clinic):
    run_step("prepare-data", *arguments(clinic))
    (clinic.root / "utils").symlink_to(Path(os.environ["KALDI_SCRIPTS"]).resolve() / "egs/wsj/s5/utils")
    done = sh("utils/validate_data_dir.sh", "--no-text", "--no-feats", "data/study", cwd=clinic.root)
    assert "Successfully validated" in done.stdout


def test_ctrl_c_ends_the_step_and_its_commands(clinic):
    scp = "r1 audio/01.wav\nr2 echo $$ >pid; exec sleep 60 |\n"
    argv = [sys.executable, "-m", "vcd_mandarin", "prepare-data", *arguments(clinic, **{"wav.scp": scp})]
    pid = clinic.root / "pid"
    with subprocess.Popen(
        argv, cwd=ROOT / "steps_py", start_new_session=True, stderr=subprocess.PIPE
    ) as step:
        while step.poll() is None and not (pid.exists() and pid.read_text()):
            time.sleep(0.02)
        os.killpg(step.pid, signal.SIGINT)
        assert b"Traceback" not in step.communicate(timeout=30)[1]
    for _ in range(500):
        if not (
            state := sh("ps", "-o", "stat=", "-p", pid.read_text().strip(), check=False).stdout.strip(
                "Zs+ \n"
            )
        ):
            break
        time.sleep(0.02)
    assert not state and not clinic.out.exists()


@pytest.mark.parametrize(
    "command",
    ["cat audio/02.wav /dev/zero | head -c 32044", "false | cat audio/02.wav", "cat audio/02.wav; false"],
)
def test_a_pipe_whose_output_is_whole_is_read_as_in_kaldi(clinic, command):
    run_step("prepare-data", *arguments(clinic, **{"wav.scp": f"r1 audio/01.wav\nr2 {command} |\n"}))
    assert np.array_equal(samples(clinic, "14-a"), soundfile.read(clinic.audio / "02.wav")[0][8000:])


@pytest.mark.parametrize(
    ("command", "message"),
    [("head -c 30000 audio/02.wav; false", "failed"), ("cat cut.wav | cat", "cut.wav, which is truncated")],
)
def test_a_pipe_hides_neither_a_failure_nor_a_cut_off_file(clinic, command, message):
    (clinic.root / "cut.wav").write_bytes((clinic.audio / "02.wav").read_bytes()[:30000])
    with pytest.raises(UserError, match=message):
        run_step("prepare-data", *arguments(clinic, **{"wav.scp": f"r1 audio/01.wav\nr2 {command} |\n"}))
