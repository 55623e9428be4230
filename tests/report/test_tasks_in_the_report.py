"""Studies of sustained vowels, alone or with speech."""

import csv
import shutil

import pytest

from tests.helpers import ROOT, sh, write_quick_conf
from tests.report.reading import Page, sheet


def run_study(svd, work, tasks):
    """Six healthy and six disordered women, at one visit each."""
    with (svd / "two_tasks.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["sex"] == "F"]
    visits = {row["speaker"]: (row["diagnosis"], row["visit"]) for row in rows}
    chosen = [
        (speaker, visit)
        for name in ("healthy", "disordered")
        for speaker, (_, visit) in [pair for pair in visits.items() if pair[1][0] == name][:6]
    ]
    rows = [row for row in rows if (row["speaker"], row["visit"]) in chosen and row["task"] in tasks]
    (work / "audio").mkdir()
    for row in rows:
        shutil.copy(svd / {"speech": "audio", "vowel": "vowels"}[row["task"]] / row["file"], work / "audio")
    (work / "sheet.csv").write_text("\n".join(map(",".join, [rows[0], *(row.values() for row in rows)])))
    write_quick_conf(work / "conf", min_patients=40)
    inputs = "--audio-dir", work / "audio", "--labels", work / "sheet.csv", "--script", "none"
    return " ".join(sh(ROOT / "run.sh", "--work-dir", work, "--name", "s", "--nj", 1, *inputs).stdout.split())


@pytest.mark.parametrize("tasks", [("vowel",), ("speech", "vowel")])
def test_the_report_counts_patients_once_and_shows_only_what_the_tasks_allow(shared, tmp_path, tasks):
    said, has_speech = run_study(shared / "svd", tmp_path, tasks), "speech" in tasks
    page = Page(tmp_path / "exp/s/report.html")
    assert "To go on" not in said
    assert [row["Patients"] for row in sheet(tmp_path / "exp/s/tables/table1_cohort.xlsx")] == [6, 6, 12]
    assert [row["Patients"] for row in sheet(tmp_path / "exp/s/tables/by_class.xlsx")] == [6, 6]
    predictions = [row["Prediction"] for row in sheet(tmp_path / "data/s/review.xlsx")]
    assert len(predictions) == 12 * len(tasks) and all(predictions)
    assert ("paper" in page.sections) == has_speech
    assert ("The paper’s protocol needs speech" in page.text("limits")) != has_speech
    assert ("better than “Vowel alone”?" in said) == has_speech
    assert {address[1:] for address in page.addresses if address.startswith("#")} <= page.sections
