"""Stage 3: alignment and pooling, for local/pool.sh."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from vcd_mandarin.errors import UserError
from vcd_mandarin.pooling.outputs import ARCHIVES, arrays_of
from vcd_mandarin.script.text import load_script
from vcd_mandarin.tables import read_keyed, read_tsv, write_text, write_tsv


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
    all: str = "",
    **archives: Annotated[str, ARCHIVES],
) -> None:
    """Labels each MFCC frame with a phone, pools the frames, and measures the voice.

    The three input tables list the same recordings in the same order. Give a wspecifier for each output
    that you want.
    """
    import kaldiio
    import numpy as np

    from vcd_mandarin.archives import read_in_step
    from vcd_mandarin.phones import read_phones
    from vcd_mandarin.pooling.recording import Analyser
    from vcd_mandarin.pooling.settings import PoolSettings
    from vcd_mandarin.pooling.voice import RATE
    from vcd_mandarin.progress import report_progress
    from vcd_mandarin.settings import load_settings

    settings, text = load_settings(PoolSettings, conf_dir), load_script(script)
    if settings.frame_labels == "script" and not text:
        raise UserError("--frame-labels=script in pool.conf needs a script")
    analyser = Analyser(settings, read_phones(phones), text, frame_shift, ppg_shift)
    rows = []
    with ExitStack() as stack:
        wanted = {name: archives.get(name) or all.replace("NAME", name) for name in ARCHIVES}
        writers = {
            name: stack.enter_context(kaldiio.WriteHelper(wanted[name])) for name in wanted if wanted[name]
        }
        tables = read_in_step(mfcc_rspecifier, ppg_rspecifier, wav_rspecifier)
        for utterance, (mfcc, ppg, (rate, samples)) in tables:
            if rate != RATE or samples.ndim != 1:
                raise UserError(f"{utterance}: expected mono audio at {RATE} Hz, as stage 0 writes it")
            try:
                analysis = analyser.analyse(mfcc, ppg, np.asarray(samples))
            except ValueError as error:
                raise UserError(f"{utterance}: {error}") from None
            arrays = arrays_of(analysis)
            for name, write in writers.items():
                write(utterance, arrays[name])
            rows.append({"utterance": utterance, **analysis.checks})
            report_progress(progress)
    if checks:
        write_tsv(checks, rows)


def pool_merge(dir: Path, nj: int, *, keys: Path) -> None:
    """Joins the outputs of NJ jobs in DIR, and says how many recordings are no reading of the script."""
    from vcd_mandarin.scp_parts import merge_scp

    jobs, utterances = range(1, nj + 1), list(read_keyed(keys))
    for name in ARCHIVES:
        merge_scp([dir / f"{name}.{job}.scp" for job in jobs], utterances, dir / f"{name}.scp")
    checks = [row for job in jobs for row in read_tsv(dir / f"recordings.{job}.tsv")]
    write_tsv(dir / "recordings.tsv", checks)
    if script := load_script(dir / "script.json"):
        write_text(dir / "script_units.txt", "".join(f"{unit}\n" for unit in sorted(script.units)))
    if others := sum(row["is_reading"] == "no" for row in checks):
        print(
            f"{others} of {len(checks)} recordings do not seem to be readings of the script.", file=sys.stderr
        )
