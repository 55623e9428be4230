"""One recording with its frames labelled, as every extractor receives it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vcd_mandarin.arrays import Bools, Floats, Ints
from vcd_mandarin.cohort.tasks import heard_task
from vcd_mandarin.dataset.manifest import SPEECH
from vcd_mandarin.features import voice
from vcd_mandarin.features.frames import digital_silence, ppg_frame_of
from vcd_mandarin.features.settings import PoolSettings
from vcd_mandarin.phones import FAMILIES, is_silence
from vcd_mandarin.script.align import ScriptAligner
from vcd_mandarin.script.text import Script

# Without a script, the positions are this many equal stretches of the speech.
NUM_STRETCHES = 10
NOWHERE = -1
# The position of a frame of other speech than the reading.
LEFT_OUT = -2

_LEVEL, _TILT = voice.MEASURES.index("level"), voice.MEASURES.index("tilt")
# Frames this many dB below the loud ones are pauses, whatever the acoustic model says.
_SPEECH_FLOOR = -40
# The model takes closures and breathy onsets for silence, so this many seconds around its speech count too.
_SPEECH_MARGIN = 0.1


@dataclass(frozen=True)
class Parts:
    """A way to divide the speech: into phones, families of phones or positions in the text."""

    names: tuple[str, ...]
    weights: Bools | Floats  # (frames of speech, parts)

    def pool(self, frames: Floats) -> Floats:
        """(parts, columns): the means of `frames` (frames of speech, columns); NaN for a part not heard."""
        totals = self.weights.sum(axis=0, dtype=np.float64)[:, None]
        return np.asarray(self.weights.T @ frames / np.where(totals > 0.5, totals, np.nan))


@dataclass(frozen=True)
class Recording:
    """Where the script was found, other speech than its reading is cut out of the samples and the frames.

    From `mfcc` to `position_of_frame`, each array has a row for each MFCC frame that is kept.
    """

    settings: PoolSettings
    task: str
    shift: float  # seconds from one MFCC frame to the next
    phones: tuple[str, ...]
    samples: Floats  # at 16 kHz, on the 16-bit scale
    ppg: Floats  # (PPG frames, phones)
    mfcc: Floats
    measures: Floats  # voice.MEASURES
    ppg_frame: Ints
    audible: Bools  # not digital silence
    is_speech: Bools
    phone_of_frame: Ints  # indices into `phones`
    position_of_frame: Ints  # the syllable of the script or the stretch of the speech; NOWHERE in pauses
    parts: dict[str, Parts]  # "phone", "family" and "position"
    labels: dict[str, Ints]  # "ali" (phone ids) and "positions", for every frame of the uncut recording
    checks: dict[str, object]  # its row of recordings.tsv
    encoder: Path | None = None  # the folder that `import-encoder` wrote

    @property
    def mfcc_names(self) -> tuple[str, ...]:
        return tuple(f"mfcc_{index}" for index in range(self.mfcc.shape[1]))


def _equal_stretches(is_speech: Bools) -> Ints:
    """Each frame's stretch of the speech, or NOWHERE."""
    rank = np.cumsum(is_speech) - 0.5
    return np.where(is_speech, rank * NUM_STRETCHES // max(is_speech.sum(), 1), NOWHERE).astype(np.int32)


def _cut(samples: Floats, kept: Bools, shift: float) -> Floats:
    """The samples of the frames that are `kept`. The last frame also has those after it."""
    if kept.all():
        return samples
    starts = np.minimum(np.round(np.arange(len(kept)) * shift * voice.RATE).astype(int), len(samples))
    return np.asarray(samples[np.repeat(kept, np.diff(starts, append=len(samples)))])


class Analyser:
    """`phones` gives the family of each of the PPG's columns, in order. Shifts are in seconds."""

    def __init__(
        self,
        settings: PoolSettings,
        phones: Mapping[str, str],
        script: Script | None,
        shift: float,
        ppg_shift: float,
    ) -> None:
        self._settings, self._shift, self._ppg_shift = settings, shift, ppg_shift
        self._phones = tuple(phones)
        self._silent = np.array([is_silence(phone) for phone in phones])
        self._families = np.array(list(phones.values()))[:, None] == np.array(FAMILIES)
        self._aligner = ScriptAligner(script, self._phones, ppg_shift) if script else None
        kind, count = ("syllable", len(script.syllables)) if script else ("tenth", NUM_STRETCHES)
        self._positions = tuple(f"{kind}_{place}" for place in range(count))

    def analyse(self, mfcc: Floats, ppg: Floats, samples: Floats, task: str = SPEECH) -> Recording:
        """Raises ValueError if the three cannot be of one recording, or if it holds no sound."""
        self._check(mfcc, ppg, samples)
        audible = ~digital_silence(mfcc)
        if not audible.any():
            raise ValueError("it is digital silence throughout")
        ppg_frame = ppg_frame_of(len(mfcc), self._shift, len(ppg), self._ppg_shift)
        heard = ppg.argmax(axis=1)[ppg_frame]
        phone, position, kept = heard, np.full(len(mfcc), NOWHERE), np.ones(len(mfcc), bool)
        agreement, is_reading = np.nan, ""
        aligner = self._aligner if task == SPEECH else None
        if aligner:
            alignment = aligner.align(ppg)
            position, agreement = alignment.syllable_of_frame[ppg_frame], alignment.agreement
            is_reading = "yes" if agreement >= self._settings.min_agreement else "no"
            if is_reading == "yes":
                kept = ~alignment.outside[ppg_frame]
            if self._settings.frame_labels == "script":
                phone = alignment.phone_of_frame[ppg_frame]
        left_out = audible & ~kept & ~self._silent[heard]

        # Cutting comes first, since the level and the range of pitch are measured against the whole.
        samples = _cut(samples, kept, self._shift)
        mfcc, ppg_frame, audible, heard = mfcc[kept], ppg_frame[kept], audible[kept], heard[kept]
        measures = voice.measure_voice(samples)
        measures = measures[ppg_frame_of(len(mfcc), self._shift, len(measures), voice.SHIFT)]
        is_loud = audible & (measures[:, _LEVEL] > _SPEECH_FLOOR)
        margin = round(_SPEECH_MARGIN / self._shift)
        near_phone = np.convolve(~self._silent[heard], np.ones(2 * margin + 1))[margin:][: len(mfcc)] > 0
        is_phone, is_speech = is_loud & ~self._silent[heard], is_loud & (near_phone | (task != SPEECH))
        labels = {"ali": phone + 1, "positions": np.full(len(kept), LEFT_OUT)}
        phone, position = phone[kept], position[kept] if aligner else _equal_stretches(is_speech)
        labels["positions"][kept] = np.where(audible, position, NOWHERE)

        loud_tilt = measures[measures[:, _LEVEL] > _SPEECH_FLOOR / 2, _TILT]
        return Recording(
            self._settings,
            task,
            self._shift,
            self._phones,
            samples,
            ppg,
            mfcc,
            measures,
            ppg_frame,
            audible,
            is_speech,
            phone_of_frame=phone,
            position_of_frame=labels["positions"][kept],
            parts={
                "phone": Parts(self._phones, phone[is_speech, None] == np.arange(len(self._phones))),
                "family": Parts(FAMILIES, (ppg @ self._families)[ppg_frame[is_speech]]),
                "position": Parts(
                    self._positions, position[is_speech, None] == np.arange(len(self._positions))
                ),
            },
            labels=labels,
            checks={
                "speech_seconds": float(is_phone.sum() * self._shift),
                "distinct_phones": len(np.unique(heard[is_phone])),
                "tilt_range_db": float(np.ptp(np.percentile(loud_tilt, [5, 95]))),
                "agreement": agreement,
                "is_reading": is_reading,
                "left_out_seconds": float(left_out.sum() * self._shift),
                "sounds_like": "" if task == SPEECH else heard_task(samples.astype(np.int16)),
            },
        )

    def _check(self, mfcc: Floats, ppg: Floats, samples: Floats) -> None:
        if ppg.shape[1] != len(self._silent):
            raise ValueError(f"expected a PPG of {len(self._silent)} phones, found {ppg.shape[1]}")
        if not (np.isfinite(mfcc).all() and np.isfinite(ppg).all()):
            raise ValueError("its MFCCs or PPG hold values that are not finite")
        seconds = len(mfcc) * self._shift, len(ppg) * self._ppg_shift, len(samples) / voice.RATE
        if np.ptp(seconds) > 0.3 + self._shift:
            raise ValueError("its MFCCs, PPG and audio last {:.2f}, {:.2f} and {:.2f} s".format(*seconds))
