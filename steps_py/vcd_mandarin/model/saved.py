"""A saved model's folder. It holds JSON, plain arrays and Kaldi files: nothing that is run on loading."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.methods.classifier import Classifier, Term
from vcd_mandarin.methods.ridge import Basis
from vcd_mandarin.methods.views import Selection, gather
from vcd_mandarin.model import format_1
from vcd_mandarin.model.description import Description, read_description

WEIGHTS = "classifier.npz"


@dataclass(frozen=True)
class Model:
    description: Description
    classifier: Classifier

    @property
    def classes(self) -> list[str]:
        return self.description.classes

    def features(self, observations: Observations) -> dict[str, Floats]:
        """The columns that each of its terms was fitted on, found by name."""
        observations = observations.with_clinical(self.description.clinical_coding)
        return {
            view: gather([Selection(**selection) for selection in selections], observations)
            for view, selections in self.description.columns.items()
        }

    def probabilities(self, observations: Observations, prevalences: Sequence[float] | None = None) -> Floats:
        """(recordings, classes), for equally common classes unless `prevalences` has a share for each."""
        weighted = self.classifier.probabilities(self.features(observations))[:, 0]
        weighted = weighted if prevalences is None else weighted * prevalences
        return np.asarray(weighted / weighted.sum(axis=1, keepdims=True))


def save_classifier(folder: Path, classifier: Classifier) -> None:
    arrays = {"offset": classifier.offset, "inverse_temperature": classifier.inverse_temperature}
    for index, term in enumerate(classifier.terms):
        parts = vars(term.basis) | {"coefficients": term.coefficients}
        arrays |= {f"{index}.{name}": array for name, array in parts.items()}
    np.savez(folder / WEIGHTS, allow_pickle=False, **arrays)


def load_model(folder: Path | str) -> Model:
    """Open the folder that stage 6 wrote, after checking that it is whole."""
    folder = Path(folder)
    description = read_description(folder)
    with np.load(folder / WEIGHTS, allow_pickle=False) as stored:
        arrays = format_1.migrate_arrays(stored) if description.format == 1 else dict(stored)
    terms = [
        Term(
            view,
            Basis(*(arrays[f"{index}.{part.name}"] for part in fields(Basis))),
            arrays[f"{index}.coefficients"],
        )
        for index, view in enumerate(description.columns)
    ]
    return Model(description, Classifier(terms, arrays["offset"], arrays["inverse_temperature"]))
