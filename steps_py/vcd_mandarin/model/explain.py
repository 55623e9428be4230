"""Which phonemes and syllables weighed most in a prediction."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from vcd_mandarin.arrays import Ints
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.features.recording import LEFT_OUT
from vcd_mandarin.model.saved import Model
from vcd_mandarin.phones import FAMILIES, is_silence


@dataclass(frozen=True)
class Weights:
    """The log odds that each part of a recording adds to the voice's likeliest class against the next."""

    likeliest: str = ""
    runner_up: str = ""
    by_phone: dict[str, float] = field(default_factory=dict)
    by_position: dict[int, float] = field(default_factory=dict)  # only those that were heard

    @property
    def favouring(self) -> list[str]:
        """The phones that speak for the likeliest class, heaviest first."""
        phones = [phone for phone, weight in self.by_phone.items() if weight > 0]
        return sorted(phones, key=lambda phone: -self.by_phone[phone])


def weigh(
    model: Model,
    one: Observations,
    families: Mapping[str, str],
    phone_of_frame: Ints,
    position_of_frame: Ints,
) -> Weights:
    """For one recording of speech.

    A phoneme, family or position weighs what the odds lose when it is replaced by the training mean.
    That weight is shared among its frames, and so among their phonemes and positions.
    Averages over the whole recording belong to none of them.
    """
    phones = list(families)
    kept = position_of_frame != LEFT_OUT
    phone_of_frame, position_of_frame = phone_of_frame[kept], position_of_frame[kept]
    family_index = {family: index for index, family in enumerate(FAMILIES)}
    family_of_phone = np.array([family_index.get(families[phone], -1) for phone in phones])
    experts = [phones.index(phoneme) for phoneme in model.description.experts]
    frame_labels = {
        "profile_by_phone": np.where(np.isin(phone_of_frame, experts), phone_of_frame, -1),
        "profile_by_family": family_of_phone[phone_of_frame],
        "profile_by_position": position_of_frame,
    }
    frame_labels = {name: labels for name, labels in frame_labels.items() if name in model.description.blocks}
    parts = [
        (table, part) for table, labels in frame_labels.items() for part in np.unique(labels) if part >= 0
    ]
    if not parts:
        return Weights()

    copies = one.take(np.zeros(1 + len(parts), dtype=int))
    for row, (table, part) in enumerate(parts, 1):
        copies.blocks[table].values[row, part] = np.nan
        if table == "profile_by_family" and "encoder_by_family" in copies.blocks:
            copies.blocks["encoder_by_family"].values[row, part] = np.nan
    scores = model.classifier.scores(model.features(copies))[:, 0] * model.classifier.inverse_temperature[0]
    second, first = np.argsort(scores[0])[-2:]
    margins = scores[:, first] - scores[:, second]

    of_frame = np.zeros(len(phone_of_frame))
    for (table, part), loss in zip(parts, margins[0] - margins[1:], strict=True):
        members = frame_labels[table] == part
        of_frame[members] += loss / members.sum()
    of_phone = zip(phones, np.bincount(phone_of_frame, of_frame, len(phones)).tolist(), strict=True)
    positions = np.unique(position_of_frame[position_of_frame >= 0]).tolist()
    return Weights(
        model.classes[first],
        model.classes[second],
        {phone: weight for phone, weight in of_phone if not is_silence(phone)},
        {position: float(of_frame[position_of_frame == position].sum()) for position in positions},
    )
