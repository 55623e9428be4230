"""Writes the data directory. All is written beside it first, so a failure leaves it as it was."""

import contextlib
import filecmp
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from vcd_mandarin.cohort.convert import CACHE_FILE, Converter
from vcd_mandarin.cohort.pseudonyms import Recorded, is_utterance_id, make_ids, speaker_of
from vcd_mandarin.cohort.records import Entry, Listing, Reason
from vcd_mandarin.cohort.twins import FINGERPRINTS
from vcd_mandarin.cohort.visits import visit_numbers
from vcd_mandarin.errors import UserError
from vcd_mandarin.findings.finding import COHORT_FILE, write_findings
from vcd_mandarin.tables import Row, read_keyed, read_tsv, write_json, write_keyed, write_text, write_tsv

_KEY_COLUMNS = [
    "utterance",
    "speaker",
    "file",
    "original_speaker",
    "diagnosis",
    "place",
    "start",
    "end",
    "case",
]
_EXCLUDED_COLUMNS = [
    "file",
    "speaker",
    "diagnosis",
    "class",
    "reason",
    "detail",
    "case",
    "task",
    "sex",
    "age",
]
_COHORT_COLUMNS = [
    *("utterance", "speaker", "class", "sex", "age", "visit", "task"),
    *("duration", "sample_rate", "codec", "level_db", "clipped"),
]


@contextlib.contextmanager
def scratch_beside(out: Path) -> Iterator[Path]:
    """A folder on the same disk as `out`. Its name is fixed, so a rerun clears what a killed run left."""
    if (out / "wav.scp").exists() and not (out / "key.tsv").exists():
        raise UserError(f"{out} is a data directory that this recipe did not make; choose another --name")
    scratch = out.with_name(f".{out.name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True, mode=0o700)
    try:
        yield scratch
    except OSError as error:
        # A failed write, as on a full disk, names no file.
        error.filename = error.filename or str(out.parent)
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_data_dir(
    listing: Listing, converter: Converter, texts: dict[str, str], scratch: Path, out: Path
) -> None:
    """`texts` are further files, by name."""
    entries = listing.usable()
    recordings = [Recorded(entry.speaker, entry.decoded.digest, entry.label) for entry in entries]
    ids = make_ids(recordings, _earlier_recordings(out))
    utterances = dict(sorted(zip(ids, entries, strict=True)))

    tables = scratch / "tables"
    _write_kaldi_tables(utterances, out / "wav", tables)
    _write_cohort(utterances, tables)
    _write_private_tables(utterances, listing, tables)
    write_json(tables / CACHE_FILE, converter.cache(utterances))
    write_findings(tables / COHORT_FILE, listing.warnings)
    for name, text in texts.items():
        write_text(tables / name, text)
    _install(tables, _stage_wavs(utterances, scratch, out / "wav"), out)
    _remove_unused_wavs(out / "wav", utterances)


def _earlier_recordings(out: Path) -> dict[str, Recorded]:
    rows = read_tsv(out / "key.tsv") if (out / "key.tsv").exists() else []
    digests = read_keyed(out / "utt2hash") if (out / "utt2hash").exists() else {}
    patients = {row.get("utterance") or "": row.get("original_speaker") or "" for row in rows}
    return {key: Recorded(patient, digests.get(key, "")) for key, patient in patients.items()}


def _write_kaldi_tables(utterances: dict[str, Entry], wav_dir: Path, folder: Path) -> None:
    of_speaker = defaultdict(list)
    for utterance in utterances:
        of_speaker[speaker_of(utterance)].append(utterance)
    write_keyed(folder / "wav.scp", {key: wav_dir / f"{key}.wav" for key in utterances})
    write_keyed(folder / "utt2spk", {key: speaker_of(key) for key in utterances})
    write_keyed(folder / "spk2utt", {speaker: " ".join(keys) for speaker, keys in of_speaker.items()})
    write_keyed(folder / "utt2class", {key: entry.label for key, entry in utterances.items()})
    write_keyed(folder / "utt2dur", {key: entry.decoded.duration for key, entry in utterances.items()})
    write_keyed(folder / "utt2hash", {key: entry.decoded.digest for key, entry in utterances.items()})
    write_keyed(folder / FINGERPRINTS, {key: entry.decoded.fingerprint for key, entry in utterances.items()})
    sexes = {speaker_of(key): entry.sex for key, entry in utterances.items()}
    # Kaldi rejects a partial spk2gender.
    if sexes and all(sexes.values()):
        write_keyed(folder / "spk2gender", sexes)


def _write_cohort(utterances: dict[str, Entry], folder: Path) -> None:
    visits = visit_numbers(utterances.values())
    rows = [
        {
            "utterance": key,
            "speaker": speaker_of(key),
            "class": entry.label,
            "sex": entry.sex,
            "age": None if entry.age is None else f"{entry.age:g}",
            "visit": visits[entry.speaker, entry.case],
            "task": entry.task,
            "duration": entry.decoded.duration,
            "sample_rate": entry.decoded.sample_rate,
            "codec": entry.decoded.codec,
            "level_db": round(entry.decoded.level_db, 2),
            "clipped": entry.decoded.clipped,
        }
        for key, entry in utterances.items()
    ]
    write_tsv(folder / "cohort.tsv", rows, _COHORT_COLUMNS)
    for column in "task", "visit":
        write_keyed(
            folder / f"utt2{column}", {key: row[column] for key, row in zip(utterances, rows, strict=True)}
        )
    _write_columns(folder / "covariates.tsv", {key: entry.covariates for key, entry in utterances.items()})
    _write_columns(folder / "clinical.tsv", {key: entry.clinical for key, entry in utterances.items()})


def _write_columns(path: Path, cells: dict[str, dict[str, str]]) -> None:
    write_tsv(
        path, [{"utterance": key, **row} for key, row in cells.items()], None if cells else ["utterance"]
    )


def _write_private_tables(utterances: dict[str, Entry], listing: Listing, folder: Path) -> None:
    _write_columns(folder / "sheet.tsv", {key: entry.cells for key, entry in utterances.items()})
    keys = [
        (
            key,
            speaker_of(key),
            entry.file,
            entry.speaker,
            entry.diagnosis,
            entry.place,
            entry.passage.start or None,
            entry.passage.end,
            entry.case,
        )
        for key, entry in utterances.items()
    ]
    write_tsv(folder / "key.tsv", [dict(zip(_KEY_COLUMNS, row, strict=True)) for row in keys], _KEY_COLUMNS)
    excluded: list[Row] = [{"file": file, "reason": Reason.NOT_LISTED} for file in listing.unlisted]
    excluded += [
        {
            name: getattr(entry, name)
            for name in ("file", "speaker", "diagnosis", "case", "task", "sex", "age")
        }
        | {"class": entry.label, "reason": entry.fault[0], "detail": entry.fault[1]}
        for entry in listing.entries
        if entry.fault
    ]
    write_tsv(folder / "excluded.tsv", excluded, _EXCLUDED_COLUMNS)


def _stage_wavs(utterances: dict[str, Entry], scratch: Path, wav_dir: Path) -> dict[Path, Path]:
    """The new WAV files in `scratch`, by their final paths."""
    staged = {}
    for key, entry in utterances.items():
        assert entry.wav is not None
        final = wav_dir / f"{key}.wav"
        if entry.wav.parent == scratch:
            staged[final] = entry.wav
        elif entry.wav != final:
            staged[final] = shutil.copyfile(entry.wav, scratch / final.name)
    return staged


def _install(tables: Path, wavs: dict[Path, Path], out: Path) -> None:
    """Only renames. A WAV file is named for its samples, so old tables stay true until they are replaced."""
    out.mkdir(exist_ok=True)
    # key.tsv goes first: it marks the folder as ours, and makes a rerun choose the same ids.
    _replace_if_changed(tables / "key.tsv", out / "key.tsv")
    (out / "wav").mkdir(exist_ok=True)
    for final, staged in wavs.items():
        staged.replace(final)
    if not (tables / "spk2gender").exists():
        (out / "spk2gender").unlink(missing_ok=True)
    for table in sorted(tables.iterdir()):
        _replace_if_changed(table, out / table.name)


def _replace_if_changed(new: Path, old: Path) -> None:
    if not (old.exists() and filecmp.cmp(new, old, shallow=False)):
        new.replace(old)


def _remove_unused_wavs(wav_dir: Path, utterances: dict[str, Entry]) -> None:
    for wav in wav_dir.glob("*.wav"):
        if wav.stem not in utterances and is_utterance_id(wav.stem):
            wav.unlink()
