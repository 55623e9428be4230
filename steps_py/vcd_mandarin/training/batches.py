"""Training batches: rows of equal length, each spliced from one speaker's utterances and then disguised."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import Dataset

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.training.augment import augment
from vcd_mandarin.training.features import PITCH_SLOPES
from vcd_mandarin.training.random_shapes import drift, log_uniform
from vcd_mandarin.training.store import UNALIGNED, Stored
from vcd_mandarin.training.units import IS_FINAL, SILENCE, TONE_OF_UNIT

ROWS = 12
VIEWS = 2  # each row is heard in this many disguises, and the loss asks them to agree
ROW_FRAMES = 384
SYNTHETIC_WEIGHT = 0.7  # how often a synthetic second is drawn, against a real one
SPLICED_SHARE = 0.5  # rows made of a few syllables at a time, so that sentences are not learnt by heart
PAUSE_SHARE = 0.04  # pieces that are followed by a long pause
TEMPO_RANGE = (0.72, 1.35)
SLOW_SHARE, SLOW_TEMPO_RANGE = 0.12, (0.42, 0.72)


class Batches(Dataset[tuple[Tensor, Tensor]]):
    """Item n is the features (ROWS * VIEWS, ROW_FRAMES, inputs) and labels of update n, and depends only
    on n. The views of a row are neighbours."""

    def __init__(self, store: Sequence[Stored]) -> None:
        self.utterances = [utterance for utterance in store if utterance.labels[0] != UNALIGNED]
        self.by_speaker: dict[tuple[str, str], list[Stored]] = defaultdict(list)
        for utterance in self.utterances:
            self.by_speaker[utterance.corpus, utterance.speaker].append(utterance)
        weights = [len(u.labels) * (SYNTHETIC_WEIGHT if u.synthetic else 1.0) for u in self.utterances]
        self.chance = np.array(weights) / sum(weights)

    def __getitem__(self, update: int) -> tuple[Tensor, Tensor]:
        rng = np.random.default_rng(update)
        features, labels = [], []
        for index in rng.choice(len(self.utterances), ROWS, p=self.chance):
            drawn = self.utterances[index]
            frames, row_labels = splice_row(self.by_speaker[drawn.corpus, drawn.speaker], rng)
            features += [augment(frames, row_labels == SILENCE, rng) for _ in range(VIEWS)]
            labels += [row_labels] * VIEWS
        return torch.from_numpy(np.stack(features)), torch.from_numpy(np.stack(labels).astype(np.int64))


def splice_row(utterances: Sequence[Stored], rng: Generator) -> tuple[Floats, Ints]:
    """ROW_FRAMES stored frames and their labels, cut between syllables and played at a random tempo."""
    tempo = log_uniform(rng, *(SLOW_TEMPO_RANGE if rng.random() < SLOW_SHARE else TEMPO_RANGE))
    spliced = rng.random() < SPLICED_SHARE
    frames, labels, length = [], [], 0
    while length < ROW_FRAMES:
        utterance = utterances[int(rng.integers(len(utterances)))]
        cuts = _syllable_edges(utterance.labels)
        first = rng.integers(len(cuts) - 1) if spliced or rng.random() < 0.6 else 0
        last = min(int(first + rng.integers(2, 7)), len(cuts) - 1) if spliced else -1
        times = _play(cuts[first], cuts[last], tempo, rng)
        if rng.random() < PAUSE_SHARE:
            times = np.append(times, _pause(utterance.labels, rng))
        times = times[: ROW_FRAMES - length]
        frames.append(utterance.frames[times])
        labels.append(utterance.labels[times])
        length += len(times)
    row = torch.from_numpy(np.concatenate(frames)).float().numpy()
    row[:, PITCH_SLOPES] *= tempo
    return row, np.concatenate(labels)


def _play(start: int, stop: int, tempo: float, rng: Generator) -> Ints:
    """At most ROW_FRAMES frame numbers from `start` to `stop`, at a tempo that varies from phone to phone."""
    steps = tempo * np.exp(rng.uniform(0, 0.25) * drift(rng, ROW_FRAMES, 10))
    times: Ints = (start + np.cumsum(steps) - steps).astype(int)
    return times[times < stop]


def _syllable_edges(labels: Ints) -> Ints:
    """Where a row may be cut. A third tone stays with a following one, which makes it sound like a second."""
    starts = np.flatnonzero(np.diff(labels.astype(int), prepend=-1))
    units = labels[starts]
    third = np.pad(TONE_OF_UNIT[units] == 3, 1)
    free = ~IS_FINAL[units] & ~(third[:-2] & third[2:])
    return np.append(starts[free], len(labels))


def _pause(labels: Ints, rng: Generator) -> Ints:
    """Frame numbers that repeat the utterance's own silence for up to 2 s."""
    silent = np.flatnonzero(labels == SILENCE)
    return np.resize(silent, rng.integers(30, 200)) if len(silent) else silent
