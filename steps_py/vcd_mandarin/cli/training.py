"""Training an acoustic model, for local/train_am.sh."""

import math
import sys
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Literal

import numpy as np

from vcd_mandarin.errors import UserError
from vcd_mandarin.tables import write_keyed, write_text, write_tsv

MIN_SECONDS = 0.1
MAX_TRAINING_UTTERANCES = 2000  # all that is ever in memory
ITERATIONS = 12
CHECKPOINT_EVERY = 250  # updates


def am_prepare(corpora: Sequence[Path], out: Path, *, synthetic: Path | None = None) -> None:
    """List the recordings and transcripts of the corpora, after unpacking any archive into OUT/corpora.

    Writes utterances.tsv and audio.scp in OUT/training and, for AISHELL-1's test speakers, reference.txt
    and audio.scp in OUT/test.
    """
    from vcd_mandarin.training.corpus import has_test_part, read_corpus
    from vcd_mandarin.training.download import unpacked

    rows, training, test = [], [], []
    for number, source in enumerate([*corpora, *filter(None, [synthetic])]):
        folder = unpacked(source, out / "corpora" / str(number))
        corpus = read_corpus(folder)
        print(f"{source}: {corpus.summary()}", file=sys.stderr)
        training += corpus.utterances
        rows += [
            {
                "utterance": utterance.name,
                "corpus": str(number),
                "speaker": utterance.speaker,
                "synthetic": "yes" if number == len(corpora) else "no",
                "units": " ".join(utterance.units),
            }
            for utterance in corpus.utterances
        ]
        if has_test_part(folder):
            held_out = read_corpus(folder, "test")
            print(f"{source}, test speakers: {held_out.summary()}", file=sys.stderr)
            test += held_out.utterances
    name, count = Counter(utterance.name for utterance in training + test).most_common(1)[0]
    if count > 1:
        raise UserError(f"{count} recordings are named {name}; name each corpus once, and keep names unique")
    if both := {utterance.speaker for utterance in training} & {utterance.speaker for utterance in test}:
        raise UserError(
            f"test speaker {min(both)} is also in the training data; remove one of the two folders"
        )
    write_tsv(out / "training/utterances.tsv", rows)
    write_keyed(out / "training/audio.scp", dict(sorted((u.name, u.audio) for u in training)))
    if test:
        write_keyed(out / "test/audio.scp", {u.name: u.audio for u in test})
        write_keyed(out / "test/reference.txt", {u.name: " ".join(u.units) for u in test})


def am_audio(
    audio_scp: Path, wspecifier: str, *, track: Literal["near", "far", "hoarse", "clean"] = "clean"
) -> None:
    """Decode recordings into an archive of 16 kHz mono WAVs, degraded as that pitch track needs."""
    import kaldiio
    import soundfile
    import soxr

    from vcd_mandarin.training.features import SAMPLE_RATE, Track
    from vcd_mandarin.training.pitch_tracks import degrade

    kind = Track[track.upper()]
    with kaldiio.WriteHelper(wspecifier) as write:
        for line in audio_scp.read_text(encoding="utf-8").splitlines():
            name, path = line.split(maxsplit=1)
            try:
                samples, rate = soundfile.read(path, always_2d=True)
            except soundfile.LibsndfileError as error:
                raise UserError(f"{path} cannot be read ({error.error_string}); remove it") from error
            if len(samples) < MIN_SECONDS * rate:
                raise UserError(f"{path} is shorter than {MIN_SECONDS} s; remove it")
            mono = soxr.resample(samples.mean(axis=1), rate, SAMPLE_RATE)
            mono = degrade(mono, kind, np.random.default_rng([zlib.crc32(name.encode()), kind]))
            write(name, (SAMPLE_RATE, np.clip(np.rint(mono * 32768), -32768, 32767).astype(np.int16)))


def am_store(rspecifier: str, folder: Path, shard: int) -> None:
    """Store one job's spectra and pitch as a shard of the training folder."""
    import kaldiio

    from vcd_mandarin.training.store import write_shard

    with kaldiio.ReadHelper(rspecifier) as matrices:
        write_shard(folder, shard, matrices)


def am_align(folder: Path) -> None:
    """Label every stored training frame with its unit, in place."""
    from tqdm import tqdm

    from vcd_mandarin.training.aligner import Example, align, make_example, train_gaussians
    from vcd_mandarin.training.features import SPECTRUM
    from vcd_mandarin.training.store import Stored, open_store

    def example_of(utterance: Stored) -> Example | None:
        return make_example(utterance.frames[:, SPECTRUM].astype(np.float32), utterance.units)

    store = open_store(folder, write_labels=True)
    sample = store[:: math.ceil(len(store) / MAX_TRAINING_UTTERANCES)]
    examples = [example for example in map(example_of, sample) if example]
    if not examples:
        raise UserError("every recording is too short for its transcript; check that they belong together")
    gaussians = train_gaussians(examples, ITERATIONS)
    aligned = 0
    for utterance in tqdm(store, desc="aligning", disable=None):
        if example := example_of(utterance):
            utterance.labels[:] = align(example, gaussians)
            aligned += 1
    summary = f"aligned {aligned} recordings; left out {len(store) - aligned} too short for their transcript"
    write_text(folder / "alignment.txt", summary + "\n")
    print(summary, file=sys.stderr)


def am_train(
    folder: Path,
    *,
    updates: int,
    device: Literal["auto", "cpu", "cuda"],
    nj: int = 1,
    init: Path | None = None,
) -> None:
    """Train the network on an aligned training folder, or continue from its checkpoint.pt.

    --init is an exported network to start from, as nnet3 text.
    """
    import torch
    from tqdm import tqdm

    from vcd_mandarin.training.batches import Batches
    from vcd_mandarin.training.store import open_store
    from vcd_mandarin.training.trainer import Trainer

    on_gpu = device != "cpu" and torch.cuda.is_available()
    if device == "cuda" and not on_gpu:
        raise UserError("torch finds no GPU; set VCD_PYTHON to a Python with torch for CUDA, or use the CPU")
    trainer = Trainer(updates, torch.device("cuda" if on_gpu else "cpu"))
    batches = Batches(open_store(folder))
    checkpoint = folder / "checkpoint.pt"
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu")
        if state["updates"] != updates:
            raise UserError(
                f"{checkpoint} belongs to a run with --updates {state['updates']}, not {updates}; "
                "give that number to continue it, or delete the file to start again"
            )
        trainer.restore(state)
    elif init:
        trainer.start_from(init.read_text(encoding="utf-8"), batches)
    losses = []
    steps = trainer.train(batches, workers=nj if on_gpu else 0)
    for loss in tqdm(steps, f"on {trainer.device}", updates, initial=trainer.done, disable=None):
        losses.append(loss)
        if trainer.done % CHECKPOINT_EVERY == 0 or trainer.done == updates:
            partial = checkpoint.with_suffix(".partial")
            torch.save(trainer.state(), partial)
            partial.replace(checkpoint)
            tqdm.write(f"update {trainer.done} of {updates}: cross-entropy {fmean(losses):.3f}", sys.stderr)
            losses.clear()


def am_export(folder: Path, model_dir: Path) -> None:
    """Write the network as nnet3 text (FOLDER/final.raw, FOLDER/topo), and its settings to MODEL_DIR."""
    import torch

    from vcd_mandarin.training.export import nnet3_text, topology_text
    from vcd_mandarin.training.features import CMVN_OPTS, FBANK_CONF, PITCH_CONF, SUBSAMPLING
    from vcd_mandarin.training.trainer import averaged_network
    from vcd_mandarin.training.units import phones_text

    state = torch.load(folder / "checkpoint.pt", map_location="cpu")
    if state["done"] < state["updates"]:
        raise UserError(
            f"training stopped at update {state['done']} of {state['updates']}; continue it with --stage 2"
        )
    write_text(folder / "final.raw", nnet3_text(averaged_network(state)))
    write_text(folder / "topo", topology_text())
    write_text(model_dir / "phones.txt", phones_text())
    write_text(model_dir / "frame_subsampling_factor", f"{SUBSAMPLING}\n")
    write_text(model_dir / "cmvn_opts", CMVN_OPTS)
    write_text(model_dir / "conf" / "fbank.conf", FBANK_CONF)
    write_text(model_dir / "conf" / "pitch.conf", PITCH_CONF)


def am_decode(rspecifier: str, out: Path) -> None:
    """Write the phones that each posteriorgram spells, as lines of "utterance phone phone ..."."""
    from vcd_mandarin.archives import read_in_step
    from vcd_mandarin.training.decoder import decode

    write_keyed(out, {name: " ".join(decode(ppg)) for name, (ppg,) in read_in_step(rspecifier)})
