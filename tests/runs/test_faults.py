"""Bad commands, failed jobs and interruptions."""

import os
import resource
import shutil
import signal
import subprocess
import time

import pytest

from tests.helpers import ROOT, sh
from tests.runs.clinic_run import TinyStudy, processes_in


def refusal(tiny, *options, status=1, **how):
    done = tiny.run(*tiny.inputs, *options, check=False, **how)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr


def fake_binary(tmp_path, name, body):
    """An environment in which a Kaldi binary is replaced by a script."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / name).write_text(f"#!/bin/bash\nreal='{shutil.which(name)}'\n{body}\n")
    (tmp_path / "bin" / name).chmod(0o755)
    return {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--stge", "3"], 2, "unknown option --stge"),
        (["--nj", "0"], 2, "--nj must be a whole number"),
        (["--stage", "9"], 2, "--stage must be"),
        (["--labels"], 2, "--labels needs a value"),
        (["--name", "../outside"], 2, "--name takes letters"),
        (["--work-dir", "a|b"], 1, "Kaldi cannot read files under"),
        (["--data-dir", "."], 2, "either --audio-dir"),
        (["--labels", "missing.csv"], 1, "there is no file"),
        (["--cmd", "missing.pl"], 1, "missing.pl"),
        (["--stage", "2"], 1, "Use --stage 0"),
    ],
)
def test_a_wrong_command_names_its_cause(tiny, options, status, message):
    assert message in refusal(tiny, *options, status=status, cwd=tiny.work)
    assert not tiny.data.exists()


@pytest.mark.parametrize(
    ("file", "line", "message"),
    [
        ("protocol.conf", "--num-sedes=3", "nearest: --num-seeds"),
        ("validate.conf", "--num-permutations=19", "from 199"),
        ("validate.conf", "--primary-group=male", "no patient is known to be of this sex"),
        ("validate.conf", "--primary-method=recommended_with_demographics", "needs sex or age"),
        ("pool.conf", "pooling = mean", "expected --name=value"),
        ("pool.conf", "--frame-labels=script", "needs a --script"),
        ("mfcc.conf", "--num-cepz=13", "num-cepz"),
        ("mfcc.conf", "", "has no settings"),
        ("mfcc.conf.txt", "--num-ceps=13", "rename it to mfcc.conf"),
    ],
)
def test_a_mistyped_or_impossible_setting_is_refused_early(tiny, file, line, message):
    (tiny.conf / file).write_text(line + "\n")
    assert message in refusal(tiny)
    assert not (tiny.exp / "ppg").exists()


def test_a_folder_that_no_run_made_is_left_alone(tiny):
    tiny.exp.mkdir(parents=True)
    (tiny.exp / "final.mdl").write_text("precious")
    assert "holds files that no run made" in refusal(tiny)
    assert [path.name for path in tiny.exp.iterdir()] == ["final.mdl"]


def test_a_failed_kaldi_job_gives_its_cause_and_log(tiny, tmp_path):
    env = fake_binary(
        tmp_path, "compute-mfcc-feats", "echo 'ERROR (compute-mfcc-feats) out of luck' >&2; exit 1"
    )
    message = refusal(tiny, env=env)
    assert "out of luck" in message
    assert f"{tiny.exp}/mfcc/log/mfcc.1.log" in message


def test_a_recording_that_kaldi_skips_stops_the_run(tiny, tmp_path):
    env = fake_binary(tmp_path, "compute-mfcc-feats", '"$real" "$1" "scp:tail -n +2 ${2#scp:} |" "$3"')
    assert "would lack 1 of 12 recordings" in refusal(tiny, "--nj", 1, env=env)
    assert not (tiny.data / "feats.scp").exists()


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def start(tiny, until):
    process = subprocess.Popen(
        tiny.command(*tiny.inputs, "--stop-stage", 5),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=heed_ctrl_c,
    )
    while not (tiny.exp / until).exists():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)
    return process


def test_the_same_command_finishes_after_any_interruption(tiny, clean_tables):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    full = subprocess.run(tiny.command(*tiny.inputs), capture_output=True, text=True, preexec_fn=fill_disk)
    assert full.returncode == 1
    assert "Traceback" not in full.stderr

    for until, stop in [
        ("aligned/log/pool.1.log", signal.SIGKILL),
        ("sweep/log/sweep.1.log", signal.SIGINT),
        ("validate/log/validate.1.log", signal.SIGKILL),
    ]:
        process = start(tiny, until)
        os.killpg(process.pid, stop)
        process.communicate()
        assert process.returncode != 0
        for _ in range(100):
            time.sleep(0.02 * len(processes_in(tiny.work)))
        assert processes_in(tiny.work) == []
    tiny.run(*tiny.inputs, "--stop-stage", 5)
    assert tiny.tables() == clean_tables


def test_ctrl_c_stops_the_run_even_if_the_command_of_the_moment_ends_well(tmp_path):
    script = tmp_path / "script.sh"
    script.write_text(f". '{ROOT}/local/common.sh'\nbash -c 'trap \"\" INT; kill -INT 0'\necho carried on\n")
    done = subprocess.run(
        ["bash", script], capture_output=True, start_new_session=True, preexec_fn=heed_ctrl_c
    )
    assert (done.returncode, done.stdout) == (-signal.SIGINT, b"")


def test_a_second_run_on_the_same_name_is_refused(tiny):
    process = start(tiny, "mfcc")
    os.killpg(process.pid, signal.SIGSTOP)
    try:
        assert "is still going" in refusal(tiny)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def test_odd_folders_and_file_names_change_nothing_and_run_nothing(small_run, tmp_path, clean_tables):
    folder = tmp_path / "聲音 study, 'JOB' $(touch hacked); a"
    recipe = folder / "我的 recipe"
    recipe.mkdir(parents=True)
    for part in ("local", "conf", "steps_py"):
        shutil.copytree(ROOT / part, recipe / part)
    for part in ("run.sh", "path.sh", "cmd.sh"):
        shutil.copy(ROOT / part, recipe)
    (recipe / "resources").symlink_to(ROOT / "resources")
    tiny = TinyStudy(folder, small_run.cohort)
    for number, name in enumerate(
        ["-rf 王小明.wav", "$(touch hacked).wav", "a;touch hacked|.WAV", "it's.wav"]
    ):
        (tiny.audio / f"chart{number}.wav").rename(tiny.audio / name)
        tiny.sheet.write_text(tiny.sheet.read_text().replace(f"chart{number}.wav", name))
    inputs = {path: path.read_bytes() for path in [tiny.sheet, *tiny.audio.iterdir()]}

    sh(*tiny.command(*tiny.inputs, "--nj", 3, recipe=recipe), cwd=folder)
    assert tiny.tables() == clean_tables
    assert not list(tmp_path.rglob("hacked"))
    assert {path: path.read_bytes() for path in inputs} == inputs
    shareable = [
        tiny.exp / "report.html",
        *(tiny.exp / "results").iterdir(),
        *(tiny.exp / "model").rglob("*.*"),
    ]
    for path in shareable:
        for private in ("chart1", "Name1", "王小明", str(tmp_path), "我的"):
            assert private.encode() not in path.read_bytes(), path
