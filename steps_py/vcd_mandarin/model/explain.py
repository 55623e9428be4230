"""Which phonemes weighed most in a prediction."""

from collections.abc import Mapping

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.dataset.observations import Observations
from vcd_mandarin.features.recording import LEFT_OUT
from vcd_mandarin.model.saved import Model
from vcd_mandarin.phones import FAMILIES, is_silence


def phoneme_weights(
    model: Model,
    one: Observations,
    families: Mapping[str, str],
    phone_of_frame: Ints,
    position_of_frame: Ints,
) -> Floats:
    """(phones,): the log odds that each adds to the likeliest class against the next, for one recording.

    A phoneme, family or position weighs what the odds lose when it is replaced by the training mean.
    The weight of a family or position is shared among its frames, and so among their phonemes.
    Averages over the whole recording belong to no phoneme.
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
    frame_labels = {name: labels for name, labels in frame_labels.items() if name in one.blocks}
    parts = [
        (table, part) for table, labels in frame_labels.items() for part in np.unique(labels) if part >= 0
    ]

    copies = one.take(np.zeros(1 + len(parts), dtype=int))
    for row, (table, part) in enumerate(parts, 1):
        copies.blocks[table].values[row, part] = np.nan
    scores = model.classifier.scores(model.features(copies))[:, 0] * model.classifier.inverse_temperature[0]
    second, first = np.argsort(scores[0])[-2:]
    margins = scores[:, first] - scores[:, second]

    weights = np.zeros(len(phones))
    for (table, part), loss in zip(parts, margins[0] - margins[1:], strict=True):
        members = phone_of_frame[frame_labels[table] == part]
        weights += loss * np.bincount(members, minlength=len(phones)) / len(members)
    return np.where([is_silence(phone) for phone in phones], 0, weights)
