"""A rerun redoes what changed, and never mixes results."""

import shutil

import soundfile

from tests.helpers import FEW_COPIES, ROOT, sh, tsv
from tests.runs.clinic_run import stages_done


def test_stage_3_redoes_the_rest_and_runs_no_feature_job(tiny, clean_tables):
    assert stages_done(tiny.run(*tiny.inputs, "--nj", 2)) == list(range(8))
    assert tiny.tables() == clean_tables  # two jobs here, and one there
    assert stages_done(tiny.run()) == []

    features = {
        path: path.stat().st_mtime_ns for stage in ("mfcc", "ppg") for path in (tiny.exp / stage).rglob("*")
    }
    (tiny.data / "review.xlsx").write_text("checked against the charts")
    (tiny.exp / "figures" / "mine.txt").write_text("my own")
    assert stages_done(sh(ROOT / "run.sh", "--stage", 3, cwd=tiny.work)) == [3, 4, 5, 6, 7]
    assert [path.read_text() for path in tiny.data.glob("kept/**/*.*")] == ["checked against the charts"]
    assert (tiny.exp / "figures" / "mine.txt").read_text() == "my own"
    assert {path: path.stat().st_mtime_ns for path in features} == features
    assert tiny.tables() == clean_tables

    (tiny.conf / "classes.conf").write_text("--palsy=paralysis\n")
    assert stages_done(tiny.run("--stop-stage", 6)) == [0, 6]
    assert "paralysis" in (tiny.exp / "model" / "conf" / "classes.conf").read_text()

    tiny.sheet.write_text(tiny.sheet.read_text().replace("Name0,palsy", "Name0,polyp"))
    assert stages_done(tiny.run("--stop-stage", 4)) == [0, 4]
    assert tsv(tiny.exp / "results" / "phoneme_accuracy.tsv")[0]["patients_polyp"] == "7"
    outdated = (tiny.exp / "OUTDATED.txt").read_text().split()
    assert "exp/results/validated.tsv" in outdated and "exp/results/phoneme_accuracy.tsv" not in outdated


def test_only_what_depends_on_a_change_is_redone(tiny):
    def redone():
        return stages_done(tiny.run("--stop-stage", 3))

    tiny.run(*tiny.inputs, "--stop-stage", 3)
    mfcc_conf = (ROOT / "conf" / "mfcc.conf").read_text()
    (tiny.conf / "mfcc.conf").write_text("\ufeff# a comment\r\n" + mfcc_conf.replace("\n", "\r\n"))
    tiny.sheet.touch()
    assert redone() == []

    (tiny.conf / "mfcc.conf").write_text(mfcc_conf.replace("--num-ceps=40", "--num-ceps=13"))
    refused = tiny.run("--stage", 3, check=False)
    assert refused.returncode == 1
    assert "mfcc.conf has changed" in refused.stderr
    assert "Use --stage 1" in refused.stderr
    assert redone() == [1, 3]

    (tiny.conf / "pool.conf").write_text(FEW_COPIES + "--pooling=posterior\n")
    assert redone() == [3]
    with (tiny.exp / "ppg" / "ppg.1.ark").open("r+b") as ark:
        ark.seek(100)
        ark.write(b"damage")
    assert redone() == [2]
    samples = soundfile.read(tiny.audio / "chart3.wav")[0]
    soundfile.write(tiny.audio / "chart3.wav", samples[::-1], 16000)
    assert redone() == [0, 1, 2, 3]


def test_a_copied_work_folder_is_not_taken_for_the_original(tiny, tmp_path):
    tiny.run(*tiny.inputs, "--stop-stage", 1)
    shutil.copytree(tiny.work, tmp_path / "copy", symlinks=True)
    done = sh(ROOT / "run.sh", "--work-dir", tmp_path / "copy", "--name", "tiny", "--stop-stage", 1)
    assert stages_done(done) == [0, 1]
    assert str(tiny.work) not in (tmp_path / "copy" / "data" / "tiny" / "feats.scp").read_text()


def test_a_bad_command_loses_no_result_and_is_not_remembered(tiny, tmp_path):
    tiny.run(*tiny.inputs, "--stop-stage", 3)
    (tmp_path / "bad.csv").write_text("file,diagnosis\nnowhere.wav,palsy\n")
    for options in (
        ["--labels", tmp_path / "bad.csv"],
        ["--model-dir", tiny.audio],
        ["--script", tiny.sheet],
    ):
        assert tiny.run(*options, check=False).returncode == 1
        assert (tiny.exp / "aligned" / "pooled.scp").exists()
        assert not {1, 2, 3} & set(stages_done(tiny.run("--stop-stage", 3)))


def test_stage_without_a_name_lists_the_runs_if_there_are_several(tiny):
    for name in ("tiny", "other"):
        tiny.run(*tiny.inputs, "--name", name, "--stop-stage", 0)
    done = sh(ROOT / "run.sh", "--stage", 1, cwd=tiny.work, check=False)
    assert done.returncode == 2
    assert "other, tiny" in done.stderr


def test_new_inputs_never_take_over_a_run_that_was_not_named(tiny):
    tiny.run(*tiny.inputs, "--stop-stage", 0)
    assert sh(ROOT / "run.sh", "--stage", 0, *tiny.inputs, cwd=tiny.work, check=False).returncode == 2


def test_a_recording_that_arrives_in_a_linked_folder_is_noticed(tiny, tmp_path):
    (tmp_path / "store").mkdir()
    (tiny.audio / "linked").symlink_to(tmp_path / "store")
    (tiny.audio / "chart0.wav").rename(tmp_path / "chart0.wav")
    tiny.run(*tiny.inputs, "--exclude-bad-recordings", "true", "--stop-stage", 0)
    (tmp_path / "chart0.wav").rename(tmp_path / "store" / "chart0.wav")
    tiny.run("--stop-stage", 0)
    assert len(tsv(tiny.data / "cohort.tsv")) == 12
