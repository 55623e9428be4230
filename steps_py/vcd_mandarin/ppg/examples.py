"""Batches in the binary format of nnet3's examples (NnetExample), which kaldiio does not write."""

import struct

import numpy as np

from vcd_mandarin.arrays import Floats, Ints
from vcd_mandarin.ppg.batches import Batch

# Kaldi writes an integer as its size in bytes, then its value. The byte 127 opens a full (n, t, x) index.
_INTEGER = [("size", "i1"), ("value", "<i4")]
_INDEX = np.dtype([("opening", "i1"), ("n", _INTEGER), ("t", _INTEGER), ("x", _INTEGER)])


def _integer(value: int) -> bytes:
    return struct.pack("<bi", 4, value)


def _node(name: str, chunks: int, times: Ints, values: Floats) -> bytes:
    indexes = np.full((chunks, len(times)), np.array((127, (4, 0), (4, 0), (4, 0)), _INDEX))
    indexes["n"]["value"] = np.arange(chunks)[:, None]
    indexes["t"]["value"] = times
    header = f"<NnetIo> {name} <I1V> ".encode() + _integer(indexes.size) + indexes.tobytes()
    matrix = b"FM " + b"".join(map(_integer, values.shape)) + values.astype("<f4", copy=False).tobytes()
    return header + matrix + b"</NnetIo> "


def encode_example(key: str, batch: Batch) -> bytes:
    """One archive entry that asks nnet3-compute-from-egs for the batch's outputs, chunk after chunk."""
    chunks, _, dim = batch.features.shape
    nodes = [_node("input", chunks, batch.input_times, batch.features.reshape(-1, dim))]
    if batch.ivectors is not None:
        nodes.append(_node("ivector", chunks, np.zeros(1, int), batch.ivectors))
    nodes.append(_node("output", chunks, batch.output_times, np.empty((0, 0))))
    return b"".join([key.encode(), b" \0B<Nnet3Eg> <NumIo> ", _integer(len(nodes)), *nodes, b"</Nnet3Eg> "])
