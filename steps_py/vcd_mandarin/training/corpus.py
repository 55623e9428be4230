"""Finding the transcribed recordings of a training corpus."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pypinyin import Style, lazy_pinyin

from vcd_mandarin.errors import UserError
from vcd_mandarin.script.pinyin import syllable_units

AISHELL_TRANSCRIPT = "transcript/aishell_transcript_v0.8.txt"
AUDIO_SUFFIXES = (".wav", ".flac", ".opus")


@dataclass(frozen=True)
class Utterance:
    name: str
    speaker: str
    audio: Path
    units: tuple[str, ...]


@dataclass(frozen=True)
class Corpus:
    utterances: list[Utterance]
    untranscribed: int  # recordings with no line in the transcript
    unspellable: int  # recordings whose line is not all Mandarin syllables

    def summary(self) -> str:
        return (
            f"{len(self.utterances)} recordings; left out {self.untranscribed} with no transcript and "
            f"{self.unspellable} whose transcript is not all Mandarin syllables"
        )


def has_test_part(folder: Path) -> bool:
    return (folder / AISHELL_TRANSCRIPT).is_file() and any(folder.glob("wav/test/*/*"))


def read_corpus(folder: Path, part: str = "train") -> Corpus:
    """That part of AISHELL-1, or a `pinyin` file beside wav/SPEAKER/UTTERANCE.wav."""
    if (folder / AISHELL_TRANSCRIPT).is_file():
        return _collect(folder / AISHELL_TRANSCRIPT, folder / "wav" / part, _pinyin_of_words)
    if (folder / "pinyin").is_file():
        return _collect(folder / "pinyin", folder / "wav", list)
    raise UserError(
        f"{folder} has neither {AISHELL_TRANSCRIPT} nor a file named pinyin; "
        "name AISHELL-1's data_aishell.tgz, or see docs/acoustic-model.md for the other layout"
    )


def _pinyin_of_words(words: list[str]) -> list[str]:
    return list(lazy_pinyin(words, style=Style.TONE3, neutral_tone_with_five=True))


def _collect(transcript: Path, audio_dir: Path, to_pinyin: Callable[[list[str]], list[str]]) -> Corpus:
    lines = (line.split() for line in transcript.read_text(encoding="utf-8").splitlines())
    words_of = {words[0]: words[1:] for words in lines if len(words) > 1}
    files = sorted(path for path in audio_dir.glob("*/*") if path.suffix in AUDIO_SUFFIXES)
    transcribed = [path for path in files if path.stem in words_of]
    utterances = []
    for path in transcribed:
        try:
            units = [unit for syllable in to_pinyin(words_of[path.stem]) for unit in syllable_units(syllable)]
        except ValueError:
            continue
        utterances.append(Utterance(path.stem, path.parent.name, path.resolve(), tuple(units)))
    if not utterances:
        raise UserError(f"no recording in {audio_dir}/SPEAKER/ has a usable line in {transcript}")
    return Corpus(utterances, len(files) - len(transcribed), len(transcribed) - len(utterances))
