"""A saved model's folder. It holds JSON, plain arrays and Kaldi files: nothing that is run on loading."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.model.description import Description, read_description
from vcd_mandarin.validation.classifier import Classifier, Term, View
from vcd_mandarin.validation.methods import MAIN, views_of
from vcd_mandarin.validation.observations import Observations
from vcd_mandarin.validation.ridge import Basis

WEIGHTS = "classifier.npz"


@dataclass(frozen=True)
class Model:
    description: Description
    classifier: Classifier

    @property
    def classes(self) -> list[str]:
        return self.description.classes

    def views(self, seen: Observations) -> list[View]:
        return views_of(self.description.method, seen, self.description.experts)

    def probabilities(self, seen: Observations, prevalences: Sequence[float] | None = None) -> Floats:
        """(recordings, classes), for equally common classes unless `prevalences` has a share for each."""
        weighted = self.classifier.probabilities(self.views(seen))[:, 0]
        weighted = weighted if prevalences is None else weighted * prevalences
        return np.asarray(weighted / weighted.sum(axis=1, keepdims=True))


def save_classifier(folder: Path, classifier: Classifier) -> None:
    arrays = {"offset": classifier.offset, "sharpness": classifier.sharpness}
    for index, term in enumerate(classifier.terms):
        parts = vars(term.basis) | {"coefficients": term.coefficients}
        arrays |= {f"{index}.{name}": array for name, array in parts.items()}
    np.savez(folder / WEIGHTS, allow_pickle=False, **arrays)


def load_model(folder: Path | str) -> Model:
    """Open the folder that stage 6 wrote, after checking that it is whole."""
    folder = Path(folder)
    description = read_description(folder)
    with np.load(folder / WEIGHTS, allow_pickle=False) as arrays:
        terms = [
            Term(
                view,
                Basis(*(arrays[f"{i}.{part.name}"] for part in fields(Basis))),
                arrays[f"{i}.coefficients"],
            )
            for i, view in enumerate([MAIN, *description.experts])
        ]
        return Model(description, Classifier(terms, arrays["offset"], arrays["sharpness"]))
