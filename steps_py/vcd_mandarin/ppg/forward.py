"""Passes a job's recordings through the Kaldi program that evaluates the network."""

import contextlib
import subprocess
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO

import kaldiio

from vcd_mandarin.archives import read_in_step
from vcd_mandarin.arrays import Floats
from vcd_mandarin.errors import UserError
from vcd_mandarin.ppg.batches import make_batches
from vcd_mandarin.ppg.examples import encode_example
from vcd_mandarin.ppg.form import ModelInfo


def network_outputs(
    command: Sequence[str], rspecifiers: Sequence[str], info: ModelInfo
) -> Generator[tuple[str, Floats]]:
    """The output for each batch of the features and, if there is a second table, their i-vectors.

    A recording can take several batches. Their key is FRAMES:ID, where FRAMES is its number of output frames.
    """
    pipes = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipes, stdout=pipes) as network, ThreadPoolExecutor(1) as thread:
        assert network.stdin and network.stdout
        feeding = thread.submit(_feed, network.stdin, rspecifiers, info)
        with network.stdout:  # closing it ends the network, and so the feeding, if the caller gives up
            yield from kaldiio.load_ark(network.stdout)
        feeding.result()
    if network.returncode:
        raise UserError(f"the network failed, with status {network.returncode}")


def _feed(pipe: IO[bytes], rspecifiers: Sequence[str], info: ModelInfo) -> None:
    period = int(info.settings.get("ivector", {}).get("ivector-period", 0))
    with contextlib.suppress(BrokenPipeError), pipe:
        for key, (features, *ivectors) in read_in_step(*rspecifiers):
            frames = info.chunking.output_frames(len(features))
            for batch in make_batches(features, ivectors[0] if ivectors else None, period, info.chunking):
                pipe.write(encode_example(f"{frames}:{key}", batch))
