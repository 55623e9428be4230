import json

import soundfile

from tests.helpers import ROOT, sh, tsv, write_quick_conf


def test_the_ranking_finds_the_planted_phonemes(small_run):
    planted = set(json.loads((small_run.cohort / "SIMULATED").read_text())["planted"])
    rows = tsv(small_run.exp / "results" / "phoneme_accuracy.tsv")
    ranked = [row for row in rows if (row["group"], row["classifier"]) == ("all", "svm")]
    ranked.sort(key=lambda row: -float(row["accuracy_mean"]))
    assert len(ranked) > 50
    assert {row["phoneme"] for row in ranked[:3]} == planted


def test_every_table_says_that_it_is_simulated(small_run):
    rows = [row for path in (small_run.exp / "results").glob("*.tsv") for row in tsv(path)]
    assert {row["data"] for row in rows} == {"simulated"}
    assert "simulated" in small_run.output.lower()


def test_one_result_is_primary(small_run):
    rows = tsv(small_run.exp / "results" / "validated.tsv")
    assert [(row["group"], row["method"]) for row in rows if row["role"] == "primary"] == [
        ("all", "recommended")
    ]
    assert {row["group"] for row in rows} == {"male", "female", "all"}


def test_real_patients_run_to_the_report_and_sex_alone_earns_the_voice_no_credit(shared, tmp_path):
    lines = (shared / "svd" / "types.csv").read_text().splitlines()
    rows = [line.split(",")[:4] for line in lines[1:100]]
    sheet = [lines[0], *(",".join([*row, {"M": "palsy", "F": "polyp"}[row[2]]]) for row in rows)]
    (tmp_path / "labels.csv").write_text("\n".join(sheet))
    write_quick_conf(tmp_path / "conf", min_patients=70)
    inputs = ["--audio-dir", shared / "svd" / "audio", "--labels", "labels.csv", "--script", "none"]
    summary = " ".join(sh(ROOT / "run.sh", "--name", "svd", *inputs, cwd=tmp_path).stdout.split())

    primary = next(row for row in tsv(tmp_path / "exp/svd/results/validated.tsv") if row["role"] == "primary")
    assert float(primary["uar"]) > 0.9
    assert float(primary["p_value"]) == 1
    assert "Knowing only sex and age gives 100.0%" in summary
    verdict = json.loads((tmp_path / "exp/svd/results/verdict.json").read_text())
    assert (verdict["voice_credited"], verdict["rivals"][0]) == (False, "demographics")
    assert [row["group"] for row in tsv(tmp_path / "exp/svd/results/groups.tsv") if row["skipped"]] == [
        "male",
        "female",
    ]
    assert (tmp_path / "exp/svd/report.html").exists()


def test_tones_that_a_users_model_cannot_tell_apart_are_shown_together(shared, tiny):
    write_quick_conf(tiny.conf, min_patients=5)
    tiny.run(*tiny.inputs, "--model-dir", shared / "aishell_chain/exp/chain/tdnn_1a_sp", "--stop-stage", 6)
    groups = [line.split() for line in (tiny.exp / "ppg" / "tied_phones.txt").read_text().splitlines()]
    rows = tsv(tiny.exp / "results" / "phoneme_accuracy.tsv")
    assert any("/" in row["stands_for"] for row in rows)
    for row in rows:
        assert row["stands_for"].split("/") == next(
            (g for g in groups if row["phoneme"] in g), [row["phoneme"]]
        )
    assert sh("local/predict.sh", tiny.exp / "model", tiny.audio).stdout.count("\tyes\n") == 12


def test_a_before_and_after_study_runs_and_its_card_carries_the_doubts(tiny):
    rows = [f"chart{number}.wav,Name{number // 2},{['before', 'after'][number % 2]}" for number in range(12)]
    tiny.sheet.write_text("\n".join(["file,speaker,diagnosis", *rows]))
    soundfile.write(tiny.audio / "chart11.wav", soundfile.read(tiny.audio / "chart11.wav")[0][:9000], 16000)
    summary = " ".join(tiny.run(*tiny.inputs).stdout.split())
    assert "shuffled among each patient’s own visits" in summary
    card = (tiny.exp / "model" / "card.md").read_text()
    assert "The smallest class, after, has only 6 patients" in card
    assert "unsure for some of its own study's recordings (after 1 of 6, before 0 of 6)" in card
