"""The primary method's out-of-fold predictions, as arrays."""

from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.evaluation import metrics
from vcd_mandarin.findings.results import Record, Results
from vcd_mandarin.tables import parse_tsv

_CURVE_POINTS = np.linspace(0, 1, 501)


@dataclass(frozen=True)
class Outcomes:
    """Of the primary group. Labels index `classes`, of which an external cohort may lack some."""

    cases: list[Record]  # one recording of each
    classes: list[str]
    truth: metrics.Truth
    predicted: Ints  # (seeds, cases); below 0 where a saved model abstains
    probabilities: Floats  # (seeds, cases, classes)

    @property
    def sizes(self) -> list[int]:
        """The patients with a visit in each class."""
        return [
            len(set(self.truth.patients[self.truth.labels == label])) for label in range(len(self.classes))
        ]

    @property
    def present(self) -> dict[int, str]:
        """The classes that have patients, by label."""
        return {int(label): self.classes[label] for label in self.truth.classes}

    @property
    def hits(self) -> Floats:
        return metrics.hit_rate(self.truth, self.predicted)

    @property
    def votes(self) -> Floats:
        """(cases, classes): the share of seeds that gave each class."""
        return np.asarray((self.predicted[..., None] == np.arange(len(self.classes))).mean(axis=0))

    def confusion(self) -> Floats:
        """(true class, predicted class), as shares of the true class. An abstention is in no column."""
        weights = np.eye(len(self.classes))[self.truth.labels].T * self.truth.weights
        totals = weights.sum(axis=1, keepdims=True)
        return np.asarray(weights @ self.votes / np.where(totals > 0, totals, 1))

    def roc(self, label: int) -> tuple[Floats, Floats, float]:
        """One class against the rest, averaged over seeds: false and true positive rates, and the area."""
        curves = [metrics.roc_curve(self.truth, seed[:, label], label) for seed in self.probabilities]
        mean = np.mean([np.interp(_CURVE_POINTS, false, true) for false, true in curves], axis=0)
        area = np.mean([np.trapezoid(true, false) for false, true in curves])
        return np.append(0, _CURVE_POINTS), np.append(0, mean), float(area)


def load_outcomes(results: Results) -> Outcomes:
    # The table has a row per group, method, seed and case, so only the wanted lines are parsed.
    wanted = "group\t", f"{results.group}\t{results.primary['method']}\t"
    with (results.exp / "results" / "predictions.tsv").open(encoding="utf-8", newline="") as file:
        rows = parse_tsv(line for line in file if line.startswith(wanted))
    rows.sort(key=lambda row: (int(row["seed"]), row["utterance"]))
    utterances = {row["utterance"] for row in rows}
    cases = [row for row in results.recordings if row["utterance"] in utterances]
    classes = sorted({row["class"] for row in cases})

    predicted = np.array([classes.index(row["prediction"]) for row in rows])
    probabilities = np.array([[float(row[f"p_{name}"]) for name in classes] for row in rows])
    labels = np.array([classes.index(row["class"]) for row in cases])
    return Outcomes(
        cases,
        classes,
        metrics.make_truth(labels, np.array([row["speaker"] for row in cases])),
        predicted.reshape(-1, len(cases)),
        probabilities.reshape(-1, len(cases), len(classes)),
    )
