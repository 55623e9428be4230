"""Finding a model's i-vector extractor and its settings."""

from dataclasses import dataclass
from pathlib import Path

from vcd_mandarin.errors import UserError
from vcd_mandarin.ppg.form import EXTRACTOR_FILES
from vcd_mandarin.ppg.model_dir import ModelDir
from vcd_mandarin.ppg.options import Options, checked, read_checked, read_options

# Those of steps/online/nnet2/extract_ivectors_online.sh.
_DEFAULTS = {
    "ivector-period": "10",
    "num-gselect": "5",
    "min-post": "0.025",
    "posterior-scale": "0.1",
    "max-count": "0",
}


@dataclass(frozen=True)
class Extractor:
    files: dict[str, Path]  # by their names in an imported model
    settings: dict[str, Options]


def find_extractor(model: ModelDir, given: Path | None) -> Extractor:
    config = _own_config(model)
    options = read_options(config)
    named = None if given else model.named_by(options, "ivector-extractor")
    folder = given or (named.parent if named else _search(model))
    if _has_other_id(model, folder):
        raise UserError(
            f"{folder} is not the extractor that the model was trained with: their final.ie.id differ. "
            "Name the right one by --ivector-extractor"
        )

    def part(option: str, *names: str) -> Path:
        path = (model.named_by(options, option) if named else None) or model.first(
            folder / name for name in names
        )
        if not (path := path or model.named_by(options, option)):
            raise UserError(
                f"{folder / names[0]} is missing; --ivector-extractor must name a whole extractor"
            )
        return path

    defaults = dict(_DEFAULTS)
    if model.first([folder / "online_cmvn_iextractor"]):
        defaults["online-cmvn-iextractor"] = "true"
    files = {name: part(option, name) for option, name in EXTRACTOR_FILES.items()}
    settings = {
        "ivector": defaults | checked("ivector", options, config),
        "ivector_cmvn": read_checked("ivector_cmvn", part("cmvn-config", "online_cmvn.conf")),
        "ivector_splice": read_checked("ivector_splice", part("splice-config", "splice_opts", "splice.conf")),
    }
    return Extractor(files, settings)


def _own_config(model: ModelDir) -> Path | None:
    if model.online:
        return model.named_by(model.online, "ivector-extraction-config")
    names = ("conf/ivector_extractor.conf", "conf/ivector.conf", "ivector/ivector.conf")
    return model.first(model.root / name for name in names)


def _search(model: ModelDir) -> Path:
    found = [folder for folder in model.neighbours() if (folder / "final.ie").is_file()]
    inside = [folder for folder in found if folder.resolve().is_relative_to(model.root.resolve())]
    possible = [folder for folder in inside or found if not _has_other_id(model, folder)]
    certain = [folder for folder in possible if _id(folder) and _id(folder) == _id(model.root)]
    # Outside a recipe, lying beside the model is no sign of belonging to it.
    if certain or (len(possible) == 1 and (inside or model.recipe != model.root)):
        return (certain or possible)[0]
    if possible:
        cause = f"nothing shows which extractor is its own (found: {', '.join(map(str, possible))})"
    elif found:
        cause = f"its final.ie.id differs from that of {', '.join(map(str, found))}"
    else:
        cause = f"no extractor (final.ie) is in or beside {model.root}"
    raise UserError(f"the network takes i-vectors, but {cause}. Name the right folder by --ivector-extractor")


def _id(folder: Path) -> bytes:
    """The checksum by which Kaldi's scripts pair a model with an extractor; empty if there is none."""
    path = folder / "final.ie.id"
    return path.read_bytes().strip() if path.is_file() else b""


def _has_other_id(model: ModelDir, folder: Path) -> bool:
    return len({_id(model.root), _id(folder)} - {b""}) > 1
