"""Alignment of a phonetic posteriorgram to the script that was read.

Each syllable is three states: its initial, its final and an optional pause. Outside the script, a background
model takes whatever else is heard, so a reader may skip, repeat or misread.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.errors import UserError
from vcd_mandarin.phones import is_silence
from vcd_mandarin.script.evidence import confirm_stretch, needs_second_hearing
from vcd_mandarin.script.text import Script
from vcd_mandarin.script.units import PLACEHOLDERS, likeness
from vcd_mandarin.script.viterbi import Chain, best_path
from vcd_mandarin.script.whole import path_of_whole_reading

_INITIAL, _FINAL, _PAUSE = range(3)
_MIN_SHARE_OF_UNITS = 0.9

# Scores and costs are set for frames of this length. Shorter ones are averaged up to it.
_FRAME_SECONDS = 0.03
# The weight of each level of `likeness`, and what is left for a frame that is like nothing in the unit.
_LIKENESS_WEIGHTS = np.array([0.15, 0.25, 0.2, 0.2, 0.1])
_FLOOR = 0.1
# A short recording says little about how often each phone is heard, so this many even frames are added.
_PRIOR_FRAMES = 50
# The likelihood of silence and of speech (such as a breath) in a pause, against speech in the background.
_SILENCE_GAIN = 4.0
_SPEECH_IN_PAUSE = 0.4
# Costs in nats: of a pause inside a phrase, and of leaving or joining the script at and inside a phrase.
_PAUSE_COST = 2.0
_PHRASE_JUMP_COST = 10.0
_SYLLABLE_JUMP_COST = 16.0


@dataclass(frozen=True)
class ScriptAlignment:
    """For each PPG frame, a phone (column) and a syllable of the script.

    In pauses and outside the script, the syllable is -1 and the phone is the most probable one.
    `agreement` is the share of the script's syllables that were found.
    """

    phone_of_frame: Ints
    syllable_of_frame: Ints
    agreement: float


def fits(script: Script, phones: Sequence[str]) -> bool:
    """Whether the phones are AISHELL-1's units, or near enough: tones may be merged, and a few missing."""
    missing, needed = _missing_units(script, phones)
    return len(missing) <= (1 - _MIN_SHARE_OF_UNITS) * needed


def _missing_units(script: Script, phones: Sequence[str]) -> tuple[list[str], int]:
    """The script's units that the model has in no tone, and the number that it should have."""
    units = sorted(script.units - PLACEHOLDERS)
    present = likeness(phones, units)[1].any(axis=0)
    return [unit for unit, found in zip(units, present, strict=True) if not found], len(units)


class ScriptAligner:
    """Aligns PPGs whose columns are `phones` and whose frames are `frame_shift` seconds apart."""

    def __init__(self, script: Script, phones: Sequence[str], frame_shift: float = _FRAME_SECONDS) -> None:
        if not fits(script, phones):
            missing, needed = _missing_units(script, phones)
            raise UserError(
                f"the acoustic model lacks {len(missing)} of the script's {needed} units "
                f"(such as {', '.join(missing[:5])}); use a model with AISHELL-1's units, or --script none"
            )
        units = sorted(script.units)
        self._stride = max(1, round(_FRAME_SECONDS / frame_shift))
        self._silent = np.array([is_silence(phone) for phone in phones])
        self._likeness = likeness(phones, units).astype(np.float32)
        self._readings = [
            np.array([[units.index(unit) for unit in reading] for reading in syllable.readings])
            for syllable in script.syllables
        ]
        # A state accepts its unit from any reading; states with the same units share a column of scores.
        accepted = [
            tuple(np.unique(readings[:, part])) for readings in self._readings for part in (_INITIAL, _FINAL)
        ]
        self._unit_sets = sorted(set(accepted))
        columns = np.array([self._unit_sets.index(unit_set) for unit_set in accepted]).reshape(-1, 2)
        self._chain = _build_chain(script, columns, pause_column=len(self._unit_sets))

    def align(self, ppg: Floats) -> ScriptAlignment:
        """Align `ppg` (frames, phones), whose rows sum to 1."""
        coarse = _average_frames(ppg, self._stride)
        unit_scores, pause_scores, background = self._score(coarse)
        columns = [unit_scores[:, unit_set].max(axis=1) for unit_set in self._unit_sets]
        scores = np.column_stack([*columns, pause_scores])
        path, syllable = self._search(scores, background)
        phone = self._choose_phones(coarse, unit_scores, syllable, path % 3)
        syllable, phone = (np.repeat(values, self._stride)[: len(ppg)] for values in (syllable, phone))
        found = len(np.unique(syllable[syllable >= 0]))
        return ScriptAlignment(
            np.where(phone < 0, ppg.argmax(axis=1), phone), syllable, found / len(self._readings)
        )

    def _score(self, ppg: Floats) -> tuple[Floats, Floats, Floats]:
        """Log scores of each unit (frames, units), of a pause (frames,) and of the background (frames,).

        A posterior is divided by its mean over the recording. That removes what the model hears everywhere in
        an unfamiliar voice, and scores a vague frame near 0 for every unit instead of low for all.
        """
        silence = ppg[:, self._silent].sum(axis=1)
        speech = np.where(self._silent, 0, ppg)
        prior = speech.sum(axis=0) + _PRIOR_FRAMES / ppg.shape[1]
        class_prior = (prior / prior.sum()) @ self._likeness
        weights = _LIKENESS_WEIGHTS[:, None] / np.maximum(class_prior, 1e-9)
        ratio = speech @ (self._likeness * weights[:, None, :]).sum(axis=0).astype(np.float32) + _FLOOR
        quiet = _SILENCE_GAIN * silence
        return np.log(ratio), np.log(quiet + _SPEECH_IN_PAUSE * (1 - silence)), np.log(quiet + 1 - silence)

    def _search(self, scores: Floats, background: Floats) -> tuple[Ints, Ints]:
        """The state of each frame, and its syllable: -1 in pauses, outside the script, and in chance fits."""
        path = best_path(self._chain, scores, background)
        syllable, evidence = self._confirm(path, scores[np.arange(len(path)), self._chain.column[path]])
        if needs_second_hearing(evidence, len(self._readings)):
            whole = path_of_whole_reading(self._chain, scores - background[:, None])
            if whole is not None:
                return whole, np.where(_is_spoken(whole), whole // 3, -1)
        return path, syllable

    def _confirm(self, path: Ints, score_on_path: Floats) -> tuple[Ints, list[float]]:
        """The confirmed syllable of each frame, and the evidence for each one that was confirmed."""
        syllable, kept = np.full(len(path), -1), []
        move = np.diff(path)
        jumps = np.flatnonzero((move < 0) | (move > 2) | ((path[:-1] < 0) & (move > 0))) + 1
        for stretch in np.split(np.arange(len(path)), jumps):
            frames = stretch[_is_spoken(path[stretch])]
            if not len(frames):
                continue
            _, unit = np.unique(path[frames], return_inverse=True)
            unit_means = np.bincount(unit, score_on_path[frames]) / np.bincount(unit)
            evidence = unit_means.reshape(-1, 2).sum(axis=1)
            confirmed = confirm_stretch(evidence, len(self._readings))
            syllable[frames] = np.where(confirmed[unit // 2], path[frames] // 3, -1)
            kept += evidence[confirmed].tolist()
        return syllable, kept

    def _choose_phones(self, ppg: Floats, unit_scores: Floats, syllable: Ints, part: Ints) -> Ints:
        """The phone of each frame by the best reading of its syllable; -1 where the script names none."""
        phone = np.full(len(ppg), -1)
        for frames in np.split(np.arange(len(ppg)), np.flatnonzero(np.diff(syllable)) + 1):
            if not len(frames) or syllable[frames[0]] < 0:
                continue
            readings = self._readings[syllable[frames[0]]]
            best = unit_scores[frames, readings[:, part[frames]]].sum(axis=1).argmax()
            for state, unit in enumerate(readings[best]):
                own = frames[part[frames] == state]
                phone[own] = self._phone_for(unit, ppg[own])
        return phone

    def _phone_for(self, unit: int, ppg: Floats) -> int:
        """The model's phone for `unit`, or else the tone of it that these frames are most like."""
        for candidates in self._likeness[:2, :, unit]:
            if len(columns := np.flatnonzero(candidates)):
                return int(columns[ppg[:, columns].sum(axis=0).argmax()])
        return -1


def _is_spoken(path: Ints) -> Bools:
    return np.asarray((path >= 0) & (path % 3 != _PAUSE))


def _build_chain(script: Script, columns: Ints, pause_column: int) -> Chain:
    """`columns` (syllables, 2) says which column scores each initial and final."""
    phrase = np.array([syllable.phrase for syllable in script.syllables])
    # Element i is the gap before syllable i; the last is the end of the script.
    between_phrases = np.diff(phrase, prepend=-1, append=-1) != 0
    jump = np.where(between_phrases, _PHRASE_JUMP_COST, _SYLLABLE_JUMP_COST)
    jump[[0, -1]] = 0
    step = np.zeros((len(phrase), 3))
    skip, join, leave = np.full((3, len(phrase), 3), np.inf)
    step[:, _PAUSE] = np.where(between_phrases[1:], 0, _PAUSE_COST)
    skip[:, _INITIAL] = 0
    join[:, _INITIAL] = jump[:-1]
    leave[:, _FINAL] = jump[1:]
    column = np.column_stack([columns, np.full(len(phrase), pause_column)])
    return Chain(column.ravel(), step.ravel(), skip.ravel(), join.ravel(), leave.ravel())


def _average_frames(ppg: Floats, stride: int) -> Floats:
    if stride == 1:
        return ppg
    starts = np.arange(0, len(ppg), stride)
    lengths = np.diff(starts, append=len(ppg)).astype(ppg.dtype)
    return np.asarray(np.add.reduceat(ppg, starts) / lengths[:, None])
