"""The Saarbrücken patients, and the third of them on which no choice was ever made."""

import csv
import hashlib
from pathlib import Path

SVD = Path(__file__).resolve().parents[2] / "shared" / "data" / "svd"


def read_sheet(task):
    with (SVD / f"{task}.csv").open() as file:
        return list(csv.DictReader(file))


def is_set_aside(speaker):
    return hashlib.sha256(speaker.encode()).digest()[0] % 3 == 0
