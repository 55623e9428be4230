"""Turns a feature set into one block, with the parts that the methods `features:NAME` select."""

from pathlib import Path

import numpy as np

from vcd_mandarin.archives import read_scp
from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.manifest import SPEECH, TASKS, read_manifest
from vcd_mandarin.own_features.matching import FeatureSet
from vcd_mandarin.phones import is_silence, read_phones, toneless

# Bounds the memory of stage 5: phonemes times columns.
_MAX_BY_PHONEME = 20_000
_NO_PHONEME, _NO_SPEECH = -1, -2


def pool_features(features: FeatureSet, data_dir: Path, aligned_dir: Path) -> Block:
    """A row for each of `features.items`. Speech and vowels have parts of their own.

    Frames give their mean and SD over the speech, and how each common phoneme departs from that mean.
    """
    task_of = {row["utterance"]: row["task"] for row in read_manifest(data_dir)}
    tasks = [task for task in TASKS if any(task_of[key] == task for key in features.items)]
    parts, phonemes = [f"whole_{task}" for task in tasks], {}
    if features.rate:
        units, labels = _frame_labels(aligned_dir, task_of)
        spoken = [labels[key] for key in features.items if task_of[key] == SPEECH]
        common = _common(spoken, len(units))[: max(_MAX_BY_PHONEME // len(features.columns), 1)]
        phonemes = {f"phoneme_{units[unit]}": unit for unit in sorted(common)}
        parts += [*(f"sd_{task}" for task in tasks), *phonemes]

    values = np.full((len(features.items), len(parts), len(features.columns)), np.nan, np.float32)
    for row, key in enumerate(features.items):
        frames, task = features.read(key), task_of[key]
        found = (
            _pooled(frames, labels[key], task, phonemes) if features.rate else {f"whole_{task}": frames[0]}
        )
        for part, vector in found.items():
            values[row, parts.index(part)] = vector
    return Block(features.columns, values, tuple(parts))


def _frame_labels(aligned_dir: Path, task_of: dict[str, str]) -> tuple[list[str], dict[str, Ints]]:
    """The phonemes without their tones, and that of each MFCC frame."""
    phones = read_phones(aligned_dir / "phones.txt")
    units, unit_of_phone = np.unique([toneless(phone) for phone in phones], return_inverse=True)
    unit_of_phone[[is_silence(phone) for phone in phones]] = _NO_PHONEME
    positions, labels = read_scp(aligned_dir / "positions.scp"), {}
    for key, phone_ids in read_scp(aligned_dir / "ali.scp").items():
        own = unit_of_phone[phone_ids - 1] if task_of[key] == SPEECH else _NO_PHONEME
        labels[key] = np.where(positions[key] >= 0, own, _NO_SPEECH)
    return units.tolist(), labels


def _common(labels: list[Ints], num_units: int) -> Ints:
    """The phonemes that at least half of the recordings have, the commonest first."""
    counts = np.zeros(num_units)
    for own in labels:
        counts[np.unique(own[own >= 0])] += 1
    order = np.argsort(-counts, kind="stable")
    return order[2 * counts[order] >= max(len(labels), 1)]


def _pooled(frames: Floats, labels: Ints, task: str, phonemes: dict[str, int]) -> dict[str, Floats]:
    """Both `frames` and `labels` are spread evenly over the recording. NaN is passed over."""
    aligned = np.ma.masked_invalid(
        frames[((np.arange(len(labels)) + 0.5) * len(frames) / len(labels)).astype(int)]
    )
    if not len(speech := aligned[labels != _NO_SPEECH].astype(np.float64)):
        return {}
    mean = speech.mean(axis=0)
    found = {f"whole_{task}": mean, f"sd_{task}": speech.std(axis=0)}
    found |= {
        part: aligned[labels == unit].mean(axis=0) - mean for part, unit in phonemes.items() if unit in labels
    }
    return {part: vector.filled(np.nan) for part, vector in found.items()}
