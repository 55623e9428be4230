"""The features of the usual alternatives, as files for --features. Each is extracted once."""

import kaldiio
import numpy as np
import soundfile

from benchmarks.svd import SVD, read_sheet, write_sheet

WAV2VEC2 = "facebook/wav2vec2-base-960h"
LAYERS = (1, 2, 3, 4, 6, 9)


def egemaps(recordings):
    import opensmile

    smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel.Functionals)
    return [[smile.process_signal(*recording).to_numpy()[0]] for recording in recordings]


def wav2vec2(recordings):
    """The mean of each of LAYERS over each recording."""
    import torch
    from transformers import Wav2Vec2Model

    model = Wav2Vec2Model.from_pretrained(WAV2VEC2, num_hidden_layers=max(LAYERS)).eval()
    for samples, _ in recordings:
        scaled = torch.from_numpy((samples - samples.mean()) / samples.std())
        with torch.inference_mode():
            states = model(scaled[None], output_hidden_states=True).hidden_states
        yield [states[layer][0].mean(dim=0).numpy() for layer in LAYERS]


def extracted(extract, work_dir):
    """(layers, columns) by file name. types.csv is part of detect.csv."""
    names, cache = [row["file"] for row in read_sheet("detect")], work_dir / f"{extract.__name__}.npy"
    if not cache.exists():
        recordings = (soundfile.read(SVD / "audio" / name, dtype="float32") for name in names)
        np.save(cache, np.array(list(extract(recordings))))
    return dict(zip(names, np.load(cache), strict=True))


def features_option(work_dir):
    """The value of --features: eGeMAPS as a sheet, and wav2vec2's layers end to end as a Kaldi scp."""
    rows = [
        {"file": name, **{f"f{place}": value for place, value in enumerate(values[0])}}
        for name, values in extracted(egemaps, work_dir).items()
    ]
    sheet = write_sheet(work_dir / "egemaps.csv", rows)
    states = {name: layers.ravel() for name, layers in extracted(wav2vec2, work_dir).items()}
    kaldiio.save_ark(str(work_dir / "wav2vec2.ark"), states, scp=str(work_dir / "wav2vec2.scp"))
    return f"egemaps={sheet},wav2vec2={work_dir / 'wav2vec2.scp'}"
