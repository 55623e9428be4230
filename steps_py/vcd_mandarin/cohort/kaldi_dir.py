"""Reads a user's Kaldi data directory into entries."""

import contextlib
import math
import re
from collections.abc import Sequence
from pathlib import Path

from vcd_mandarin.cohort.patients import EACH_ITS_OWN, settle_ids
from vcd_mandarin.cohort.pipes import source_of
from vcd_mandarin.cohort.placeholders import is_placeholder
from vcd_mandarin.cohort.records import Entry, Listing, Passage
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.values import parse_age, parse_sex
from vcd_mandarin.cohort.visits import assign_cases, assign_tasks
from vcd_mandarin.cohort.words import fold, tidy
from vcd_mandarin.errors import UserError
from vcd_mandarin.findings.finding import caveat
from vcd_mandarin.text_files import read_text


def read_data_dir(
    folder: Path, utt2class: Path | None, from_dir: Path, covariates: Sequence[str], settings: CohortSettings
) -> Listing:
    """Relative paths and commands in wav.scp are taken from `from_dir`, as Kaldi would."""
    labels = utt2class or folder / "utt2class"
    for path, remedy in (
        (folder / "wav.scp", "--data-dir takes a Kaldi data directory"),
        (folder / "utt2spk", "it says which utterances are one patient's"),
        (labels, 'write lines of "utterance class" there, or name such a file with --utt2class'),
    ):
        if not path.is_file():
            raise UserError(f"{path} does not exist; {remedy}")

    listing = Listing(str(folder))
    recordings = _read_table(folder / "wav.scp", listing)
    speakers = _read_table(folder / "utt2spk", listing)
    classes = _read_table(labels, listing)
    segments = _read_table(folder / "segments", listing)
    sexes = _attribute("gender", folder, speakers, listing)
    ages = _attribute("age", folder, speakers, listing)
    tasks = {} if fold(settings.task_column) == "none" else _attribute("task", folder, speakers, listing)
    visits = {} if fold(settings.visit_column) == "none" else _read_table(folder / "utt2visit", listing)
    extras = _further_tables("--covariates", covariates, folder, speakers, listing)
    clinical = _further_tables("--clinical-inputs", settings.clinical_inputs, folder, speakers, listing)

    utterances, origin = (segments, "segments") if segments else (recordings, "wav.scp")
    for name, table in ("utt2spk", speakers), (labels.name, classes if utt2class is None else {}):
        listing.problems += [
            (key, f"is in {name} but not in {origin}") for key in table if key not in utterances
        ]
    for utterance in utterances:
        entry = Entry(utterance, file=utterance, speaker=speakers.get(utterance, ""))
        if len(entry.speaker.split()) != 1:
            listing.problems.append((utterance, "needs one speaker in utt2spk"))
            continue
        entry.diagnosis = tidy(classes.get(utterance, ""))
        entry.visit = "" if is_placeholder(visit := visits.get(utterance, "")) else visit
        entry.covariates = {name: tidy(table.get(utterance, "")) for name, table in extras.items()}
        entry.clinical = {name: tidy(table.get(utterance, "")) for name, table in clinical.items()}
        entry.cells = entry.covariates | entry.clinical
        listing.entries.append(entry)
        try:
            recording = utterance
            if segments:
                recording, entry.passage = _segment(segments[utterance])
            if not recordings.get(recording):
                raise ValueError(f'recording "{recording}" has no audio in wav.scp')
            entry.source = source_of(recordings[recording], from_dir)
            entry.file = str(entry.source) if isinstance(entry.source, Path) else recordings[recording]
            entry.sex = parse_sex(sexes.get(utterance, ""), settings)
            entry.age = parse_age(ages.get(utterance, ""))
        except ValueError as error:
            listing.problems.append((utterance, str(error)))
    _settle_patients(listing, settings)
    gives_tasks = assign_tasks(listing, [tasks.get(entry.place, "") for entry in listing.entries], settings)
    assign_cases(listing, settings, names_tasks=gives_tasks)
    if segments:
        listing.unlisted = sorted(
            recordings.keys() - {word for line in segments.values() for word in line.split()[:1]}
        )
    return listing


def _settle_patients(listing: Listing, settings: CohortSettings) -> None:
    """By Kaldi's convention, an utterance that is its own speaker is one whose speaker is unknown."""
    if not all(entry.place == entry.speaker for entry in listing.entries):
        settle_ids(listing, settings)
    elif settings.one_file_each:
        listing.warnings.append(caveat("no_patient_column"))
    elif listing.entries:
        listing.complain(
            f"utt2spk makes each utterance its own patient; write the patients there, or {EACH_ITS_OWN}"
        )


def _further_tables(
    option: str, names: Sequence[str], folder: Path, speakers: dict[str, str], listing: Listing
) -> dict[str, dict[str, str]]:
    tables = {}
    for name in names:
        if name in ("utterance", "class", "spk"):
            listing.complain(f'{option}: "{name}" cannot be used so')
        elif table := _attribute(name, folder, speakers, listing):
            tables[name] = table
        else:
            listing.complain(f"{option}: no utt2{name} or spk2{name} gives values for these utterances")
    return tables


def _read_table(path: Path, listing: Listing) -> dict[str, str]:
    """Empty if there is no such file. It still counts as an input, since it may appear."""
    listing.files_read.append(path)
    if not path.is_file():
        return {}
    table: dict[str, str] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), 1):
        if line.strip():
            key, *value = line.strip().split(maxsplit=1)
            if key in table:
                listing.problems.append(
                    ("", f'{path.name}, line {number}: "{key}" is listed twice; keep one')
                )
            table[key] = "".join(value)
    return table


def _attribute(name: str, folder: Path, speakers: dict[str, str], listing: Listing) -> dict[str, str]:
    """Values by utterance, from utt2<name> or else spk2<name>."""
    by_speaker = _read_table(folder / f"spk2{name}", listing)
    inherited = {
        utterance: by_speaker[speaker] for utterance, speaker in speakers.items() if speaker in by_speaker
    }
    return inherited | _read_table(folder / f"utt2{name}", listing)


def _segment(line: str) -> tuple[str, Passage]:
    """As in Kaldi, an end of -1 is the recording's end, and a fourth field counts channels from 0."""
    with contextlib.suppress(ValueError):
        if match := re.fullmatch(r"(\S+)\s+(\S+)\s+(\S+)(?:\s+(\d+))?", line):
            start, end = float(match[2]), float(match[3])
            channel = int(match[4]) + 1 if match[4] else None
            if 0 <= start < math.inf and (end == -1 or start < end < math.inf):
                return match[1], Passage(start, None if end == -1 else end, channel)
    raise ValueError(f'segments has "{line}"; expected a recording, a start and a later end in seconds')
