"""Labels each MFCC frame with a phone, pools the frames, and measures the voice.

The three input tables list the same recordings in the same order. Give a wspecifier for each output
that you want.
"""

import argparse
from contextlib import ExitStack
from pathlib import Path

import kaldiio
import numpy as np

from vcd_mandarin.archives import read_in_step
from vcd_mandarin.errors import UserError
from vcd_mandarin.phones import read_phones
from vcd_mandarin.pooling.outputs import ARCHIVES, arrays_of
from vcd_mandarin.pooling.recording import Analyser
from vcd_mandarin.pooling.settings import PoolSettings
from vcd_mandarin.pooling.voice import RATE
from vcd_mandarin.progress import report_progress
from vcd_mandarin.script.text import load_script
from vcd_mandarin.settings import load_settings
from vcd_mandarin.tables import write_tsv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--conf-dir", type=Path, help="a folder with a pool.conf")
    parser.add_argument("--script", type=Path, help="what the read-script step wrote")
    parser.add_argument("--frame-shift", type=float, required=True, help="of the MFCCs, in seconds")
    parser.add_argument("--ppg-shift", type=float, required=True, help="in seconds")
    parser.add_argument("--progress", type=Path, metavar="FILE", help="gets a line per recording")
    parser.add_argument("--checks", type=Path, metavar="TSV", help="gets speech time and script agreement")
    parser.add_argument("--all", metavar="WSPECIFIER", help="for each other output, with NAME for its name")
    for name, content in ARCHIVES.items():
        parser.add_argument(f"--{name}", metavar="WSPECIFIER", help=content)
    parser.add_argument("phones", type=Path, help="the PPG's phones.txt")
    for table in ("mfcc", "ppg", "wav"):
        parser.add_argument(f"{table}_rspecifier")


def run(args: argparse.Namespace) -> None:
    settings, script = load_settings(PoolSettings, args.conf_dir), load_script(args.script)
    if settings.frame_labels == "script" and not script:
        raise UserError("--frame-labels=script in pool.conf needs a script")
    analyser = Analyser(settings, read_phones(args.phones), script, args.frame_shift, args.ppg_shift)
    checks = []
    with ExitStack() as stack:
        wanted = {name: vars(args)[name] or (args.all or "").replace("NAME", name) for name in ARCHIVES}
        writers = {
            name: stack.enter_context(kaldiio.WriteHelper(wanted[name])) for name in wanted if wanted[name]
        }
        tables = read_in_step(args.mfcc_rspecifier, args.ppg_rspecifier, args.wav_rspecifier)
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
            checks.append({"utterance": utterance, **analysis.checks})
            report_progress(args.progress)
    if args.checks:
        write_tsv(args.checks, checks)
