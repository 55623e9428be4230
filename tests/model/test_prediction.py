import csv
import io
import json
import shutil

import numpy as np
import pytest
import soundfile
import soxr
from sklearn.metrics import balanced_accuracy_score

from tests.helpers import sh, tsv, vcd_step
from vcd_mandarin import api
from vcd_mandarin.evaluation.folder import ValidationFolder
from vcd_mandarin.methods.views import features_of
from vcd_mandarin.model.build import fit_final


def predict(*arguments, **how):
    done = sh("local/predict.sh", *arguments, **how)
    return list(csv.DictReader(io.StringIO(done.stdout), delimiter="\t")), done


def probabilities(rows):
    return np.array([[float(value) for name, value in row.items() if name.startswith("p_")] for row in rows])


@pytest.fixture(scope="module")
def model(small_run, tmp_path_factory):
    """A copy elsewhere. No file in it names the run, which another test checks."""
    return shutil.copytree(small_run.exp / "model", tmp_path_factory.mktemp("moved") / "my model")


@pytest.fixture(scope="module")
def new_patients(small_run, tmp_path_factory):
    """Twelve simulated patients whose voices the model has not heard."""
    folder = tmp_path_factory.mktemp("new")
    vcd_step("make-demo", "--nj", 2, "--patients", 48, "--atypical", 0, folder)
    lines = (folder / "labels.csv").read_text().splitlines()
    for line in lines[1:37]:
        (folder / "audio" / line.split(",")[0]).unlink()
    (folder / "labels.csv").write_text("\n".join([lines[0], *lines[37:]]))
    return folder


def test_a_moved_model_gives_the_probabilities_that_it_gave_before_saving(small_run, model):
    group = ValidationFolder(small_run.exp / "validate").group("all")
    views = group.views["recommended"]
    before = fit_final(group, "recommended").probabilities(features_of(views))[:4, 0]
    files = {row["utterance"]: row["file"] for row in tsv(small_run.data / "key.tsv")}
    rows, done = predict(
        "--training-data",
        small_run.data,
        model,
        *(small_run.cohort / "audio" / files[key] for key in group.study.utterances[:4]),
    )
    np.testing.assert_allclose(probabilities(rows), before, atol=1e-4)
    np.testing.assert_allclose(np.log(probabilities(rows) + 1e-5), np.log(before + 1e-5), atol=0.06)
    assert "trained on 4 of these" in done.stderr
    assert done.stderr.count("For research, not for diagnosis") == 1
    assert "cannot tell healthy from ill" in done.stderr


def test_a_recording_gets_the_same_answer_alone_or_in_a_batch(model, new_patients):
    batch, _ = predict(model, new_patients / "audio")
    assert predict("--nj", 1, model, batch[7]["file"])[0] == [batch[7]]
    assert {row["trained_on"] for row in batch} == {"unknown"}
    planted = set(json.loads((new_patients / "SIMULATED").read_text())["planted"])
    assert np.mean([row["phonemes"].split()[0] in planted for row in batch]) > 0.7


def test_what_is_not_the_task_is_unsure_and_a_bad_file_loses_no_other(small_run, model, tmp_path):
    speech = soundfile.read(min((small_run.cohort / "audio").iterdir()))[0]
    noise = np.random.default_rng(0).normal(size=len(speech)) / 20
    cases = {
        "silence": (0 * speech, 16000, "silent"),
        "noise": (noise, 16000, "noise"),
        "bursts": (noise * (np.arange(len(noise)) // 4000 % 2), 16000, "noise"),
        "fragment": (speech[:40000], 16000, "too little speech"),
        "backwards": (speech[::-1], 16000, "another text"),
        "telephone": (soxr.resample(speech, 16000, 8000), 8000, "8000 Hz"),
        "copy": (soxr.resample(speech, 16000, 44100) / 2, 44100, ""),
    }
    for name, (samples, rate, _) in cases.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, rate)
    (tmp_path / "broken.wav").write_text("not audio")

    rows, done = predict(
        small_run.exp / "model", *(tmp_path / f"{name}.wav" for name in ["broken", *cases]), check=False
    )
    assert done.returncode == 1
    assert "broken.wav: unreadable" in done.stderr
    assert [row["prediction"] == "unsure" for row in rows] == [True] * 7 + [False]
    for row, (*_, reason) in zip(rows[1:], cases.values(), strict=True):
        assert reason in row["reason"]
    assert rows[-1]["trained_on"] == "yes"


def test_an_external_cohort_is_scored_with_unsure_as_wrong(model, new_patients, tmp_path):
    audio = shutil.copytree(new_patients / "audio", tmp_path / "audio")
    soundfile.write(min(audio.iterdir()), np.zeros(16000), 16000)
    shutil.copy(max(audio.iterdir()), audio / "twice.wav")
    sheet = (new_patients / "labels.csv").read_text()
    (tmp_path / "labels.csv").write_text(f"{sheet}\ntwice.wav,other,F,50,{sheet.rsplit(',', 1)[1]}")
    rows, done = predict(
        "--labels", tmp_path / "labels.csv", "--scores", tmp_path / "scores.tsv", model, audio
    )
    assert f"the same audio stands in another row: {rows.pop()['file']}" in done.stderr
    truth = [line.split(",")[-1] for line in (new_patients / "labels.csv").read_text().splitlines()[1:]]
    said = [row["prediction"] for row in rows]
    strict, lenient = tsv(tmp_path / "scores.tsv")
    recalls = [
        np.mean([a == b for a, b in zip(truth, said, strict=True) if a == name]) for name in set(truth)
    ]
    assert float(strict["uar"]) == pytest.approx(np.mean(recalls), abs=1e-5)
    assert float(lenient["uar"]) == pytest.approx(balanced_accuracy_score(truth[1:], said[1:]), abs=1e-5)
    assert float(strict[f"unsure_{truth[0]}"]) == pytest.approx(1 / truth.count(truth[0]), abs=1e-5)
    assert float(lenient["uar"]) > 0.6


def test_prevalences_follow_bayes_rule(small_run, model):
    run, saved = api.load_run("small", small_run.work), api.load_model(model)
    shares = saved.description.parse_prevalences(
        ",".join(f"{name}={i + 1}" for i, name in enumerate(saved.classes))
    )
    expected = saved.probabilities(run.observations) * [1, 2, 3]
    np.testing.assert_allclose(
        saved.probabilities(run.observations, shares), expected / expected.sum(axis=1)[:, None]
    )
    assert predict("--prevalences", "healthy=0.9", model, "x.wav", check=False)[1].returncode == 2


@pytest.mark.parametrize(
    ("file", "edit", "message"),
    [
        ("model.json", lambda text: text.replace('"format": 2', '"format": 99'), "has format 99"),
        ("model.json", lambda text: text[:50], "is damaged"),
        (
            "model.json",
            lambda text: text.replace("simulated_breathy", "simulated_rough", 1),
            "has been edited",
        ),
        ("conf/mfcc.conf", lambda text: text.replace("=40", "=30"), "mfcc.conf is missing or changed"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(model, tmp_path, file, edit, message):
    copy = shutil.copytree(model, tmp_path / "model")
    (copy / file).write_text(edit((copy / file).read_text()))
    _, done = predict(copy, "x.wav", check=False)
    assert done.returncode == 1
    assert message in done.stderr


def test_the_notebook_interface_gives_features_results_and_predictions(small_run, model, new_patients):
    run = api.load_run("small", small_run.work)
    assert run.study.features.pooled.shape == (36, 217, 40)
    primary = next(row for row in run.tables["validated"] if row["role"] == "primary")
    assert f"UAR {primary['uar']:.1%}" in (model / "card.md").read_text()
    (row,) = api.predict(model, min((new_patients / "audio").iterdir()))
    assert sum(row[f"p_{name}"] for name in run.study.classes) == pytest.approx(1, abs=1e-4)
    with pytest.raises(api.UserError, match="not a saved model"):
        api.predict(small_run.data, "x.wav")
