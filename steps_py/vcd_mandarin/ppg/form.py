"""An imported model: one folder of plain data, from which stage 2 and prediction work.

info.json          what the model is, and the settings of its features and i-vectors
phones.txt         the columns of its posteriorgrams
network.raw        the network, reduced to the one output that is used
pdf_to_phone.npy   (pdfs, phones): how each pdf's posterior is shared among phones
den.npz            the denominator graph, if the output is a chain model's
global_cmvn.stats  for online CMVN
ivector/           the extractor
spellings.txt      the phones of each of Mandarin's initials and finals, if they were learnt from a lexicon
families.txt       the family of each phone, if its name does not show it
card.md            the model's own description
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from vcd_mandarin.errors import UserError, raise_problems
from vcd_mandarin.ppg.chunking import Chunking
from vcd_mandarin.ppg.network import check_network_file
from vcd_mandarin.ppg.options import Options, checked
from vcd_mandarin.tables import write_json

FORMAT = 1
_OPTIONAL_FILES = ("card.md", "families.txt", "spellings.txt")

# The option of ivector-extract-online2 that names each of the extractor's files.
EXTRACTOR_FILES = {
    "lda-matrix": "final.mat",
    "global-cmvn-stats": "global_cmvn.stats",
    "diag-ubm": "final.dubm",
    "ivector-extractor": "final.ie",
}


@dataclass(frozen=True)
class ModelInfo:
    kind: str  # "chain" or "nnet3"
    output: str  # "denominator", "output-xent" or "output"
    num_phones: int
    frame_shift: float  # seconds
    sample_rate: int
    pdf_sharing: str  # what decided the shares of pdf_to_phone.npy
    tied_phones: list[list[str]]  # groups that the model cannot tell apart
    notes: list[str]
    settings: dict[str, Options]  # by the sections of `options`
    chunking: Chunking
    findings: list[dict[str, Any]] = field(default_factory=list)  # the notes as data, for other languages


def save_info(folder: Path, info: ModelInfo) -> None:
    write_json(folder / "info.json", {"format": FORMAT, **asdict(info)})


def load_info(folder: Path) -> ModelInfo:
    path = folder / "info.json"
    try:
        fields = json.loads(path.read_text(encoding="utf-8"))
        if fields.pop("format") != FORMAT:
            raise UserError(
                f"{folder} was imported by another version of this recipe; import the model again"
            )
        fields["settings"] = {
            name: checked(name, values, path) for name, values in fields["settings"].items()
        }
        fields["chunking"] = Chunking(**fields["chunking"])
        return ModelInfo(**fields)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is damaged ({error!r}); import the model again") from None


def check_form(folder: Path) -> list[str]:
    """The names of an imported model's files, once it is known to be whole and safe for Kaldi to read."""
    info = load_info(folder)
    names = ["info.json", "phones.txt", "network.raw", "pdf_to_phone.npy"]
    if info.output == "denominator":
        names.append("den.npz")
    if "online_cmvn" in info.settings:
        names.append("global_cmvn.stats")
    if "ivector" in info.settings:
        names += [f"ivector/{name}" for name in EXTRACTOR_FILES.values()]
    missing = [f"{name} is missing" for name in names if not (folder / name).is_file()]
    raise_problems(f"the imported model {folder}", missing)
    check_network_file(folder / "network.raw")
    return names + [name for name in _OPTIONAL_FILES if (folder / name).is_file()]
