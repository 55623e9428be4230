"""--features: a sheet or an scp file, matched to the recordings and validated as any other method."""

import pickle

import kaldiio
import numpy as np
import pytest

from tests.helpers import sh, write_quick_conf
from vcd_mandarin.cli.extras import pool_features
from vcd_mandarin.dataset.manifest import read_cases
from vcd_mandarin.dataset.storage import load_own_features
from vcd_mandarin.errors import UsageError, UserError
from vcd_mandarin.own_features.option import parse_features
from vcd_mandarin.tables import write_tsv


@pytest.fixture
def pooled(tmp_path):
    """Gives `pooled(file)`: the block of that file, for three made-up recordings of 1, 2 and 3 s.

    Each is a tenth of pause, and then equal thirds of the phonemes a1, a4 and m.
    """
    data, aligned = tmp_path / "data", tmp_path / "aligned"
    ids = {"s1-a": 1, "s2-a": 2, "s3-a": 3}

    def pool(file, place="row {}", files=("01.wav", "02.wav", "sub/03.wav")):
        cohort = [{"utterance": key, "speaker": key[:2], "visit": 1, "duration": ids[key]} for key in ids]
        write_tsv(data / "cohort.tsv", cohort)
        keys = [{"utterance": key, "file": files[n - 1], "place": place.format(n)} for key, n in ids.items()]
        write_tsv(data / "key.tsv", keys)
        write_tsv(data / "excluded.tsv", [{"file": "04.wav"}])
        pool_features(f"x={file}", data, aligned, tmp_path / "out", from_dir=tmp_path)
        return load_own_features(tmp_path / "out", read_cases(data))["features:x"]

    aligned.mkdir()
    (aligned / "phones.txt").write_text("<eps> 0\nsil 1\na1 2\na4 3\nm 4\n")
    for name, labels in (("ali", [1, 2, 3, 4]), ("positions", [-1, 0, 1, 2])):
        frames = {key: np.repeat(np.int32(labels), np.array([10, 30, 30, 30]) * ids[key]) for key in ids}
        kaldiio.save_ark(str(aligned / f"{name}.ark"), frames, scp=str(aligned / f"{name}.scp"))
    return pool


def sheet(folder, text):
    (folder / "x.csv").write_text(text)
    return folder / "x.csv"


def scp(folder, arrays, **options):
    kaldiio.save_ark(str(folder / "x.ark"), arrays, scp=str(folder / "x.scp"), **options)
    return folder / "x.scp"


def frames_at(rate, seconds):
    """One column, of 9 in the pause, 1 in the a and 4 in the m."""
    return np.repeat(np.float32([9, 1, 4]), np.array([1, 6, 3]) * seconds * rate // 10)[:, None]


def test_each_set_gets_intervals_a_matched_score_shuffles_and_a_paired_difference(own_run):
    rows = {row["method"]: row for row in own_run.table("validated")}
    planted, noise = rows["features:planted"], rows["features:noise"]
    assert float(planted["uar_low"]) > 0.7
    assert float(planted["matched_uar"]) > 0.9
    assert float(planted["p_value"]) <= 0.05 < float(noise["p_value"])
    (paired,) = [row for row in own_run.table("comparisons") if row["method"] == "features:planted"]
    assert paired["against"] == "recommended"
    assert float(paired["difference"]) == pytest.approx(
        float(planted["uar"]) - float(rows["recommended"]["uar"]), abs=1e-5
    )
    assert "Own features “planted”" in (own_run.exp / "report.html").read_text()


@pytest.mark.slow
def test_a_bad_file_stops_the_run_before_stage_1_and_a_new_one_redoes_only_stage_5(cohort, tmp_path):
    write_quick_conf(tmp_path / "conf", min_patients=36)
    files = [line.split(",")[0] for line in (cohort / "few.csv").read_text().splitlines()[1:]]
    whole = ["file,a", *(f"{file},{number // 6}" for number, file in enumerate(files))]
    own = sheet(tmp_path, "\n".join(whole[:-1]))
    command = ["./run.sh", "--work-dir", tmp_path, "--name", "n", "--stop-stage", 5, "--measures", "false"]
    command += ["--nj", 1, "--audio-dir", cohort / "audio", "--labels", cohort / "few.csv"]
    command += ["--features", f"x={own}"]
    refused = sh(*command, check=False)
    assert refused.returncode == 1
    assert f'no row for "{files[-1]}"' in refused.stderr
    assert "Stage 1" not in refused.stderr

    sheet(tmp_path, "\n".join(whole))
    sh(*command)
    before = (tmp_path / "exp/n/results/validated.tsv").read_text()
    sheet(tmp_path, "\n".join(["file,a", *(f"{file},{number % 2}" for number, file in enumerate(files))]))
    lines = [line for line in sh(*command).stderr.splitlines() if " Stage " in line]
    assert [line.endswith("(up to date)") for line in lines] == [True] * 5 + [False]
    assert (tmp_path / "exp/n/results/validated.tsv").read_text() != before


def test_a_sheet_is_matched_by_file_and_its_numbers_are_used_as_they_are(pooled, tmp_path):
    text = (
        "File name;f0;hnr\nD:\\voice\\sub\\03.WAV;3e2;--undefined--\n04.wav;9;9\n01;1,5;-7\n02.wav;200;NA\n"
    )
    block = pooled(sheet(tmp_path, text))
    assert block.columns == ("f0", "hnr")
    np.testing.assert_array_equal(block.values[:, 0], [[1.5, -7], [200, np.nan], [300, np.nan]])


def test_row_numbers_diagnoses_and_other_columns_of_a_study_are_no_features(pooled, tmp_path):
    text = ",file,diagnosis,age,patient,note,f0\n0,01,0,20,7,a,1\n1,02,1,70,8,b,2\n2,03,1,71,9,c,3\n"
    assert pooled(sheet(tmp_path, text)).columns == ("f0",)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("01.wav,1\n02.wav,2", 'no row for "sub/03.wav"'),
        ("01.wav,1\n02.wav,2\n03.wav,3\n01,4", 'row 5: "01" is also in row 2'),
        ("01.wav,1\n02.wav,high\n03.wav,3", 'row 3: "02.wav" has "high" for "f0"'),
        ('01.wav,1\n02.wav,"1,234"\n03.wav,3', 'has "1,234"'),
        ("01.wav,1\n02.wav,inf\n03.wav,3", "infinite"),
        ("01.wav,1\n02.wav,2,5\n03.wav,3", "more cells"),
        ("a.wav,1\nb.wav,2", "2 rows fit no recording"),
    ],
)
def test_a_missing_doubled_or_unusable_row_is_named(pooled, tmp_path, rows, message):
    with pytest.raises(UserError, match=message):
        pooled(sheet(tmp_path, f"file,f0\n{rows}\n"))


def test_passages_of_one_file_need_rows_of_their_own(pooled, tmp_path):
    files = ("01.wav", "01.wav", "03.wav")
    with pytest.raises(UserError, match="holds 2 recordings"):
        pooled(sheet(tmp_path, "file,f0\n01.wav,1\n03.wav,3\n"), files=files)
    block = pooled(sheet(tmp_path, "file,f0\ns2-a.wav,2\ns1-a.wav,1\ns3-a.wav,3\n"), files=files)
    assert block.values.ravel().tolist() == [1, 2, 3]


@pytest.mark.parametrize("text", [False, True])
def test_vectors_are_found_under_a_kaldi_users_own_ids(pooled, tmp_path, text):
    path = scp(tmp_path, {f"utt{n}": np.float32([n, 0.5]) for n in (3, 1, 2)}, text=text)
    path.write_text(path.read_text().replace(f"{tmp_path}/", ""))
    assert pooled(path, place="utt{}").values[:, 0].tolist() == [[1, 0.5], [2, 0.5], [3, 0.5]]


@pytest.mark.parametrize(
    ("rate", "options"), [(100, {}), (50, {"text": True}), (20, {"compression_method": 3})]
)
def test_frames_are_pooled_by_phoneme_at_their_own_rate(pooled, tmp_path, rate, options):
    block = pooled(scp(tmp_path, {f"0{n}": frames_at(rate, n) for n in (1, 2, 3)}, **options))
    assert block.parts == ("whole_speech", "sd_speech", "phoneme_a", "phoneme_m")
    np.testing.assert_allclose(block.values[..., 0], [[2, np.sqrt(2), -1, 2]] * 3, atol=1e-3)


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([(100, 2), (200, 2), (220, 2)], '"03" has 220 frames for 3.00 s'),
        ([(1500, 2)] * 3, "frames must cover the recording"),
        ([(6, 2)] * 3, "no frames that could be pooled"),
        ([(100, 2), (200, 3), (300, 2)], '"02" has 3 columns'),
    ],
)
def test_matrices_that_are_no_frames_of_the_recordings_are_refused(pooled, tmp_path, shapes, message):
    with pytest.raises(UserError, match=message):
        pooled(scp(tmp_path, {f"0{n}": np.ones(shape, np.float32) for n, shape in enumerate(shapes, 1)}))


def test_nothing_in_an_scp_file_is_unpickled_or_run(pooled, tmp_path, monkeypatch):
    path = scp(tmp_path, {f"0{n}": np.ones(2) for n in (1, 2, 3)}, write_function="pickle")
    monkeypatch.setattr(pickle, "load", lambda *_: pytest.fail("unpickled"))
    with pytest.raises(UserError, match="no whole Kaldi vector or matrix"):
        pooled(path)
    path.write_text(f"01 touch {tmp_path}/ran |\n")
    with pytest.raises(UserError, match="Commands are not run"):
        pooled(path)
    assert not (tmp_path / "ran").exists()


def test_the_option_names_each_file_once():
    assert {name: str(path) for name, path in parse_features("a=x, y.csv,b=z.scp").items()} == {
        "a": "x, y.csv",
        "b": "z.scp",
    }
    for wrong in ("x.csv", "a=x.csv,A=y.csv", "a="):
        with pytest.raises(UsageError):
            parse_features(wrong)
