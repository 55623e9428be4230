import csv
from types import SimpleNamespace

import numpy as np
import pytest

from tests.helpers import sh, tsv, vcd_step, write_quick_conf


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="session")
def cohort(made_once):
    """Thirty simulated patients. few.csv lists twelve of them, in two classes that the voice tells apart."""

    def make(folder):
        vcd_step("make-demo", "--patients", 30, "--atypical", 0, folder)
        with (folder / "labels.csv").open() as file:
            rows = sorted(csv.DictReader(file), key=lambda row: row["diagnosis"])
        write_csv(folder / "few.csv", rows[:6] + rows[-6:])

    return made_once("extras_cohort", make)


@pytest.fixture(scope="session")
def own_run(made_once, cohort):
    """A finished run with clinical inputs as its primary method, and with two sets of the user's features.

    The voices are of no use, since the diagnoses are dealt out anew. VHI and the set "planted" tell them.
    """

    def make(work):
        random = np.random.default_rng(0)
        with (cohort / "labels.csv").open() as file:
            rows = list(csv.DictReader(file))
        for number, row in enumerate(rows):
            is_ill = number // 3 % 2
            row["diagnosis"] = ("healthy", "nodules")[is_ill]
            row["VHI total"] = round(20 + 50 * is_ill + random.normal(0, 4), 1)
            row["smoker"] = "cigars" if number == 7 else ("no", "yes")[number // 2 % 2]
            row["備註"] = "=1+1" if number == 0 else ""
        write_csv(work / "labels.csv", rows)
        for name, effect in (("planted", 6), ("noise", 0)):
            values = [
                {
                    "file": row["file"],
                    "a": random.normal(effect * (row["diagnosis"] == "healthy")),
                    "b (Hz)": 1.5,
                }
                for row in rows[::-1]
            ]
            write_csv(work / f"{name}.csv", values)
        conf = write_quick_conf(work / "conf", min_patients=36)
        (conf / "validate.conf").write_text(
            "--permutation-seeds=1\n--primary-method=recommended_with_clinical\n"
        )
        inputs = ["--audio-dir", cohort / "audio", "--labels", work / "labels.csv"]
        inputs += ["--features", f"planted={work}/planted.csv,noise={work}/noise.csv"]
        inputs += ["--clinical-inputs", "VHI total,smoker"]
        sh("./run.sh", "--work-dir", work, "--name", "own", *inputs)

    work = made_once("own_run", make)
    exp = work / "exp" / "own"

    def table(name):
        return [row for row in tsv(exp / "results" / f"{name}.tsv") if row["group"] == "all"]

    folders = {"data": work / "data" / "own", "exp": exp, "audio": cohort / "audio"}
    return SimpleNamespace(work=work, table=table, **folders)
