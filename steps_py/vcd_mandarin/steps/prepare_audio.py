"""Write a data directory for recordings to predict, decoded exactly as stage 0 decodes a study's.

A file that cannot be used is listed in OUT/excluded.tsv with the reason, and does not stop the others.
OUT/order.txt lists each file once, in the order given.
--labels adds the patient, sex, age, diagnosis and passage.
"""

import argparse
import sys

from vcd_mandarin.cohort import classes
from vcd_mandarin.cohort.batch import list_audio, prepare_batch
from vcd_mandarin.cohort.options import add_shared_arguments, cohort_settings
from vcd_mandarin.settings import conf_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_arguments(parser)
    parser.add_argument("audio", nargs="+", metavar="AUDIO_FILE_OR_FOLDER")


def run(args: argparse.Namespace) -> None:
    settings = cohort_settings(args)
    batch = list_audio(args.audio)
    if args.labels:
        # Imported here, so that a prediction without a sheet starts sooner.
        from vcd_mandarin.cohort.batch_labels import add_labels

        add_labels(
            batch, args.labels, classes.read_class_map(conf_file(classes.FILE, args.conf_dir)), settings
        )
    batch.choose_channel(args.channel)
    prepare_batch(batch, settings, args.out.resolve(), args.nj)
    for note in batch.notes:
        print(note, file=sys.stderr)
