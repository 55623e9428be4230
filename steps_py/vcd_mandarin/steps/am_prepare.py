"""List the recordings and transcripts that the acoustic model is trained on.

Writes OUT/utterances.tsv and OUT/audio.scp.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from vcd_mandarin.errors import UserError
from vcd_mandarin.tables import write_text, write_tsv
from vcd_mandarin.training.corpus import read_corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--synthetic", type=Path, help="a corpus of synthetic speech")
    parser.add_argument("corpora", type=Path, nargs="+", metavar="CORPUS", help="corpora of real speech")
    parser.add_argument("out", type=Path, metavar="OUT")


def run(args: argparse.Namespace) -> None:
    rows, audio = [], []
    for number, folder in enumerate([*args.corpora, *filter(None, [args.synthetic])]):
        corpus = read_corpus(folder)
        print(
            f"{folder}: {len(corpus.utterances)} recordings; left out {corpus.untranscribed} with no "
            f"transcript and {corpus.unspellable} whose transcript is not all Mandarin syllables",
            file=sys.stderr,
        )
        for utterance in corpus.utterances:
            audio.append(f"{utterance.name} {utterance.audio}\n")
            rows.append(
                {
                    "utterance": utterance.name,
                    "corpus": str(number),
                    "speaker": utterance.speaker,
                    "synthetic": "yes" if number == len(args.corpora) else "no",
                    "units": " ".join(utterance.units),
                }
            )
    name, count = Counter(row["utterance"] for row in rows).most_common(1)[0]
    if count > 1:
        raise UserError(f"{count} recordings are named {name}; name each corpus once, and keep names unique")
    write_tsv(args.out / "utterances.tsv", rows)
    write_text(args.out / "audio.scp", "".join(sorted(audio)))
