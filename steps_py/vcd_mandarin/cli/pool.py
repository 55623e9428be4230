"""Stage 3: alignment and pooling, for local/pool.sh."""

import json
import os
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from vcd_mandarin.cli import Count
from vcd_mandarin.dataset.manifest import SPEECH
from vcd_mandarin.errors import UserError
from vcd_mandarin.script.text import load_script
from vcd_mandarin.tables import marked, read_keyed, read_tsv, write_json, write_keyed, write_text, write_tsv

_OUTPUTS = {
    "ali": "the phone id of each MFCC frame",
    "positions": "each frame's syllable of the script, or else stretch of the speech; -1: none, -2: left out",
    "pooled": "phones by coefficients: the mean MFCCs, with row = phone id - 1",
    "counts": "the frames behind each row; 0 if the phone is absent",
    "whole": "the mean MFCCs of the whole recording",
    "profile": "the mean and SD of the MFCCs and voice measures",
    "profile_by_phone": "how each phone departs from that mean; NaN if it is absent",
    "profile_by_family": "the same for each family of phones, such as open vowels, weighted by posterior",
    "profile_by_position": "the same for each position",
}


def pool(
    phones: Path,
    mfcc_rspecifier: str,
    ppg_rspecifier: str,
    wav_rspecifier: str,
    *,
    frame_shift: float,
    ppg_shift: float,
    conf_dir: Path | None = None,
    script: Path | None = None,
    progress: Path | None = None,
    checks: Path | None = None,
    index: Path | None = None,
    utt2task: Path | None = None,
    encoder: Path | None = None,
    extractors: str = "",
    all: str = "",
    **archives: Annotated[str, _OUTPUTS],
) -> None:
    """Labels each MFCC frame with a phone, pools the frames, and measures the voice.

    The three input tables list the same recordings in the same order. Give a wspecifier for each output
    that you want, or one for --all with NAME in it. --index gets the names of their columns.
    --extractors A,B runs only those of features/registry.py. --encoder is what import-encoder wrote.
    """
    import kaldiio
    import numpy as np

    from vcd_mandarin.archives import read_in_step
    from vcd_mandarin.features.recording import Analyser
    from vcd_mandarin.features.registry import extract_blocks
    from vcd_mandarin.features.settings import PoolSettings
    from vcd_mandarin.features.voice import RATE
    from vcd_mandarin.phones import read_families, read_phones
    from vcd_mandarin.progress import report_progress
    from vcd_mandarin.settings import load_settings

    settings, text = load_settings(PoolSettings, conf_dir), load_script(script)
    if settings.frame_labels == "script" and not text:
        raise UserError("--frame-labels=script in pool.conf needs a script")
    analyser = Analyser(
        settings, read_families(phones.parent, read_phones(phones)), text, frame_shift, ppg_shift
    )
    task_of = read_keyed(utt2task) if utt2task else {}
    rows, writers = [], {}
    layouts: dict[str, object] = {}
    with ExitStack() as stack:
        tables = read_in_step(mfcc_rspecifier, ppg_rspecifier, wav_rspecifier)
        for utterance, (mfcc, ppg, (rate, samples)) in tables:
            if rate != RATE or samples.ndim != 1:
                raise UserError(f"{utterance}: expected mono audio at {RATE} Hz, as stage 0 writes it")
            try:
                recording = analyser.analyse(mfcc, ppg, np.asarray(samples), task_of.get(utterance, SPEECH))
            except ValueError as error:
                raise UserError(f"{utterance}: {error}") from None
            blocks = extract_blocks(
                replace(recording, encoder=encoder), extractors.split(",") if extractors else ()
            )
            layouts |= {name: block.layout() for name, block in blocks.items()}
            arrays = {name: values.astype(np.int32) for name, values in recording.labels.items()}
            arrays |= {name: block.values.astype(np.float32) for name, block in blocks.items()}
            for name, values in arrays.items():
                if wspecifier := archives.get(name) or all.replace("NAME", name):
                    if name not in writers:
                        writers[name] = stack.enter_context(kaldiio.WriteHelper(wspecifier))
                    writers[name](utterance, values)
            rows.append({"utterance": utterance, **recording.checks})
            report_progress(progress)
    if checks:
        write_tsv(checks, rows)
    if index:
        write_json(index, layouts)


def pool_merge(dir: Path, nj: int, *, keys: Path, extractors: str = "") -> None:
    """Joins the outputs of NJ jobs in DIR, and says how many recordings are no reading of the script."""
    from vcd_mandarin.scp_parts import merge_scp

    jobs, utterances = range(1, nj + 1), list(read_keyed(keys))
    indexes = [json.loads((dir / f"blocks.{job}.json").read_bytes()) for job in jobs]
    layouts = {name: layout for index in indexes for name, layout in index.items()}
    write_json(dir / "blocks.json", layouts)
    for name in ("ali", "positions"):
        merge_scp([dir / f"{name}.{job}.scp" for job in jobs], utterances, dir / f"{name}.scp")
    task_of = read_keyed(dir / "utt2task")
    for name, layout in layouts.items():
        parts = [dir / f"{name}.{job}.scp" for job, index in zip(jobs, indexes, strict=True) if name in index]
        of_task = [key for key in utterances if task_of.get(key, SPEECH) == layout["task"]]
        merge_scp(parts, of_task, dir / f"{name}.scp")
    checks = [row for job in jobs for row in read_tsv(dir / f"recordings.{job}.tsv")]
    write_tsv(dir / "recordings.tsv", checks)
    if script := load_script(dir / "script.json"):
        write_text(dir / "script_units.txt", "".join(f"{unit}\n" for unit in sorted(script.phones)))
    if not extractors and (others := sum(row["is_reading"] == "no" for row in checks)):
        print(
            f"{others} of {len(checks)} recordings do not seem to be readings of the script.", file=sys.stderr
        )


def write_copies(data_dir: Path, out: Path, *, conf_dir: Path | None = None, nj: Count = 1) -> None:
    """Writes a data directory of degraded copies of DATA_DIR's recordings; prints their extractors."""
    from concurrent.futures import ThreadPoolExecutor

    import soundfile

    from vcd_mandarin.features.copies import SHARE_OF_COPIES, Copy, degrade, plan_copies
    from vcd_mandarin.features.registry import EXTRACTORS
    from vcd_mandarin.features.settings import PoolSettings
    from vcd_mandarin.settings import load_settings

    settings = load_settings(PoolSettings, conf_dir)
    wavs, seconds, task_of = (read_keyed(data_dir / name) for name in ("wav.scp", "utt2dur", "utt2task"))
    copies: list[Copy] = []
    for task in set(task_of.values()):
        own = {key: float(seconds[key]) for key in wavs if task_of[key] == task}
        copies += plan_copies(own, settings.copy_seconds * SHARE_OF_COPIES[task], settings.min_copies)
    files = {copy: out.resolve() / f"{copy.name}.wav" for copy in sorted(copies, key=lambda copy: copy.name)}
    write_keyed(out / "wav.scp", {copy.name: file for copy, file in files.items()})
    write_keyed(out / "utt2task", {copy.name: task_of[copy.original] for copy in files})

    def write(copy: Copy) -> None:
        samples, rate = soundfile.read(wavs[copy.original], dtype="float32")
        soundfile.write(files[copy], degrade(samples, copy), rate, "PCM_16")

    with ThreadPoolExecutor(nj) as threads:
        list(threads.map(write, files))
    print(",".join(extractor.name for extractor in EXTRACTORS if extractor.on_copies))


def write_shifts(copies_dir: Path, aligned_dir: Path) -> None:
    """Writes ALIGNED_DIR/shifts.npz: how COPIES_DIR's blocks differ from the originals, by condition."""
    import numpy as np

    from vcd_mandarin.dataset.storage import SHIFTS, read_arrays, read_index
    from vcd_mandarin.features.copies import mean_shifts

    shifts = {
        name: mean_shifts(read_arrays(aligned_dir, name), read_arrays(copies_dir, name))
        for name in read_index(copies_dir)
    }
    np.savez(aligned_dir / SHIFTS, allow_pickle=False, **shifts)


def write_measures(data_dir: Path, aligned_dir: Path, results_dir: Path) -> None:
    """Writes Praat's measures of each recording to DATA_DIR/measures.tsv, and links RESULTS_DIR's to it.

    The table stays among the private files, since whoever has a recording could measure it and find its row.
    """
    from vcd_mandarin.dataset.manifest import read_manifest
    from vcd_mandarin.dataset.storage import read_arrays, read_index
    from vcd_mandarin.features.clinical import COLUMNS

    measures = {
        utterance: dict(zip(layout["columns"], values.tolist(), strict=True))
        for name, layout in read_index(aligned_dir).items()
        if name.startswith("praat_")
        for utterance, values in read_arrays(aligned_dir, name).items()
    }
    tasks, empty = {row["utterance"]: row["task"] for row in read_manifest(data_dir)}, dict.fromkeys(COLUMNS)
    rows = [{"utterance": key, "task": task, **empty, **measures.get(key, {})} for key, task in tasks.items()]
    table, link = data_dir.resolve() / "measures.tsv", results_dir.resolve() / "measures.tsv"
    write_tsv(table, marked(rows, (data_dir / "SIMULATED").exists()))
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(os.path.relpath(table, link.parent))
