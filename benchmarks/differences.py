"""How often differences.tsv finds a difference where there is none: real voices in random classes.

    . ./path.sh && python -m benchmarks.differences WORK_DIR

The patients of svd/types.csv, with their repeat visits, are drawn and dealt into classes at random.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.measure import print_header, print_row
from benchmarks.svd import load_features
from vcd_mandarin.dataset.measures import readable_measures
from vcd_mandarin.dataset.study import load_roster
from vcd_mandarin.evaluation.differences import difference_rows

CLASS_SIZES = ((10, 10, 10), (30, 30), (90, 10), (150, 75, 50))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("--cohorts", type=int, default=1000)
    args = parser.parse_args()

    run, _ = load_features(args.work_dir, "types")
    roster, measures = (
        load_roster(args.work_dir / "data" / "types"),
        readable_measures(run.observations.blocks, ()),
    )
    patient, random = np.unique(roster.speakers, return_inverse=True)[1], np.random.default_rng(0)
    print_header("Patients by class", "Cohorts with a corrected difference", "Intervals that hold 0")
    for sizes in CLASS_SIZES:
        alarms, held = [], []
        for _ in range(args.cohorts):
            dealt = np.repeat([*range(len(sizes)), -1], [*sizes, patient.max() + 1 - sum(sizes)])
            labels = random.permutation(dealt)[patient]
            cohort = replace(roster, labels=labels).take(labels >= 0)
            own = {measure: values[labels >= 0] for measure, values in measures.items()}
            rows = list(difference_rows(cohort, own, (), 0.05))
            alarms.append(any(row["differs"] == "yes" for row in rows))
            held += [row["difference_low"] <= 0 <= row["difference_high"] for row in rows]
        print_row(", ".join(map(str, sizes)), f"{np.mean(alarms):.1%}", f"{np.mean(held):.1%}")


if __name__ == "__main__":
    main()
