"""Phone error of an acoustic model on speakers that it has not heard, clean and degraded.

    . ./path.sh && python -m benchmarks.starter_am UNSEEN_DIR SCORER [--model-dir M] [--against M]

UNSEEN_DIR holds wav/*.flac and `phones`; SCORER is phone_error.py. Prints a Markdown table.
Of the speakers in sorted order, the 1st, 3rd, ... are for choosing settings and the others for reporting.
--against compares the CPU time of stage 2 with another model's instead.
"""

import argparse
import re
import runpy
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy import signal

from benchmarks.measure import measure
from tests.helpers import ROOT, sh
from vcd_mandarin.archives import read_scp
from vcd_mandarin.phones import read_phones
from vcd_mandarin.tables import read_keyed, write_keyed

RATE = 16000


def noisy(samples, below_db, length=None):
    noise = np.random.default_rng(0).normal(size=length or len(samples))
    start = (len(noise) - len(samples)) // 2
    noise *= samples.std() * 10 ** (-below_db / 20)
    noise[start : start + len(samples)] += samples
    return noise


def reverberant(samples, seconds=0.5):
    """As much energy in the echo as in the direct sound."""
    time = np.arange(int(seconds * RATE)) / RATE
    response = np.random.default_rng(0).normal(size=len(time)) * 1e-3 ** (time / seconds)
    response /= np.linalg.norm(response)
    response[0] = 1
    return signal.fftconvolve(samples, response) / 2


def other_microphone(samples):
    """A small microphone: little below 150 Hz or above 6 kHz, and a peak of 6 dB at 3 kHz."""
    passed = signal.sosfilt(signal.butter(2, [150, 6000], "bandpass", fs=RATE, output="sos"), samples)
    return passed + signal.lfilter(*signal.iirpeak(3000, 2, fs=RATE), passed)


def in_a_room(samples):
    """Training adds its rooms to spectra, with other code; this one is made from the waveform."""
    return noisy(other_microphone(reverberant(samples)), 15)


ROOM = "Another microphone, reverberation of 0.5 s, white noise 15 dB down"
CONDITIONS = {
    "As recorded": lambda x: x,
    "20 dB quieter": lambda x: x / 10,
    "White noise 30 dB down": lambda x: noisy(x, 30),
    "White noise 15 dB down": lambda x: noisy(x, 15),
    "Noise 30 dB down, padded with it to 3 times the length": lambda x: noisy(x, 30, 3 * len(x)),
    "Padded with zeros to twice the length": lambda x: np.concatenate([0 * x, x]),
    "Sampled at 8 kHz": lambda x: soxr.resample(soxr.resample(x, RATE, 8000), 8000, RATE),
    "Reverberation of 0.5 s": reverberant,
    ROOM: in_a_room,
}


def speaker_of(utterance):
    return re.match(r"BAC009S\d{4}|SSB\d{4}|[^_]+", utterance)[0]


def split_speakers(utterances):
    """The tuning speakers and the reporting speakers."""
    speakers = sorted({speaker_of(utterance) for utterance in utterances})
    return speakers[0::2], speakers[1::2]


def write_wavs(unseen, folder, degrade):
    wavs = {path.stem: folder / f"{path.stem}.wav" for path in sorted(unseen.glob("wav/*.flac"))}
    for name, path in wavs.items():
        soundfile.write(path, degrade(soundfile.read(unseen / f"wav/{name}.flac")[0]).clip(-1, 1), RATE)
    return wavs


def count_errors(unseen, scorer, model_dir, folder, degrade=CONDITIONS["As recorded"]):
    """For each speaker: errors, errors when tones are ignored, and reference phones."""
    tool = runpy.run_path(str(scorer))
    write_keyed(folder / "data/wav.scp", write_wavs(unseen, folder, degrade))
    sh(ROOT / "local/make_ppg.sh", "--nj", 1, folder / "data", model_dir, folder / "ppg")
    phones, references = read_phones(folder / "ppg/phones.txt"), read_keyed(unseen / "phones")
    transitions = tool["transition_scores"](phones)
    counts = {}
    for name, ppg in read_scp(folder / "ppg/ppg.scp").items():
        heard = [phones[column] for column in tool["decode"](ppg, transitions) if phones[column] != "sil"]
        pair = references[name].split(), heard
        toneless = ([phone.rstrip("12345") for phone in side] for side in pair)
        row = np.array([tool["edit_distance"](*pair), tool["edit_distance"](*toneless), len(pair[0])])
        counts[speaker_of(name)] = counts.get(speaker_of(name), 0) + row
    return counts


def error_rate(counts, speakers, column=0):
    total = sum(counts[speaker] for speaker in speakers)
    return total[column] / total[2]


def compare_cost(unseen, model_dirs, copies=10, runs=3):
    """Prints each model's least CPU time for `copies` of every utterance, taking the models in turn."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        wavs = write_wavs(unseen, folder, CONDITIONS["As recorded"])
        repeated = {f"{copy}-{key}": path for copy in range(copies) for key, path in wavs.items()}
        write_keyed(folder / "data/wav.scp", repeated)
        minutes = sum(soundfile.info(path).duration for path in repeated.values()) / 60
        command = [ROOT / "local/make_ppg.sh", "--nj", 1, folder / "data"]
        times = [[measure(*command, model, folder / "ppg")[1] for model in model_dirs] for _ in range(runs)]
    least = np.min(times, axis=0)
    for model, seconds in zip(model_dirs, least, strict=True):
        print(f"{model}: {seconds:.1f} CPU s for {minutes:.0f} min, {seconds / least[-1]:.2f} times the last")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("unseen", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("--model-dir", type=Path, default=ROOT / "resources/starter_am")
    parser.add_argument("--against", type=Path)
    args = parser.parse_args()
    if args.against:
        compare_cost(args.unseen, [args.model_dir, args.against])
        return
    print(
        "| Audio | Reporting speakers | Tuning speakers | All | All, tones ignored |\n|---|---|---|---|---|"
    )
    for condition, degrade in CONDITIONS.items():
        with tempfile.TemporaryDirectory() as folder:
            counts = count_errors(args.unseen, args.scorer, args.model_dir.resolve(), Path(folder), degrade)
        tuning, reporting = split_speakers(counts)
        rates = [error_rate(counts, part) for part in (reporting, tuning, counts)]
        cells = [f"{rate:.1%}" for rate in (*rates, error_rate(counts, counts, column=1))]
        print(f"| {condition} | {' | '.join(cells)} |", flush=True)
        if condition == "As recorded":
            clean = counts
    print()
    for name, part in (("Reporting", reporting), ("Tuning", tuning), ("All", list(clean))):
        draws = np.random.default_rng(0).choice(part, (2000, len(part)))
        low, high = np.quantile([error_rate(clean, draw) for draw in draws], [0.025, 0.975])
        phones = sum(clean[speaker][2] for speaker in part)
        print(
            f"{name}: {len(part)} speakers, {phones} phones; 95% bootstrap interval {low:.1%} to {high:.1%}"
        )


if __name__ == "__main__":
    main()
