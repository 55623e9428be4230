"""Importing an acoustic model, for local/import_am.sh, and reading the script in its phones."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Literal

from vcd_mandarin.tables import write_json, write_text


def ppg_find_network(model_dir: Path, link: Path) -> None:
    """Links LINK to the nnet3 model in MODEL_DIR, if it is safe for Kaldi to read."""
    from vcd_mandarin.ppg.model_dir import ModelDir
    from vcd_mandarin.ppg.network import check_network_file

    network = ModelDir.open(model_dir).network
    check_network_file(network)
    link.symlink_to(network)


def ppg_read_layout(
    model_dir: Path,
    work: Path,
    *,
    pitch: Literal["none", "offline", "online"] | None = None,
    use_xent_output: Literal["true", "false"] | None = None,
    feature_config: Path | None = None,
    ivector_extractor: Path | None = None,
    tree_dir: Path | None = None,
    phones: Path | None = None,
    lexicon: Path | None = None,
) -> None:
    """Finds the files and settings of the model in MODEL_DIR.

    Reads WORK/network.txt. Copies the files that the imported model keeps to WORK/model, links the others
    into WORK/input, and writes WORK/{layout.json,conf,edits.conf,sources}.
    """
    from vcd_mandarin.ppg.job_configs import write_job_configs
    from vcd_mandarin.ppg.layout import Choices, read_layout
    from vcd_mandarin.ppg.model_dir import ModelDir
    from vcd_mandarin.ppg.network import parse_network

    model = ModelDir.open(model_dir)
    network = parse_network((work / "network.txt").read_text(errors="replace"))
    use_xent = use_xent_output == "true" if use_xent_output else None
    choices = Choices(pitch, feature_config, ivector_extractor, tree_dir, phones, lexicon, use_xent)
    layout = read_layout(model, network, choices)

    for name, path in layout.copied.items():
        (work / "model" / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(path, work / "model" / name)
    for name, path in layout.consulted.items():
        (work / "input" / name).parent.mkdir(exist_ok=True)
        (work / "input" / name).symlink_to(path.absolute())
    write_job_configs(work, layout.settings)
    kept = "output" if layout.output == "denominator" else layout.output
    write_text(work / "edits.conf", _edits(list(network.outputs), kept))
    write_text(work / "sources", "".join(sorted({f"{path.absolute()}\n" for path in model.used})))
    facts = {"output": layout.output, "subsampling": layout.subsampling, "settings": layout.settings}
    lexicons = {"lexicons": list(map(str, layout.lexicons)), "lexicon_given": bool(lexicon)}
    write_json(work / "layout.json", {**facts, **lexicons, "silence": layout.silence})


def _edits(outputs: list[str], kept: str) -> str:
    """The edits for nnet3-copy that leave the output `kept`, under the name "output"."""
    lines = [f"remove-output-nodes name={name}" for name in outputs if name != kept]
    if kept != "output":
        lines.append(f"rename-node old-name={kept} new-name=output")
    return "\n".join([*lines, "remove-orphans", ""])


def ppg_write_form(work: Path) -> None:
    """Checks dimensions, and completes the imported model in WORK/model."""
    from vcd_mandarin.ppg.importing import write_form
    from vcd_mandarin.ppg.network import parse_network

    network = parse_network((work / "network.txt").read_text(errors="replace"))
    write_form(work, network, **json.loads((work / "layout.json").read_text(encoding="utf-8")))


def ppg_copy_form(model: Path, out: Path) -> None:
    """Checks and copies an imported model, and prints the paths of its files."""
    from vcd_mandarin.ppg.form import check_form

    for name in check_form(model):
        (out / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(model / name, out / name)
        print((model / name).absolute())


def read_script(script: str, phones: Path, out: Path, *, sources: Path | None = None) -> None:
    """Turns the text that everyone read into units, and checks that the acoustic model has them."""
    from vcd_mandarin.phones import read_phones
    from vcd_mandarin.script import parsing
    from vcd_mandarin.script.align import check_fit
    from vcd_mandarin.script.units import read_spellings

    if script == "none":
        write_text(out, "")
        return
    text = replace(parsing.read_script(Path(script)), spellings=read_spellings(phones.parent))
    check_fit(text, read_phones(phones))
    write_text(out, text.to_json())
    if sources:
        write_text(sources, script + "\n")
