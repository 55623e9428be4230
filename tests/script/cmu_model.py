"""A small model trained on toned, position-dependent phones in CMUdict's style, like kaldi-asr.org's m11."""

import re
import warnings

import kaldiio
import numpy as np
import soundfile
from pypinyin import Style, lazy_pinyin
from sklearn.neural_network import MLPClassifier

from tests.ppg.builders import kaldi, phone_table, topology, write_files
from vcd_mandarin.script.pinyin import syllable_units

_INITIALS = {"zh": "JH", "c": "T S", "h": "HH", "ii": "Y", "vv": "Y", "uu": "W", "aa": "", "ee": "", "oo": ""}
_SOUNDS = {
    "ng": "NG", "ai": "AY", "ao": "AW", "ei": "EY", "ou": "OW", "ix": "IH", "iy": "IH", "iz": "IH",
    "a": "AA", "e": "AH", "i": "IY", "o": "AO", "u": "UW", "v": "IY UW", "n": "N", "r": "R",
}  # fmt: skip
_CONTEXT = range(-6, 7, 2)


def spell(unit):
    """The phones of one of AISHELL-1's units. Each phone of a final carries its tone."""
    if not unit[-1].isdigit():
        return _INITIALS.get(unit, unit.upper()).split()
    sounds = re.findall("|".join(_SOUNDS), unit)
    return [phone + unit[-1] for sound in sounds for phone in _SOUNDS[sound].split()]


def spell_word(word):
    syllables = lazy_pinyin(word, Style.TONE3, neutral_tone_with_five=True)
    return [phone for syllable in syllables for unit in syllable_units(syllable) for phone in spell(unit)]


def everyday_characters():
    """The 3,755 of GB 2312's first level."""
    codes = (bytes([row, cell]) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF))
    return list(b"".join(codes).decode("gb2312", errors="ignore"))[:3755]


def align_lexicon(words):
    """As utils/prepare_lang.sh writes it."""
    lines = ["<eps> <eps> SIL"]
    for word in words:
        phones = spell_word(word)
        marks = "S" if len(phones) == 1 else "B" + "I" * (len(phones) - 2) + "E"
        lines.append(f"{word} {word} " + " ".join(map("{}_{}".format, phones, marks)))
    return "\n".join(lines) + "\n"


def frame_labels(units, times, num_frames):
    """The phone of each 10 ms frame. A unit's phones share its time evenly."""
    labels = np.full(num_frames, "SIL", object)
    for unit, (start, end) in zip(units, times, strict=True):
        frames, phones = np.arange(round(100 * start), min(round(100 * end), num_frames)), spell(unit)
        for own, phone in zip(np.array_split(frames, len(phones) or 1), phones, strict=False):
            labels[own] = phone
    return labels


def train(folder, utterances, words, width=96, epochs=8):
    """Lay a model out in `folder`, from (samples, units, times) and the `words` of its lexicon."""
    write_files(folder, {"conf/fbank.conf": "--num-mel-bins=24\n--dither=0\n"})
    for number, (samples, _, _) in enumerate(utterances):
        soundfile.write(folder / f"{number}.wav", samples, 16000)
    write_files(folder, {"wav.scp": "".join(f"u{n} {n}.wav\n" for n in range(len(utterances)))})
    kaldi("compute-fbank-feats --config=conf/fbank.conf scp:wav.scp ark:feats.ark; rm *.wav wav.scp", folder)
    inputs, targets = [], []
    for (_, features), (_, *truth) in zip(
        kaldiio.load_ark(str(folder / "feats.ark")), utterances, strict=True
    ):
        frames = np.arange(len(features))[:, None] + _CONTEXT
        normalised = (features - features.mean(axis=0)) / features.std(axis=0)
        inputs.append(normalised.take(frames, axis=0, mode="clip").reshape(len(features), -1))
        targets.append(frame_labels(*truth, len(features)))
    with warnings.catch_warnings(action="ignore"):
        network = MLPClassifier([width], learning_rate_init=0.003, max_iter=epochs, random_state=0)
        network.fit(np.concatenate(inputs)[::2], np.concatenate(targets)[::2].astype(str))

    heard = list(network.classes_)
    phones = ["SIL", *sorted({*heard, *(phone for word in words for phone in spell_word(word))} - {"SIL"})]
    hidden, trained = (np.c_[w.T, b] for w, b in zip(network.coefs_, network.intercepts_, strict=True))
    never = np.r_[np.zeros(width), -20]
    output = np.array([trained[heard.index(phone)] if phone in heard else never for phone in phones])
    for name, matrix in {"hidden": hidden, "output": output}.items():
        kaldiio.save_mat(str(folder / f"{name}.mat"), matrix.astype(np.float32))
    _write_model(folder, phones, width)
    write_files(folder, {"graph/phones/align_lexicon.txt": align_lexicon(words)})
    return folder


def _write_model(folder, phones, width):
    marked = [f"{phone}_{mark}" for phone in phones for mark in "BEIS"]
    source = f"Append({', '.join(f'Offset(input, {offset})' for offset in _CONTEXT)})"
    layers = {
        "hidden": "FixedAffineComponent matrix=hidden.mat",
        "relu": f"RectifiedLinearComponent dim={width}",
        "last": "FixedAffineComponent matrix=output.mat",
        "softmax": f"LogSoftmaxComponent dim={len(phones)}",
    }
    config = ["input-node name=input dim=24"]
    for name, kind in layers.items():
        config += [
            f"component name={name} type={kind}",
            f"component-node name={name} component={name} input={source}",
        ]
        source = name
    files = {
        "nnet.config": "\n".join([*config, "output-node name=output input=softmax", ""]),
        "topo": topology(len(marked), chain=False),
        "sets": "".join(f"{n + 1} {n + 2} {n + 3} {n + 4}\n" for n in range(0, len(marked), 4)),
        "graph/phones.txt": phone_table(marked),
        "cmvn_opts": "--norm-means=true --norm-vars=true\n",
    }
    write_files(folder, files)
    kaldi(
        """gmm-init-mono --shared-phones=sets topo 1 mono.mdl tree
        nnet3-init nnet.config - | nnet3-am-init mono.mdl - final.mdl
        rm topo sets nnet.config mono.mdl *.mat feats.ark""",
        folder,
    )
