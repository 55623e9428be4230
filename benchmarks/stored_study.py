"""Writes a Study as stages 0 and 3 leave it, so that local/sweep.sh can run on it."""

import kaldiio
import numpy as np

from vcd_mandarin.tables import write_keyed, write_tsv


def store_study(study, folder):
    """Returns the data folder and the aligned folder."""
    data, aligned = folder / "data", folder / "aligned"
    ids = study.utterances.tolist()
    cohort = zip(ids, study.speakers, study.sex, study.age, study.visit, strict=True)
    columns = ("utterance", "speaker", "sex", "age", "visit")
    write_tsv(data / "cohort.tsv", [dict(zip(columns, row, strict=True)) for row in cohort])
    write_keyed(data / "utt2class", dict(zip(ids, np.array(study.classes)[study.labels], strict=True)))
    write_keyed(aligned / "phones.txt", {name: n for n, name in enumerate(["<eps>", *study.features.phones])})
    write_keyed(aligned / "tied_phones.txt", {})
    for name in ("pooled", "counts", "whole"):
        arrays = dict(zip(ids, getattr(study.features, name).astype(np.float32), strict=True))
        kaldiio.save_ark(str(aligned / f"{name}.ark"), arrays, scp=str(aligned / f"{name}.scp"))
    return data, aligned
