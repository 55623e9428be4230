import numpy as np
import pytest

from benchmarks.stored_study import store_study
from tests.helpers import ROOT, sh
from tests.protocol.made_up import make_study
from vcd_mandarin.protocol.scores import load_scores
from vcd_mandarin.tables import read_tsv

TABLES = ("phoneme_accuracy.tsv", "folds.tsv", "groups.tsv")


def sweep(folder, *options, check=True):
    paths = (folder / name for name in ("data", "aligned", "sweep JOB, $x", "results"))
    return sh(ROOT / "local/sweep.sh", *options, *paths, check=check)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """By one job and by three: 12 men with no palsy, 30 women seen twice, and 3 of unknown sex."""
    speakers = np.r_[np.arange(12), np.repeat(np.arange(12, 42), 2), 42, 43, 44]
    study = make_study(
        np.where(speakers < 12, speakers % 2, speakers % 3), speakers, ["m"] * 12 + ["f"] * 60 + [""] * 3
    )
    folders = [tmp_path_factory.mktemp("run") for _ in range(2)]
    for folder, nj in zip(folders, (1, 3), strict=True):
        data, aligned = store_study(study, folder)
        (data / "SIMULATED").write_text("{}")
        (aligned / "script_units.txt").write_text("b\nzh\n")
        (folder / "protocol.conf").write_text("--min-patients=20\n--num-seeds=7\n--nn-epochs=10\n")
        sweep(folder, "--nj", nj, "--conf-dir", folder, "--num-seeds", 2)
    return folders


def test_results_do_not_depend_on_the_split_into_jobs(runs):
    one, three = runs
    assert {row["job"] for row in read_tsv(three / "sweep JOB, $x/plan.tsv")} == {"1", "2", "3"}
    for table in TABLES:
        assert (one / "results" / table).read_bytes() == (three / "results" / table).read_bytes()
    for group in ("male", "female", "all"):
        first, second = (load_scores(run / f"sweep JOB, $x/{group}.npz") for run in runs)
        assert first.phonemes == second.phonemes
        for field in ("fold", "inner_accuracy", "svm", "nn"):
            assert getattr(first, field).tobytes() == getattr(second, field).tobytes()


def test_the_tables_have_their_fixed_columns_and_say_that_they_are_simulated(runs):
    accuracy, folds, groups = (read_tsv(runs[0] / "results" / table) for table in TABLES)
    assert " ".join(accuracy[0]).startswith("group classifier phoneme patients accuracy_mean accuracy_sd ")
    assert " ".join(folds[0]) == "group seed speaker fold data"
    assert {row["data"] for row in accuracy + folds + groups} == {"simulated"}
    assert [(row["patients"], row["recordings"]) for row in groups] == [
        ("12", "12"),
        ("30", "60"),
        ("45", "75"),
    ]
    assert len(folds) == 2 * (12 + 30 + 45)
    marks = {row["phoneme"]: row["in_script"] for row in accuracy}
    assert marks == {"<all>": "", "a1": "no", "b": "yes", "zh": "yes"}


def test_the_planted_phoneme_ranks_first(runs):
    rows = read_tsv(runs[0] / "results/phoneme_accuracy.tsv")
    for key in [(group, classifier) for group in ("female", "all") for classifier in ("svm", "nn")]:
        ranking = [row for row in rows if (row["group"], row["classifier"]) == key]
        assert max(ranking, key=lambda row: float(row["accuracy_mean"]))["phoneme"] == "b"


def test_a_small_group_that_lacks_a_class_gets_its_baseline(runs):
    rows = [row for row in read_tsv(runs[0] / "results/phoneme_accuracy.tsv") if row["group"] == "male"]
    found = [(row["classifier"], row["phoneme"], row["patients_vocal palsy"]) for row in rows]
    assert found == [("svm", "<all>", "0"), ("nn", "<all>", "0")]


def test_a_group_too_small_for_the_folds_is_skipped_with_the_reason(tmp_path):
    store_study(make_study(np.arange(30) % 3, sex="m" * 7 + "f" * 23), tmp_path)
    stale = tmp_path / "sweep JOB, $x/male.npz"
    stale.parent.mkdir()
    stale.touch()
    done = sweep(tmp_path, "--nj", 1, "--num-seeds", 1)
    reasons = [row["skipped"] for row in read_tsv(tmp_path / "results/groups.tsv")]
    assert "3 atrophy, 2 lesion, 2 vocal palsy" in reasons[0]
    assert reasons[0] in done.stderr
    assert reasons[1:] == ["", ""]
    assert {row["group"] for row in read_tsv(tmp_path / "results/folds.tsv")} == {"female", "all"}
    assert not stale.exists()


def test_a_cohort_too_small_for_the_folds_is_an_error(tmp_path):
    store_study(make_study([0] * 20 + [1] * 4), tmp_path)
    done = sweep(tmp_path, check=False)
    assert done.returncode == 1
    assert "too small" in done.stderr
    assert "20 atrophy, 4 lesion" in done.stderr
    assert not (tmp_path / "results").exists()


def test_a_feature_that_is_not_a_number_stops_the_sweep(tmp_path):
    study = make_study(np.arange(30) % 3)
    study.features.pooled[4, 1, 0] = np.nan
    store_study(study, tmp_path)
    done = sweep(tmp_path, check=False)
    assert done.returncode == 1
    assert "p004-1" in done.stderr
    assert "Traceback" not in done.stderr
