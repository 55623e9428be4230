"""Stage 3: alignment and pooling, for local/pool.sh."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from vcd_mandarin.errors import UserError
from vcd_mandarin.script.text import load_script
from vcd_mandarin.tables import read_keyed, read_tsv, write_json, write_text, write_tsv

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
    all: str = "",
    **archives: Annotated[str, _OUTPUTS],
) -> None:
    """Labels each MFCC frame with a phone, pools the frames, and measures the voice.

    The three input tables list the same recordings in the same order. Give a wspecifier for each output
    that you want, or one for --all with NAME in it. --index gets the names of their columns.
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
    rows, writers = [], {}
    layouts: dict[str, object] = {}
    with ExitStack() as stack:
        tables = read_in_step(mfcc_rspecifier, ppg_rspecifier, wav_rspecifier)
        for utterance, (mfcc, ppg, (rate, samples)) in tables:
            if rate != RATE or samples.ndim != 1:
                raise UserError(f"{utterance}: expected mono audio at {RATE} Hz, as stage 0 writes it")
            try:
                recording = analyser.analyse(mfcc, ppg, np.asarray(samples))
            except ValueError as error:
                raise UserError(f"{utterance}: {error}") from None
            blocks = extract_blocks(recording)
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


def pool_merge(dir: Path, nj: int, *, keys: Path) -> None:
    """Joins the outputs of NJ jobs in DIR, and says how many recordings are no reading of the script."""
    from vcd_mandarin.scp_parts import merge_scp

    jobs, utterances = range(1, nj + 1), list(read_keyed(keys))
    indexes = [json.loads((dir / f"blocks.{job}.json").read_bytes()) for job in jobs]
    layouts = {name: layout for index in indexes for name, layout in index.items()}
    write_json(dir / "blocks.json", layouts)
    for name in ("ali", "positions", *layouts):
        merge_scp([dir / f"{name}.{job}.scp" for job in jobs], utterances, dir / f"{name}.scp")
    checks = [row for job in jobs for row in read_tsv(dir / f"recordings.{job}.tsv")]
    write_tsv(dir / "recordings.tsv", checks)
    if script := load_script(dir / "script.json"):
        write_text(dir / "script_units.txt", "".join(f"{unit}\n" for unit in sorted(script.phones)))
    if others := sum(row["is_reading"] == "no" for row in checks):
        print(
            f"{others} of {len(checks)} recordings do not seem to be readings of the script.", file=sys.stderr
        )
