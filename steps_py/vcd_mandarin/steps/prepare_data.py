"""Stage 0: check a study's labels and audio, and write a Kaldi data directory of 16 kHz mono WAV files.

Give --audio-dir and --labels, or --data-dir. Every problem is listed at once, and OUT changes only
if there is none. OUT/key.tsv and OUT/excluded.tsv hold file names and patient ids; keep them private.
"""

import argparse
import re
from pathlib import Path

from vcd_mandarin.cohort import classes
from vcd_mandarin.cohort.kaldi_dir import read_data_dir
from vcd_mandarin.cohort.matching import find_audio
from vcd_mandarin.cohort.options import add_shared_arguments, cohort_settings, positive
from vcd_mandarin.cohort.prepare import files_read, prepare_study
from vcd_mandarin.cohort.records import Listing
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.sheet import read_sheet
from vcd_mandarin.errors import UsageError
from vcd_mandarin.settings import conf_file, values_in_force
from vcd_mandarin.tables import write_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--audio-dir", type=Path, help="the recordings; subfolders are searched")
    parser.add_argument("--data-dir", type=Path, help="a Kaldi data directory, which is only read")
    parser.add_argument("--utt2class", type=Path, help="default: utt2class in --data-dir")
    parser.add_argument(
        "--from-dir", type=Path, default=Path(), help="where wav.scp's paths and commands start"
    )
    parser.add_argument("--covariates", default="", metavar="A,B", help="further columns, or utt2A and utt2B")
    parser.add_argument("--min-class-patients", type=positive, help="default: protocol.conf's --num-folds")
    parser.add_argument("--sources", type=Path, metavar="FILE", help="gets the path of every input file")
    add_shared_arguments(parser)


def run(args: argparse.Namespace) -> None:
    settings = cohort_settings(args)
    class_of = classes.read_class_map(conf_file(classes.FILE, args.conf_dir))
    listing = _read_listing(args, settings)
    listing.choose_channel(args.channel)
    summary = prepare_study(
        listing,
        class_of,
        settings,
        args.out.resolve(),
        min_class_patients=args.min_class_patients
        or int(values_in_force("protocol.conf", args.conf_dir)["num-folds"]),
        num_jobs=args.nj,
    )
    if args.sources:
        write_text(args.sources, "".join(f"{file}\n" for file in files_read(listing)))
    print("\n".join(summary))


def _read_listing(args: argparse.Namespace, settings: CohortSettings) -> Listing:
    covariates = [name.strip() for name in re.split("[,，]", args.covariates) if name.strip()]
    if args.data_dir and not (args.audio_dir or args.labels):
        return read_data_dir(args.data_dir, args.utt2class, args.from_dir.absolute(), covariates, settings)
    if args.data_dir or args.utt2class or not (args.audio_dir and args.labels):
        raise UsageError("give --audio-dir and --labels, or else --data-dir (with --utt2class if needed)")
    listing = read_sheet(args.labels, settings, covariates)
    find_audio(listing, args.audio_dir, args.labels)
    return listing
