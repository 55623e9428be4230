"""Turns entries into 16 kHz WAV files, in parallel, and remembers which are done."""

import contextlib
import dataclasses
import hashlib
import json
import wave
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from vcd_mandarin.cohort.audio.decode import decode
from vcd_mandarin.cohort.audio.waveform import to_mono
from vcd_mandarin.cohort.folder import is_audio
from vcd_mandarin.cohort.pipes import files_named, piped_audio
from vcd_mandarin.cohort.records import SAMPLE_RATE, BadAudio, Entry, Pipe, Sound, Source
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.tasks import heard_task
from vcd_mandarin.cohort.twins import fingerprint
from vcd_mandarin.progress import progress_bar

CACHE_FILE = "decoded.json"
# Raise this when the same file would be decoded differently.
_VERSION = 2
_WAV_HEADER_BYTES = 44


def input_files(source: Source) -> list[Path]:
    return files_named(source) if isinstance(source, Pipe) else [source]


class Converter:
    """Reuses the WAV files of the data directory `out`, and writes new ones to `scratch`."""

    def __init__(self, settings: CohortSettings, out: Path, scratch: Path) -> None:
        self._settings, self._scratch = settings, scratch
        self._earlier = _read_cache(out)
        self._keys: dict[Entry, str] = {}

    def convert(self, entries: Iterable[Entry], num_jobs: int) -> None:
        """Give each entry that has a source either its `sound` and `wav`, or a fault."""
        pending: dict[Source, list[Entry]] = defaultdict(list)
        for entry in entries:
            if entry.source is None:
                continue
            if key := self._key(entry, entry.source):
                self._keys[entry] = key
            if key in self._earlier:
                entry.sound, entry.wav = self._earlier[key]
            else:
                pending[entry.source].append(entry)

        # Threads suffice, since the libraries release the interpreter lock, and none can outlive the step.
        pool = ThreadPoolExecutor(num_jobs)
        try:
            with progress_bar("reading audio", len(pending)) as bar:
                for _ in pool.map(self._convert_source, pending, pending.values()):
                    bar.update()
        finally:
            pool.shutdown(cancel_futures=True)

    def cache(self, utterances: dict[str, Entry]) -> dict[str, object]:
        """The contents of CACHE_FILE for a data directory with these utterances."""
        return {
            self._keys[entry]: {"utterance": utterance, **dataclasses.asdict(entry.decoded)}
            for utterance, entry in utterances.items()
            if entry in self._keys
        }

    def _key(self, entry: Entry, source: Source) -> str:
        """A digest of all that the samples depend on; empty if that cannot be known."""
        files, settings = input_files(source), self._settings
        if isinstance(source, Pipe) and not any(
            is_audio(file.name) or file.suffix == ".ark" for file in files
        ):
            return ""
        try:
            stamps = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in map(Path.stat, files)]
        except OSError:
            return ""
        limits = settings.min_seconds, settings.max_seconds, settings.min_level_db
        return hashlib.sha256(ascii((_VERSION, source, entry.passage, stamps, limits)).encode()).hexdigest()

    def _convert_source(self, source: Source, entries: list[Entry]) -> None:
        opened = (
            piped_audio(source, self._scratch) if isinstance(source, Pipe) else contextlib.nullcontext(source)
        )
        try:
            with opened as path:
                for entry in entries:
                    try:
                        self._convert_passage(path, entry)
                    except BadAudio as bad:
                        entry.reject(bad.reason, bad.detail)
        except BadAudio as bad:
            for entry in entries:
                entry.reject(bad.reason, bad.detail)

    def _convert_passage(self, path: Path, entry: Entry) -> None:
        settings, passage, streamed = self._settings, entry.passage, isinstance(entry.source, Pipe)
        mono = to_mono(
            lambda: decode(path, passage, settings.max_seconds, streamed), passage.channel, settings
        )
        data = mono.samples.tobytes()
        entry.sound = Sound(
            digest=hashlib.sha256(data).hexdigest(),
            num_samples=len(mono.samples),
            sample_rate=mono.rate,
            codec=mono.codec,
            level_db=mono.level_db,
            clipped=mono.clipped,
            fingerprint=fingerprint(mono.samples),
            task=heard_task(mono.samples),
        )
        entry.wav = self._scratch / f"{id(entry)}.wav"
        with entry.wav.open("wb") as file, wave.open(file, "wb") as writer:
            writer.setparams((1, 2, SAMPLE_RATE, len(mono.samples), "NONE", ""))
            writer.writeframes(data)


def _read_cache(out: Path) -> dict[str, tuple[Sound, Path]]:
    """The earlier run's sounds whose WAV files are still whole."""
    found = {}
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        for key, facts in json.loads((out / CACHE_FILE).read_bytes()).items():
            wav = out / "wav" / f"{facts.pop('utterance')}.wav"
            sound = Sound(**facts)
            if wav.is_file() and wav.stat().st_size == _WAV_HEADER_BYTES + 2 * sound.num_samples:
                found[key] = sound, wav
    return found
