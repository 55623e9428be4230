"""Everything that the import takes from a user's model folder, or a message about what is lacking."""

import filecmp
from dataclasses import dataclass
from pathlib import Path

from vcd_mandarin.errors import UserError
from vcd_mandarin.ppg.extractor import find_extractor
from vcd_mandarin.ppg.front_end import find_cmvn, find_features
from vcd_mandarin.ppg.model_dir import ModelDir
from vcd_mandarin.ppg.network import Network
from vcd_mandarin.ppg.options import Options, read_options
from vcd_mandarin.ppg.phone_set import find_lexicons, find_silence


@dataclass(frozen=True)
class Choices:
    """The options of local/import_am.sh; None where the folder decides."""

    pitch: str | None
    feature_config: Path | None
    ivector_extractor: Path | None
    tree_dir: Path | None
    phones: Path | None
    lexicon: Path | None
    use_xent_output: bool | None


@dataclass(frozen=True)
class Layout:
    output: str
    subsampling: int
    settings: dict[str, Options]
    copied: dict[str, Path]  # files that go into the imported model as they are, by their names there
    consulted: dict[str, Path]  # files that it is worked out from
    lexicons: list[Path]  # files that may be its lexicon
    silence: list[int]  # the ids of its silence phones, if it has no phone table


def read_layout(model: ModelDir, network: Network, choices: Choices) -> Layout:
    settings = find_features(model, network.input_dim, choices.feature_config, choices.pitch)
    copied: dict[str, Path | None] = {"card.md": model.own("card.md")}
    if network.ivector_dim:
        extractor = find_extractor(model, choices.ivector_extractor)
        settings |= extractor.settings
        copied |= {f"ivector/{name}": path for name, path in extractor.files.items()}
    elif choices.ivector_extractor:
        raise UserError(f"{model.network} takes no i-vectors; leave out --ivector-extractor")
    cmvn, copied["global_cmvn.stats"] = find_cmvn(model, copied.get("ivector/global_cmvn.stats"))

    output = _choose_output(model, network, choices.use_xent_output)
    tree_dir = choices.tree_dir or _find_tree_dir(model)
    phones = _find_phones(model, choices.phones, tree_dir)
    if choices.lexicon and not phones:
        raise UserError(
            f"--lexicon needs the names of the phones, and {model.root} has no phones.txt; give --phones"
        )
    word_boundaries = [] if phones else sorted(model.root.glob("graph*/phones/word_boundary.int"))
    consulted = {
        "phones.txt": phones,
        "word_boundary.int": model.first(word_boundaries),
        "den.fst": model.own("den.fst") if output == "denominator" else None,
        **(
            _alignments(model, tree_dir)
            if tree_dir
            else {name: model.own(name) for name in ("phone_lm.fst", "tree")}
        ),
    }
    return Layout(
        output=output,
        subsampling=_find_subsampling(model, network),
        settings=settings | cmvn,
        copied={name: path for name, path in copied.items() if path},
        consulted={name: path for name, path in consulted.items() if path},
        lexicons=find_lexicons(model, choices.lexicon) if phones else [],
        silence=[] if phones else find_silence(model),
    )


def _choose_output(model: ModelDir, network: Network, use_xent: bool | None) -> str:
    if not network.is_chain:
        return "output"
    if model.own("den.fst") and not use_xent:
        return "denominator"
    if use_xent is not False and network.outputs.get("output-xent"):
        return "output-xent"
    den_fst = model.network.with_name("den.fst")
    if use_xent:
        raise UserError(f"{model.network} has no log-softmax output-xent; leave out --use-xent-output true")
    if use_xent is False:
        raise UserError(f"--use-xent-output false needs {den_fst}, which is missing")
    raise UserError(
        f"no output of {model.network} is a log-softmax, so its posteriors need {den_fst}, which is missing"
    )


def _find_subsampling(model: ModelDir, network: Network) -> int:
    if source := model.own("frame_subsampling_factor"):
        value = source.read_text(errors="replace").strip()
    else:
        decoder = read_options(model.in_conf("model.conf")) | (model.online or {})
        value = decoder.get("frame-subsampling-factor", "" if network.is_chain else "1")
    if not value.isdecimal() or int(value) < 1:
        path = source or model.network.with_name("frame_subsampling_factor")
        raise UserError(f"{path} is missing or holds no whole number. For most chain models it holds 3")
    return int(value)


def _find_phones(model: ModelDir, given: Path | None, tree_dir: Path | None) -> Path | None:
    if given and not given.is_file():
        raise UserError(f"--phones {given} is not a file")
    folders = [
        model.network.parent,
        model.root,
        *sorted(model.root.glob("graph*")),
        *filter(None, [tree_dir]),
    ]
    return model.first([given] if given else (folder / "phones.txt" for folder in folders))


def _find_tree_dir(model: ModelDir) -> Path | None:
    """The nearest folder with alignments and the model's own tree, preferring one that is named for it."""
    if not (tree := model.own("tree")):
        return None
    aligned = [
        folder
        for folder in model.neighbours()
        if all((folder / name).is_file() for name in ("ali.1.gz", "final.mdl", "tree"))
        and filecmp.cmp(tree, folder / "tree", shallow=False)
    ]
    return min(aligned, key=lambda folder: "tree" not in folder.name, default=None)


def _alignments(model: ModelDir, tree_dir: Path) -> dict[str, Path]:
    num_jobs = model.first([tree_dir / "num_jobs"])
    count = num_jobs.read_text(errors="replace").strip() if num_jobs else ""
    last = int(count) if count.isdecimal() else len(list(tree_dir.glob("ali.*.gz")))
    names = ["final.mdl", *(f"ali.{job}.gz" for job in range(1, max(last, 1) + 1))]
    for name in names:
        if not model.first([tree_dir / name]):
            raise UserError(
                f"{tree_dir / name} is missing; --tree-dir must name a folder with whole alignments"
            )
    return {f"aligned/{name}": tree_dir / name for name in names}
