import shutil
from fractions import Fraction

import kaldiio
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import ROOT, sh, tsv, vcd_step
from vcd_mandarin.features.frames import ppg_frame_of
from vcd_mandarin.phones import FAMILIES, family_of, read_phones


@pytest.fixture(scope="module")
def prepared(small_run, tmp_path_factory):
    """Two recordings with PPGs. The second is the first at a quarter of the gain, after digital silence."""
    folder = tmp_path_factory.mktemp("pooling")
    samples = soundfile.read(min((small_run.cohort / "audio").iterdir()))[0]
    soundfile.write(folder / "a.wav", samples, 16000)
    soundfile.write(folder / "b.wav", np.r_[np.zeros(14400), samples / 4], 16000)
    (folder / "data").mkdir()
    (folder / "data" / "wav.scp").write_text("".join(f"{key} {folder / key}.wav\n" for key in "ab"))
    sh("local/make_ppg.sh", folder / "data", "resources/starter_am", folder / "ppg")
    return folder


def pool(prepared, folder, mfcc_options="", pool_options="", script=()):
    shutil.copytree(prepared / "data", folder / "data")
    (folder / "mfcc.conf").write_text(mfcc_options or (ROOT / "conf" / "mfcc.conf").read_text())
    (folder / "pool.conf").write_text(pool_options)
    sh("local/make_mfcc.sh", "--conf-dir", folder, folder / "data", folder / "mfcc")
    sh("local/pool.sh", "--conf-dir", folder, *script, folder / "data", prepared / "ppg", folder / "aligned")
    tables = {
        path.stem: dict(kaldiio.load_scp(str(path))) for path in (folder / "aligned").glob("*[a-z].scp")
    }
    tables["mfcc"] = dict(kaldiio.load_scp(str(folder / "data" / "feats.scp")))
    return tables | {"ppg": dict(kaldiio.load_scp(str(prepared / "ppg" / "ppg.scp")))}


def audible_frames(prepared, key, count, shift_ms):
    samples = soundfile.read(prepared / f"{key}.wav", dtype="int16")[0]
    return np.array([samples[t * shift_ms * 16 :][:400].any() for t in range(count)])


@pytest.mark.parametrize(
    ("shift_ms", "coefficients", "options"),
    [
        (10, 40, ""),
        (5, 40, "--frame-shift=5\n--num-mel-bins=40\n--num-ceps=40\n--use-energy=false"),
        (20, 13, "--frame-shift=20\n--num-ceps=13"),
    ],
)
def test_pooled_features_equal_a_direct_computation(prepared, tmp_path, shift_ms, coefficients, options):
    found = pool(prepared, tmp_path, options)
    for key, mfcc in found["mfcc"].items():
        best = found["ppg"][key].argmax(axis=1)
        phone = np.array([best[min(t * shift_ms // 30, len(best) - 1)] for t in range(len(mfcc))])
        audible = audible_frames(prepared, key, len(mfcc), shift_ms)
        assert audible.all() == (key == "a")
        assert found["pooled"][key].shape == (217, coefficients)
        np.testing.assert_array_equal(found["ali"][key], phone + 1)
        np.testing.assert_allclose(found["whole"][key], mfcc[audible].mean(axis=0), atol=1e-3)
        for column in range(217):
            frames = mfcc[audible & (phone == column)]
            assert found["counts"][key][column] == len(frames)
            expected = frames.mean(axis=0) if len(frames) else 0
            np.testing.assert_allclose(found["pooled"][key][column], expected, atol=1e-3)


def test_posterior_pooling_weights_every_frame_of_the_phones_that_are_heard(prepared, tmp_path):
    found = pool(prepared, tmp_path, pool_options="--pooling=posterior")
    mfcc, ppg = found["mfcc"]["a"], found["ppg"]["a"]
    weights = np.repeat(ppg, 3, axis=0)[: len(mfcc)].astype(float)
    heard = np.unique(weights.argmax(axis=1))
    np.testing.assert_array_equal(np.flatnonzero(found["counts"]["a"]), heard)
    for column in heard:
        expected = np.average(mfcc[: len(weights)], axis=0, weights=weights[:, column])
        np.testing.assert_allclose(found["pooled"]["a"][column], expected, atol=0.05)


def test_script_labels_are_units_of_the_script(prepared, small_run, tmp_path):
    script = ["--script", small_run.exp / "script.json"]
    found = pool(prepared, tmp_path, pool_options="--frame-labels=script", script=script)
    phones = np.array(read_phones(tmp_path / "aligned" / "phones.txt"))
    in_text = found["positions"]["a"] >= 0
    units = set((tmp_path / "aligned" / "script_units.txt").read_text().split())
    assert in_text.mean() > 0.5
    assert set(phones[found["ali"]["a"][in_text] - 1]) <= units
    assert [row["is_reading"] for row in tsv(tmp_path / "aligned" / "recordings.tsv")] == ["yes", "yes"]


def test_the_profile_ignores_gain_and_leading_silence(prepared, small_run, tmp_path):
    profiles = pool(prepared, tmp_path)["profile"]
    cohort = np.stack(list(kaldiio.load_scp(str(small_run.exp / "aligned" / "profile.scp")).values()))
    change = np.abs(profiles["a"] - profiles["b"])[:2] / cohort[:, :2].std(axis=0)
    assert np.nanmean(change) < 0.1


def test_tables_of_different_recordings_are_refused(prepared, tmp_path):
    pool(prepared, tmp_path)
    lines = (prepared / "ppg" / "ppg.scp").read_text().splitlines(keepends=True)
    (tmp_path / "short.scp").write_text(lines[1])
    tables = [f"scp:{tmp_path}/{name}.scp" for name in ("data/feats", "short", "data/wav")]
    shifts = ["--frame-shift", 0.01, "--ppg-shift", 0.03]
    done = vcd_step("pool", *shifts, prepared / "ppg" / "phones.txt", *tables, check=False)
    assert done.returncode == 1
    assert "do not list the same recordings" in done.stderr


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.integers(1, 3000), st.integers(16, 640), st.integers(1, 1000), st.sampled_from([160, 320, 480, 640])
)
def test_frames_pair_up_by_whole_samples(frames, shift, ppg_frames, ppg_shift):
    expected = [min(int(Fraction(t * shift, ppg_shift)), ppg_frames - 1) for t in range(frames)]
    assert ppg_frame_of(frames, shift / 16000, ppg_frames, ppg_shift / 16000).tolist() == expected


def test_phones_fall_into_their_families():
    names = ["iao3", "ix4", "v2", "ong1", "en5", "vv", "b", "k", "n", "zh", "sil", "AA1", "NG", "V"]
    families = (
        "open front front back mid glide stop aspirate sonorant fricative pause open sonorant fricative"
    )
    assert [family_of(name) for name in names] == families.split()
    assert {family_of(name) for name in read_phones(ROOT / "resources/starter_am/phones.txt")} == set(
        FAMILIES
    )
