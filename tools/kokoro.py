"""The paper's paragraph, spoken by Kokoro-82M in blended voices. Only a maintainer runs this."""

import importlib
import json
from pathlib import Path

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.script.pinyin import syllable_units

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
SAMPLE_RATE = 24000
SECONDS_PER_FRAME = 0.025
DURATIONS_NODE = "/encoder/Clip_output_0"

# As spoken, with tone sandhi. Kokoro phrases by word, so hyphens join the syllables of one.
PARAGRAPH = """
wo3 ting1-jian4 you3-ren2 qiao1-men2 , huan2-huan3 de5 shuo1 le5 yi4-sheng1 : qing3 jin4-lai2 .
men2 kai1 le5 , wo3 kan4-jian4 yi2-ge4 nian2-qing1-ren2 , shou4-chang2 de5 shen1-ti3 ,
ming2-liang4 de5 yan3-jing1 , hai2-you3 yi4-zhang1 cheng2-ken3 de5 lian3 .
kan4 ta1 lian3-shang4 de5 biao3-qing2 , yi3-ji2 cheng2-zhi4 de5 tai4-du4 ,
hao3-xiang4 you3 shen2-me5 shi4-qing2 yao4 wo3 bang1-zhu4 .
"""

# Kokoro's spelling of the paragraph's units; "*" is where the tone goes.
SPELLING = {
    "b": "p", "ch": "ꭧʰ", "d": "t", "g": "k", "h": "x", "j": "ʨ", "k": "kʰ", "l": "l", "m": "m", "n": "n",
    "q": "ʨʰ", "r": "ɻ", "sh": "ʂ", "t": "tʰ", "x": "ɕ", "zh": "ꭧ", "ii": "", "uu": "",
    "a": "a*", "ai": "ai*", "an": "a*n", "ang": "a*ŋ", "ao": "au*", "e": "ɤ*", "en": "ə*n", "eng": "ə*ŋ",
    "i": "i*", "ian": "jɛ*n", "iang": "ja*ŋ", "iao": "jau*", "in": "i*n", "ing": "i*ŋ", "iu": "jou*",
    "ix": "ɨ*", "ou": "ou*", "u": "u*", "uan": "wa*n", "uo": "wo*",
}  # fmt: skip
TONE_SIGNS = {"1": "→", "2": "↗", "3": "↓", "4": "↘", "5": ""}

MANDARIN_VOICES = {
    "f": ("zf_xiaobei", "zf_xiaoni", "zf_xiaoxiao", "zf_xiaoyi"),
    "m": ("zm_yunjian", "zm_yunxi", "zm_yunyang"),
}
# A child's voice and a whisper would pass for a disorder.
UNSUITABLE_VOICES = ("zm_yunxia", "af_nicole")


def spell_paragraph() -> tuple[str, list[tuple[str, int, int]]]:
    """Kokoro's input, and each audible unit with the range of input characters that spells it."""
    text = ""
    spans = []
    for word in PARAGRAPH.split():
        if word in ",:.":
            text = text.rstrip() + word + " "
            continue
        for syllable in word.split("-"):
            initial, final = syllable_units(syllable)
            final_letters = SPELLING[final[:-1]].replace("*", TONE_SIGNS[final[-1]])
            for unit, letters in ((initial, SPELLING[initial]), (final, final_letters)):
                if letters:
                    spans.append((unit, len(text), len(text) + len(letters)))
                    text += letters
        text += " "
    return text.rstrip(), spans


def blend_voice(voices: dict[str, Floats], sex: str, rng: np.random.Generator) -> Floats:
    """A new style vector (256,) from the published ones of that sex.

    Its first half sets the timbre and may come from any language. Its second half sets pitch and timing, and
    is mostly Mandarin so that the tones stay right.
    """
    others = [name for name in sorted(voices) if name[1] == sex and name not in UNSUITABLE_VOICES]
    native = rng.dirichlet(np.full(len(MANDARIN_VOICES[sex]), 0.7)) @ [
        voices[n] for n in MANDARIN_VOICES[sex]
    ]
    other = rng.dirichlet(np.ones(2)) @ [voices[name] for name in rng.choice(others, 2, replace=False)]
    share = np.repeat([rng.uniform(0.35, 0.75), rng.uniform(0.0, 0.2)], 128)
    return np.asarray((1 - share) * native + share * other)


def read_voices(folder: Path, text_length: int) -> dict[str, Floats]:
    """Each voice file holds one style vector for every length of input."""
    return {
        path.stem: np.fromfile(path, "<f4").reshape(-1, 256)[text_length] for path in folder.glob("*.bin")
    }


class Kokoro:
    """The ONNX model, with the durations that it predicts as a second output."""

    def __init__(self) -> None:
        hub, onnx, runtime = map(importlib.import_module, ("huggingface_hub", "onnx", "onnxruntime"))
        model = onnx.load(hub.hf_hub_download(REPOSITORY, "onnx/model.onnx"))
        model.graph.output.append(onnx.ValueInfoProto(name=DURATIONS_NODE))
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = runtime.InferenceSession(model.SerializeToString(), options)
        tokenizer = Path(hub.hf_hub_download(REPOSITORY, "tokenizer.json")).read_bytes()
        self._token_ids = json.loads(tokenizer)["model"]["vocab"]

    def speak(self, text: str, voice: Floats, speed: float) -> tuple[Floats, Floats]:
        """The samples, and the time in seconds at which each token ends (a padding token comes first)."""
        inputs = {
            "input_ids": np.array([[0, *(self._token_ids[letter] for letter in text), 0]]),
            "style": voice[None].astype(np.float32),
            "speed": np.array([speed], np.float32),
        }
        samples, frames = self._session.run(None, inputs)
        return samples.ravel(), np.cumsum(frames, dtype=np.float64) * SECONDS_PER_FRAME


def unit_times(spans: list[tuple[str, int, int]], token_ends: Floats) -> Floats:
    """(units, 2): when each unit starts and ends.

    Kokoro sounds each letter during the token before its own. The first falls at the end of the padding.
    """
    edges = np.concatenate([[token_ends[0] - 2 * SECONDS_PER_FRAME], token_ends])
    return np.asarray(edges[[(start, end) for _, start, end in spans]])
