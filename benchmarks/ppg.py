"""From audio to posteriorgrams: local/make_ppg.sh beside Kaldi's own scripts, on the same binaries and cores.

    . ./path.sh && KALDI_SCRIPTS=/path/to/kaldi python -m benchmarks.ppg SPEECH_DIR

SPEECH_DIR holds 16 kHz WAV or FLAC files, at any depth, which are joined into recordings of about 30 s.
The network has the layers and sizes of egs/aishell's chain model 1a, with random weights. Its denominator
graph comes from as many sentences of random Mandarin words as AISHELL-1 has.
Kaldi's sequence is make_mfcc_pitch.sh, compute_cmvn_stats.sh, extract_ivectors_online.sh and
get_phone_post.sh, without dither, feature compression or the last one's sleep. Our time includes the import.
The two take turns, and each figure is the median of --runs runs in CPU time. It takes about five minutes.
"""

import argparse
import resource
import shutil
import sys
import tempfile
from contextlib import chdir, suppress
from pathlib import Path

import kaldiio
import numpy as np
import soundfile
from pypinyin.contrib.tone_convert import to_tone3
from pypinyin.phrases_dict import phrases_dict

from benchmarks.measure import print_header, print_row
from tests.helpers import ROOT
from tests.kaldi_setups.checkout import NO_SCRIPTS, kaldi_scripts
from tests.ppg import builders
from tests.ppg.builders import kaldi, write_files
from vcd_mandarin.script.pinyin import syllable_units

LEFT_CLASSES = 10
AISHELL_SENTENCES = 120_000


def write_recordings(work, speech_dir, count):
    files = sorted(path for path in speech_dir.rglob("*") if path.suffix in (".wav", ".flac"))
    speech = np.concatenate([soundfile.read(path, dtype="int16")[0] for path in files[: 10 * count]])
    names = [f"r{number:03d}" for number in range(count)]
    random = np.random.default_rng(0)
    for number, name in enumerate(names):
        samples = np.arange(random.integers(28 * 16000, 32 * 16000)) + number * 30 * 16000
        soundfile.write(work / f"{name}.wav", speech.take(samples, mode="wrap"), 16000)
    speakers = "".join(f"{name} {name}\n" for name in names)
    wav_scp = "".join(f"{name} {work}/{name}.wav\n" for name in names)
    write_files(work / "audio", {"wav.scp": wav_scp, "utt2spk": speakers, "spk2utt": speakers})


def random_sentences():
    """The phones, and sentences of four random words as phone ids."""
    units = {}
    for spelling in {sounds[0] for word in phrases_dict.values() for sounds in word}:
        with suppress(ValueError):
            units[spelling] = syllable_units(to_tone3(spelling, neutral_tone_with_five=True))
    phones = ["sil", *sorted({unit for pair in units.values() for unit in pair})]
    ids = {name: index for index, name in enumerate(phones, start=1)}
    words = [
        [ids[unit] for sounds in word for unit in units.get(sounds[0], ())] for word in phrases_dict.values()
    ]
    # Zipf's law, as in running text.
    odds = 1 / np.arange(1, len(words) + 1)
    random = np.random.default_rng(0)
    drawn = random.choice(len(words), (AISHELL_SENTENCES, 4), p=random.permutation(odds) / odds.sum())
    return phones, [[1, *(phone for word in row for phone in words[word]), 1] for row in drawn]


def biphone_tree(num_phones):
    """Two pdfs for each phone after each of LEFT_CLASSES classes of phone."""

    def table(key, entries):
        return f"TE {key} {len(entries)} ( {' '.join(entries)} )"

    def leaves(phone, left):
        first = 2 * (phone * LEFT_CLASSES + left % LEFT_CLASSES)
        return table(-1, [f"CE {first}", f"CE {first + 1}"])

    phones = [
        table(0, [leaves(phone, left) for left in range(num_phones + 1)]) for phone in range(num_phones)
    ]
    return f"ContextDependency 2 1 ToPdf {table(1, ['NULL', *phones])} EndContextDependency\n"


def build_models(work):
    """Writes exp/chain/{plain,ivector}. Returns the number of pdfs."""
    phones, sentences = random_sentences()
    pdfs, tree = 2 * LEFT_CLASSES * len(phones), biphone_tree(len(phones))
    table = builders.phone_table(phones)
    write_files(work, {"conf/mfcc_hires.conf": builders.HIRES + "--dither=0\n", "lang/phones.txt": table})
    write_files(work, {"conf/pitch.conf": "", "conf/no_noise.conf": "--delta-pitch-noise-stddev=0\n"})
    builders.build_extractor(work / "exp/nnet3/extractor", work / "audio/wav.scp", 100, gaussians=512)
    tree_dir = work / "exp/chain/tree"
    write_files(tree_dir, {"tree": tree, "topo": builders.topology(len(phones), True), "num_jobs": "1\n"})
    kaldi("gmm-init-model-flat --dim=1 tree topo final.mdl; echo 'none 2 1' | gzip >ali.1.gz", tree_dir)
    builders.build_den_fst(tree_dir, sentences)
    for name, ivector_dim in (("plain", 0), ("ivector", 100)):
        folder = work / "exp/chain" / name
        config = builders.network_config(
            43, ivector_dim, pdfs, chain=True, width=625, splices=builders.AISHELL_SPLICES
        )
        files = {"cmvn_opts": "--norm-means=false --norm-vars=false\n", "frame_subsampling_factor": "3\n"}
        write_files(folder, files | {"tree": tree, "phones.txt": table, "nnet.config": config})
        kaldi("nnet3-init nnet.config - | nnet3-am-init ../tree/final.mdl - final.mdl", folder)
        shutil.copy(tree_dir / "den.fst", folder)
    return pdfs


def cpu_seconds(commands, work):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    kaldi(commands, work)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def kaldi_sequence(model, xent, nj):
    extract = f"steps/online/nnet2/extract_ivectors_online.sh --nj {nj} --compress false"
    extract += " data exp/nnet3/extractor iv"
    return f"""export PATH=$PWD/no_sleep:$PWD/utils:$PATH
        steps/make_mfcc_pitch.sh --nj {nj} --compress false --mfcc-config conf/mfcc_hires.conf \\
          --pitch-postprocess-config conf/no_noise.conf data
        steps/compute_cmvn_stats.sh data
        {extract if "ivector" in model else ""}
        steps/nnet3/chain/get_phone_post.sh --nj {nj} --use-xent-output {xent} \\
          {"--online-ivector-dir iv" if "ivector" in model else ""} exp/chain/tree {model} lang data theirs"""


def compare(work, model, xent, nj, runs):
    """The cells of a row, from Kaldi's time on."""
    make_ppg = f'"{ROOT}/local/make_ppg.sh" --nj {nj} --use-xent-output {xent} audio {model} ours'
    times = []
    for _ in range(runs):
        kaldi("rm -rf data iv theirs ours; cp -r audio data", work)
        times.append(
            [cpu_seconds(commands, work) for commands in (kaldi_sequence(model, xent, nj), make_ppg)]
        )
    ratios = np.divide(*np.transpose(times))
    with chdir(work):
        expected, found = (
            np.concatenate(list(kaldiio.load_scp(path).values()))
            for path in ("theirs/phone_post.scp", "ours/ppg.scp")
        )
    return (
        *(f"{seconds:.1f}" for seconds in np.median(times, axis=0)),
        f"{np.median(ratios):.2f} ({ratios.min():.2f} to {ratios.max():.2f})",
        f"{np.mean(expected.argmax(axis=1) == found.argmax(axis=1)):.2%}",
        f"{np.abs(expected - found).max():.5f}",
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("speech_dir", type=Path)
    parser.add_argument("--recordings", type=int, default=8)
    parser.add_argument("--nj", type=int, default=1)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    scripts = kaldi_scripts() or sys.exit(NO_SCRIPTS)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        write_recordings(work, args.speech_dir, args.recordings)
        pdfs = build_models(work)
        write_files(work, {"path.sh": "", "no_sleep/sleep": "#!/bin/sh\n"})
        kaldi(f'chmod +x no_sleep/sleep; ln -s "{scripts}/steps" "{scripts}/utils" .', work)
        # numba compiles once per installation.
        kaldi(
            "mkdir one; head -1 audio/wav.scp >one/wav.scp; "
            f'"{ROOT}/local/make_ppg.sh" one exp/chain/plain ours',
            work,
        )

        arcs = len(kaldi("fstcopy 'scp:echo den exp/chain/plain/den.fst |' ark,t:-", work).splitlines())
        print(f"{args.recordings} recordings of about 30 s, {pdfs} pdfs, --nj {args.nj}, {args.runs} runs")
        print_header(
            "Output",
            "i-vectors",
            "Kaldi (CPU s)",
            "Ours (CPU s)",
            "Speed-up (range)",
            "Same best phone",
            "Largest difference",
        )
        for xent, output in (("true", "output-xent"), ("false", f"den.fst, {round(arcs, -3):,} arcs")):
            for name, has_ivectors in (("plain", "no"), ("ivector", "yes")):
                print_row(output, has_ivectors, *compare(work, f"exp/chain/{name}", xent, args.nj, args.runs))


if __name__ == "__main__":
    main()
