"""The first layers of a Whisper or wav2vec2-family model."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vcd_mandarin.arrays import Floats
from vcd_mandarin.encoder.identity import NUM_LAYERS
from vcd_mandarin.errors import UserError

try:
    import transformers
except ModuleNotFoundError:
    raise UserError('an encoder needs more packages: pip install "vcd-mandarin[encoder]"') from None

WHISPER = "whisper"
_LIKE_WAV2VEC2 = ("wav2vec2", "hubert", "wavlm", "data2vec-audio", "unispeech", "unispeech-sat")
# Whisper was trained on recordings of about this level, and wav2vec2 on samples with an SD of 1.
_WHISPER_RMS = 0.05


class Network:
    def __init__(self, model: str) -> None:
        """`model` is a hub name or a folder. No code that comes with it is run."""
        library: Any = transformers
        library.logging.set_verbosity_error()
        library.logging.disable_progress_bar()
        try:
            config = library.AutoConfig.from_pretrained(model, trust_remote_code=False)
            if config.model_type == WHISPER:
                config.update({"encoder_layers": NUM_LAYERS, "decoder_layers": 0})
                kind, renaming = (
                    library.models.whisper.modeling_whisper.WhisperEncoder,
                    r"^(model\.)?encoder\.",
                )
                self._log_mel = library.WhisperFeatureExtractor(config.num_mel_bins)
            elif config.model_type in _LIKE_WAV2VEC2:
                config.update({"num_hidden_layers": NUM_LAYERS, "mask_time_prob": 0, "mask_feature_prob": 0})
                kind, renaming = library.AutoModel, ""
            else:
                raise ValueError(
                    f"it is {config.model_type}, not one of {WHISPER}, {', '.join(_LIKE_WAV2VEC2)}"
                )
            self._model, loaded = kind.from_pretrained(
                model,
                config=config,
                dtype=torch.float32,
                output_loading_info=True,
                key_mapping={renaming: ""} if renaming else None,
            )
        except Exception as error:  # the hub's client, the readers of weights and torch each have their own
            raise UserError(
                f"--encoder: {model} cannot be loaded: {str(error).strip().partition(chr(10))[0]}\n"
                "Give a Hugging Face name, such as openai/whisper-base, or a folder with a model's files."
            ) from None
        if missing := loaded["missing_keys"]:
            raise UserError(f"--encoder: {model} lacks {len(missing)} weights, such as {min(missing)}")
        self.architecture: str = config.model_type

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder, save_original_format=False)

    def digest(self) -> str:
        """Of the weights' values alone, so that their names and the file's format make no difference."""
        each = (
            hashlib.sha256(tensor.numpy().tobytes()).digest() for tensor in self._model.state_dict().values()
        )
        return hashlib.sha256(b"".join(sorted(each))).hexdigest()

    @torch.inference_mode()
    def run(self, samples: Floats) -> Floats:
        """(frames, layers, units) for 0.1 to 30 s of `samples`, at 16 kHz and with an SD of about 1."""
        model = self._model
        if self.architecture != WHISPER:
            states = model(torch.from_numpy(samples)[None], output_hidden_states=True).hidden_states[1:]
            return np.asarray(torch.stack(states, dim=2)[0].numpy())
        # The model's own forward pass would pad every recording to 30 s.
        mel = self._log_mel(
            samples * _WHISPER_RMS, sampling_rate=16000, padding="longest", return_tensors="pt"
        )
        gelu = torch.nn.functional.gelu
        hidden = gelu(model.conv2(gelu(model.conv1(mel.input_features)))).mT
        states = [hidden + model.embed_positions.weight[: hidden.shape[1]]]
        for layer in model.layers:
            states.append(layer(states[-1], None))
        return np.asarray(torch.stack(states[1:], dim=2)[0].numpy())
