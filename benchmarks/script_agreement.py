"""Script agreement of readings, good and bad, and of recordings that are not readings.

    . ./path.sh && python -m benchmarks.script_agreement CORPORA [--model-dir M]

CORPORA holds unseen/ (Mandarin utterances with their text) and svd/ (German). Prints a Markdown table.
The aligner's constants were set on other recordings: demo readings 1 to 12 of each sex, and AISHELL-1's
speakers S0150 and S0252.
"""

import argparse
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import kaldiio
import numpy as np
import parselmouth
import soundfile
from scipy import linalg, signal

from benchmarks.measure import print_header, print_row
from vcd_mandarin.demo.readings import SAMPLE_RATE, load_audio, load_readings
from vcd_mandarin.demo.voice import Quality, change_voice, rms
from vcd_mandarin.errors import UserError
from vcd_mandarin.features.settings import PoolSettings
from vcd_mandarin.phones import is_silence, read_phones
from vcd_mandarin.recipe import RECIPE
from vcd_mandarin.script.align import ScriptAligner
from vcd_mandarin.script.parsing import parse_script, read_script
from vcd_mandarin.script.pinyin import pinyin_of
from vcd_mandarin.settings import load_settings
from vcd_mandarin.tables import read_keyed, write_keyed

DEMO = RECIPE / "resources/demo"
PARAGRAPH = read_script(RECIPE / "resources/script.txt")
SENTENCE = parse_script("我聽見有人敲門")
PASSAGE_SYLLABLES = 60


def hoarse(samples, rng):
    return change_voice(samples, Quality(tilt=-10, aspiration=0.6, roughness=1.2), rng)


def voiceless(samples, rng):
    """Noise through each frame's LPC filter: no pitch at all, as in complete aphonia."""
    size, order = 480, 18
    window = signal.windows.hann(size, sym=False)
    emphasized = signal.lfilter([1, -0.97], 1, samples)
    out = np.zeros(len(samples))
    for start in range(0, len(samples) - size, size // 2):
        frame = emphasized[start : start + size] * window
        lags = np.correlate(frame, frame, "full")[size - 1 : size + order]
        lags[0] = lags[0] * 1.0001 + 1e-12
        poles = np.r_[1, -linalg.solve_toeplitz(lags[:-1], lags[1:])]
        noise = signal.lfilter([1], poles, rng.standard_normal(size)) * window
        out[start : start + size] += noise * rms(frame) / rms(noise)
    return signal.lfilter([1], [1, -0.7], out)


def noisy(samples, rng, snr=5):
    noise = signal.lfilter([1], [1, -0.9], rng.standard_normal(len(samples)))
    return samples + noise * rms(samples) / rms(noise) * 10 ** (-snr / 20)


def reverberant(samples, rng):
    """A room with a reverberation time of 0.6 s, and echoes as strong as the direct sound."""
    time = np.arange(int(0.6 * SAMPLE_RATE)) / SAMPLE_RATE
    response = rng.standard_normal(len(time)) * 10 ** (-3 * time / 0.6)
    response /= np.linalg.norm(response)
    response[0] = 1
    return signal.fftconvolve(samples, response)[: len(samples)]


def slow(samples, rng):
    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably (1)")
    sound = parselmouth.Sound(samples.astype(float), SAMPLE_RATE)
    return sound.lengthen(75, 500, 2.0).values[0]


def worst(samples, rng, snr=15):
    return noisy(hoarse(slow(samples, rng), rng), rng, snr)


WORST = "very hoarse, half speed, 15 dB SNR"
CONDITIONS = {
    "as recorded": lambda samples, rng: samples,
    "very hoarse": hoarse,
    "no voicing at all": voiceless,
    "noise at 5 dB SNR": noisy,
    "reverberant": reverberant,
    "half speed": slow,
    WORST: worst,
}


def join(clips):
    return np.concatenate([clip / rms(clip) for clip in clips])


def read_clip(path):
    samples, rate = soundfile.read(path)
    return signal.resample_poly(samples, SAMPLE_RATE, rate)


def passages(files, texts):
    """Consecutive utterances joined until they are about as long as the paragraph: (samples, script)."""
    clips, lines = [], []
    for path in files:
        clips.append(read_clip(path))
        lines.append(texts[path.stem])
        script = parse_script("\n".join(lines))
        if len(script.syllables) >= PASSAGE_SYLLABLES:
            yield join(clips), script
            clips, lines = [], []


def with_accent(script):
    """The script that a reading of `script` would be if each z, c, s and -n in it were the accent's."""
    lines = defaultdict(list)
    for syllable in script.syllables:
        plain = pinyin_of(*syllable.readings[0])
        standard = re.sub(r"(?<=[aei]n)(?=\d)", "g", re.sub("^([zcs])(?!h)", r"\1h", plain))
        try:
            parse_script(standard)
        except UserError:  # Mandarin has no such syllable.
            standard = plain
        lines[syllable.phrase].append(standard)
    return parse_script("\n".join(map(" ".join, lines.values())))


def cases(real, synthetic, german):
    """(row of the table, samples, the scripts to align them to)."""
    rng = np.random.default_rng(0)
    for name, change in CONDITIONS.items():
        for samples, script in real:
            yield f"Real reading, {name}", change(samples, rng), [script]
    for name, change in CONDITIONS.items():
        for samples in synthetic:
            yield f"Synthetic reading, {name}", change(samples, rng), [PARAGRAPH]
    for samples, (other, _) in zip(synthetic, real * len(synthetic), strict=False):
        yield "Synthetic reading between other speech", join([other, samples, other]), [PARAGRAPH]
    for samples, second in zip(synthetic, synthetic[1:] + synthetic[:1], strict=True):
        yield "Synthetic reading, then a second one", join([samples, second]), [PARAGRAPH]
    for samples, script in real:
        yield "Real reading, z, c, s and -n for zh, ch, sh and -ng", samples, [with_accent(script)]
    for samples in synthetic:
        yield "First quarter of a reading", samples[: len(samples) // 4], [PARAGRAPH]
    scripts = [PARAGRAPH] + [script for _, script in real]

    def other_text(name):
        for samples, own in real:
            others = [script for script in scripts if script is not own]
            yield f"Other Mandarin text, {name}", CONDITIONS[name](samples, rng), others

    yield from other_text("as recorded")
    yield from other_text("very hoarse")
    yield "Other Mandarin text, all passages joined", join([samples for samples, _ in real]), [PARAGRAPH]
    for start in range(0, len(german), 10):
        yield "German, ten sentences", join(map(read_clip, german[start : start + 10])), scripts
    for pole in (0, 0.9, 0.99):
        yield "Noise", signal.lfilter([1], [1, -pole], rng.standard_normal(20 * SAMPLE_RATE)), scripts
    yield from other_text(WORST)
    for samples, (other, _) in zip(synthetic, real * len(synthetic), strict=False):
        begun = join([samples[: len(samples) // 4], other])
        yield f"First quarter, then other text, {WORST}", worst(begun, rng), [PARAGRAPH]
    for samples, script in real:
        yield "Real reading, very hoarse, half speed, 8 dB SNR", worst(samples, rng, 8), [script]
    for name in ("as recorded", "very hoarse", WORST):
        for samples in synthetic:
            yield (
                f"Seven syllables of a synthetic reading, {name}",
                CONDITIONS[name](samples, rng),
                [SENTENCE],
            )
    for samples, _ in real:
        yield "Other Mandarin text, against those seven syllables", samples, [SENTENCE]


def posteriorgrams(recordings, model_dir, work):
    """The PPG of each recording, the model's phones and its frame shift."""
    (work / "data").mkdir(exist_ok=True, parents=True)
    paths = {}
    for index, samples in enumerate(recordings):
        paths[f"{index:04d}"] = work / f"{index}.wav"
        soundfile.write(work / f"{index}.wav", 0.5 * samples / np.abs(samples).max(), SAMPLE_RATE)
    write_keyed(work / "data/wav.scp", paths)
    write_keyed(work / "data/utt2spk", {key: key for key in paths})
    command = [RECIPE / "local/make_ppg.sh", "--nj", "1", work / "data", model_dir, work / "ppg"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    ppgs = [ppg for _, ppg in kaldiio.load_scp_sequential(str(work / "ppg/ppg.scp"))]
    return ppgs, read_phones(work / "ppg/phones.txt"), float((work / "ppg/frame_shift").read_text())


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--model-dir", type=Path, default=RECIPE / "resources/starter_am")
    args = parser.parse_args()
    unseen = args.corpora / "unseen"
    real = list(passages(sorted((unseen / "wav").iterdir()), read_keyed(unseen / "text")))
    synthetic = [load_audio(DEMO, reading) for reading in load_readings(DEMO)[-12:]]
    german = sorted((args.corpora / "svd/audio").iterdir())[-100:]
    rows, recordings, scripts = zip(*cases(real, synthetic, german), strict=True)
    with tempfile.TemporaryDirectory() as work:
        ppgs, phones, shift = posteriorgrams(recordings, args.model_dir, Path(work))
    threshold = load_settings(PoolSettings, None).min_agreement
    is_sound = ~np.array([is_silence(phone) for phone in phones])
    scores, left_out = defaultdict(list), defaultdict(list)
    for row, ppg, candidates in zip(rows, ppgs, scripts, strict=True):
        for script in candidates:
            alignment = ScriptAligner(script, phones, shift).align(ppg)
            scores[row].append(alignment.agreement)
            if alignment.agreement >= threshold:
                left_out[row].append(alignment.outside[is_sound[ppg.argmax(axis=1)]].mean())
    print_header("Recording", "Lowest", "Median", "Highest", f"Flagged at {threshold}", "Speech left out")
    for row, values in scores.items():
        spread = (f"{value:.2f}" for value in np.percentile(values, [0, 50, 100]))
        flagged = f"{sum(value < threshold for value in values)} of {len(values)}"
        print_row(row, *spread, flagged, f"{np.mean(left_out[row]):.0%}" if left_out[row] else "")


if __name__ == "__main__":
    main()
