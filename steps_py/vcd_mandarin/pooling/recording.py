"""All that stage 3 computes from one recording."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.phones import FAMILIES, family_of, is_silence
from vcd_mandarin.pooling import voice
from vcd_mandarin.pooling.frames import Pooled, digital_silence, pool_by_phone, ppg_frame_of
from vcd_mandarin.pooling.profile import (
    NOWHERE,
    NUM_STRETCHES,
    Profile,
    equal_stretches,
    make_profile,
    memberships,
)
from vcd_mandarin.pooling.settings import PoolSettings
from vcd_mandarin.script.align import ScriptAligner
from vcd_mandarin.script.text import Script

_LEVEL, _TILT = voice.MEASURES.index("level"), voice.MEASURES.index("tilt")
# Frames this many dB below the loud ones are pauses, whatever the acoustic model says.
_SPEECH_FLOOR = -40
# The model takes closures and breathy onsets for silence, so this many seconds around its speech count too.
_SPEECH_MARGIN = 0.1


@dataclass(frozen=True)
class Analysis:
    phone_of_frame: Ints  # PPG columns, for each MFCC frame
    position_of_frame: Ints  # the syllable of the script or the stretch of the speech; NOWHERE in pauses
    pooled: Pooled
    whole: Floats
    profile: Profile
    checks: dict[str, object]  # a row of recordings.tsv


class Analyser:
    """Shifts are in seconds."""

    def __init__(
        self,
        settings: PoolSettings,
        phones: Sequence[str],
        script: Script | None,
        shift: float,
        ppg_shift: float,
    ) -> None:
        self._settings, self._shift, self._ppg_shift = settings, shift, ppg_shift
        self._silent = np.array([is_silence(phone) for phone in phones])
        self._families = np.array([family_of(phone) for phone in phones])[:, None] == np.array(FAMILIES)
        self._aligner = ScriptAligner(script, phones, ppg_shift) if script else None
        self._num_positions = len(script.syllables) if script else NUM_STRETCHES

    def analyse(self, mfcc: Floats, ppg: Floats, samples: Floats) -> Analysis:
        """Raises ValueError if the three cannot be of one recording, or if it holds no sound."""
        self._check(mfcc, ppg, samples)
        audible = ~digital_silence(mfcc)
        if not audible.any():
            raise ValueError("it is digital silence throughout")
        in_ppg = ppg_frame_of(len(mfcc), self._shift, len(ppg), self._ppg_shift)
        measures = voice.measure_voice(samples)
        measures = measures[ppg_frame_of(len(mfcc), self._shift, len(measures), voice.SHIFT)]

        heard = ppg.argmax(axis=1)[in_ppg]
        is_phone = audible & ~self._silent[heard] & (measures[:, _LEVEL] > _SPEECH_FLOOR)
        margin = round(_SPEECH_MARGIN / self._shift)
        near_phone = np.convolve(~self._silent[heard], np.ones(2 * margin + 1))[margin:][: len(mfcc)] > 0
        is_speech = audible & near_phone & (measures[:, _LEVEL] > _SPEECH_FLOOR)
        phone, position, agreement = heard, equal_stretches(is_speech), np.nan
        if self._aligner:
            alignment = self._aligner.align(ppg)
            position, agreement = alignment.syllable_of_frame[in_ppg], alignment.agreement
            if self._settings.frame_labels == "script":
                phone = alignment.phone_of_frame[in_ppg]

        num_phones = len(self._silent)
        weights = ppg[in_ppg[audible]] if self._settings.pooling == "posterior" else None
        pooled = pool_by_phone(mfcc[audible], phone[audible], num_phones, weights)
        descriptors = np.hstack([mfcc, measures]).astype(np.float64)
        parts = (
            memberships(phone[is_speech], num_phones),
            (ppg @ self._families)[in_ppg[is_speech]],
            memberships(position[is_speech], self._num_positions),
        )
        profile = make_profile(descriptors[is_speech], self._shift, parts)
        loud_tilt = measures[measures[:, _LEVEL] > _SPEECH_FLOOR / 2, _TILT]
        checks: dict[str, object] = {
            "speech_seconds": float(is_phone.sum() * self._shift),
            "distinct_phones": len(np.unique(heard[is_phone])),
            "tilt_range_db": float(np.ptp(np.percentile(loud_tilt, [5, 95]))),
            "agreement": agreement,
            "is_reading": ("yes" if agreement >= self._settings.min_agreement else "no")
            if self._aligner
            else "",
        }
        whole = mfcc[audible].mean(axis=0, dtype=np.float64)
        return Analysis(phone, np.where(audible, position, NOWHERE), pooled, whole, profile, checks)

    def _check(self, mfcc: Floats, ppg: Floats, samples: Floats) -> None:
        if ppg.shape[1] != len(self._silent):
            raise ValueError(f"expected a PPG of {len(self._silent)} phones, found {ppg.shape[1]}")
        if not (np.isfinite(mfcc).all() and np.isfinite(ppg).all()):
            raise ValueError("its MFCCs or PPG hold values that are not finite")
        seconds = len(mfcc) * self._shift, len(ppg) * self._ppg_shift, len(samples) / voice.RATE
        if np.ptp(seconds) > 0.3 + self._shift:
            raise ValueError("its MFCCs, PPG and audio last {:.2f}, {:.2f} and {:.2f} s".format(*seconds))
