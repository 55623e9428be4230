"""Alignment of a phonetic posteriorgram to the script that was read.

Each syllable is three states: its initial, its final and an optional pause. Outside the script, a background
model takes whatever else is heard, so a reader may skip, repeat or misread.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.errors import UserError
from vcd_mandarin.phones import is_silence
from vcd_mandarin.script.evidence import confirm_stretch, needs_second_hearing
from vcd_mandarin.script.reading import Found, one_reading, other_speech
from vcd_mandarin.script.text import NO_SYLLABLE, Reading, Script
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
# The cost in nats a frame of a unit that is said with the accent, or that runs on in place of erhua.
_VARIANT_COST = 0.3


@dataclass(frozen=True)
class ScriptAlignment:
    """For each PPG frame, a phone (column) and a syllable of the script.

    In pauses and outside the script, the syllable is -1 and the phone is the most probable one.
    `agreement` is the share of the script's syllables that were found. `outside` marks the frames of other
    speech than the reading, if the script asks for one reading and any of it was found.
    """

    phone_of_frame: Ints
    syllable_of_frame: Ints
    agreement: float
    outside: Bools


def check_fit(script: Script, phones: Sequence[str]) -> None:
    """Raises UserError unless the phones spell the script. Tones may be merged, and a few units missing."""
    if all(phone.isdecimal() or is_silence(phone) for phone in phones):
        raise UserError(
            "the acoustic model's phones are only numbered, so no script can be aligned. "
            "Use --script none, or name the model's phones.txt by --phones"
        )
    units = sorted(script.units - PLACEHOLDERS)
    present = likeness(phones, units, script.spellings)[1].any(axis=0)
    missing = [unit for unit, found in zip(units, present, strict=True) if not found]
    if len(missing) > (1 - _MIN_SHARE_OF_UNITS) * len(units):
        lacking = "the acoustic model, by its lexicon," if script.spellings else "the acoustic model"
        raise UserError(
            f"{lacking} lacks {len(missing)} of the script's {len(units)} initials and finals "
            f"(such as {', '.join(missing[:5])}). Name the lexicon that it was trained with by --lexicon, "
            "or use --script none"
        )


class ScriptAligner:
    """Aligns PPGs whose columns are `phones` and whose frames are `frame_shift` seconds apart."""

    def __init__(self, script: Script, phones: Sequence[str], frame_shift: float = _FRAME_SECONDS) -> None:
        check_fit(script, phones)
        self._script = script
        self._units = sorted(script.units.union(*script.accent.values()))
        self._stride = max(1, round(_FRAME_SECONDS / frame_shift))
        self._silent = np.array([is_silence(phone) for phone in phones])
        self._likeness = likeness(phones, self._units, script.spellings).astype(np.float32)
        self._readings: list[Ints] = []
        for syllable in script.syllables:
            self._readings.append(self._columns_of(syllable.readings))
        # A state accepts its unit from any reading; states with the same units share a column of scores.
        accepted = [
            tuple(np.unique(readings[:, part])) for readings in self._readings for part in (_INITIAL, _FINAL)
        ]
        self._unit_sets = sorted(set(accepted))
        columns = np.array([self._unit_sets.index(unit_set) for unit_set in accepted]).reshape(-1, 2)
        self._chain = _build_chain(script, columns, pause_column=len(self._unit_sets))

    def _columns_of(self, readings: Sequence[Reading]) -> Ints:
        """(readings, 2) for the next syllable. Where it may have none, the final before it runs on."""
        columns = [[self._units.index(unit) for unit in reading] for reading in readings if reading]
        if NO_SYLLABLE in readings:
            finals = self._readings[-1][:, _FINAL] % len(self._units)
            columns += [[final + len(self._units)] * 2 for final in finals]
        return np.array(columns)

    def align(self, ppg: Floats) -> ScriptAlignment:
        """Align `ppg` (frames, phones), whose rows sum to 1."""
        coarse, length = _average_frames(ppg, self._stride), len(self._readings)
        unit_scores, pause_scores, background = self._score(coarse)
        unit_scores = self._with_variants(unit_scores)
        columns = [unit_scores[:, unit_set].max(axis=1) for unit_set in self._unit_sets]
        path, found = self._search(np.column_stack([*columns, pause_scores]), background)
        outside = np.zeros(len(coarse), bool)
        if self._script.one_reading and found:
            found = one_reading(found, length)
            outside = other_speech(found, 1 - coarse[:, self._silent].sum(axis=1), length)
        phone, syllable = self._label(coarse, unit_scores, found, path % 3)
        phone, syllable = (np.repeat(values, self._stride)[: len(ppg)] for values in (phone, syllable))
        return ScriptAlignment(
            phone_of_frame=np.where(phone < 0, ppg.argmax(axis=1), phone),
            syllable_of_frame=syllable,
            agreement=len({item.syllable for item in found}) / length,
            outside=np.repeat(outside, self._stride)[: len(ppg)],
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

    def _with_variants(self, plain: Floats) -> Floats:
        """(frames, 2 * units): each unit's score with or without the accent, then for running on."""
        scores = np.hstack([plain, plain - _VARIANT_COST])
        for unit, heard in self._script.accent.items():
            column = self._units.index(unit)
            others = [self._units.index(other) + len(self._units) for other in heard]
            scores[:, column] = scores[:, [column, *others]].max(axis=1)
        return scores

    def _search(self, scores: Floats, background: Floats) -> tuple[Ints, list[Found]]:
        """The state of each frame, and the syllables on that path that are no chance fits."""
        path, length = best_path(self._chain, scores, background), len(self._readings)
        found: list[Found] = []
        for stretch in self._stretches(path, scores):
            confirmed = confirm_stretch(np.array([item.evidence for item in stretch]), length)
            found += compress(stretch, confirmed)
        if needs_second_hearing([item.evidence for item in found], length):
            whole = path_of_whole_reading(self._chain, scores - background[:, None])
            if whole is not None:
                return whole, next(self._stretches(whole, scores))
        return path, found

    def _stretches(self, path: Ints, scores: Floats) -> Iterator[list[Found]]:
        """The syllables of each unbroken stretch of `path`."""
        move = np.diff(path)
        jumps = np.flatnonzero((move < 0) | (move > 2) | ((path[:-1] < 0) & (move > 0))) + 1
        for stretch in np.split(np.arange(len(path)), jumps):
            frames = stretch[(path[stretch] >= 0) & (path[stretch] % 3 != _PAUSE)]
            if not len(frames):
                continue
            states, first, state, lengths = np.unique(path[frames], True, True, True)
            means = np.bincount(state, scores[frames, self._chain.column[path[frames]]]) / lengths
            starts = frames[first]
            syllables = states[::2] // 3, starts[::2], (starts + lengths)[1::2], means[::2] + means[1::2]
            yield list(map(Found, *(values.tolist() for values in syllables)))

    def _label(self, ppg: Floats, unit_scores: Floats, found: list[Found], part: Ints) -> tuple[Ints, Ints]:
        """The phone and the syllable of each frame, by its best reading; -1 where the script names none."""
        phone, syllable = np.full((2, len(ppg)), -1)
        for item in found:
            syllable[item.start : item.end] = item.syllable
        for frames in np.split(np.arange(len(ppg)), np.flatnonzero(np.diff(syllable)) + 1):
            if not len(frames) or (index := syllable[frames[0]]) < 0:
                continue
            readings = self._readings[index]
            best = readings[unit_scores[frames, readings[:, part[frames]]].sum(axis=1).argmax()]
            for state, unit in enumerate(best):
                own = frames[part[frames] == state]
                phone[own] = self._phones_for(unit % len(self._units), ppg[own])
            if best[_FINAL] >= len(self._units):  # erhua, with no syllable of its own
                syllable[frames] = index - 1
        return phone, syllable

    def _phones_for(self, unit: int, ppg: Floats) -> Ints | int:
        """The model's phone for `unit` in each frame, or else the tone of it that they are most like."""
        for candidates in self._likeness[:2, :, unit]:
            if len(columns := np.flatnonzero(candidates)):
                if self._script.spellings:
                    return np.asarray(columns[ppg[:, columns].argmax(axis=1)])
                return int(columns[ppg[:, columns].sum(axis=0).argmax()])
        return -1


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
