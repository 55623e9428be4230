"""Finds the files and settings of the model in MODEL_DIR. Part of local/import_am.sh.

Reads WORK/network.txt. Copies the files that the imported model keeps to WORK/model, links the others
into WORK/input, and writes WORK/{layout.json,conf,edits.conf,sources}.
"""

import argparse
import shutil
from pathlib import Path

from vcd_mandarin.ppg.job_configs import write_job_configs
from vcd_mandarin.ppg.layout import Choices, read_layout
from vcd_mandarin.ppg.model_dir import ModelDir
from vcd_mandarin.ppg.network import parse_network
from vcd_mandarin.tables import write_json, write_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pitch", choices=["none", "offline", "online"])
    parser.add_argument("--use-xent-output", choices=["true", "false"])
    for name in ("--feature-config", "--ivector-extractor", "--tree-dir", "--phones", "model_dir", "work"):
        parser.add_argument(name, type=Path)


def _edits(outputs: list[str], kept: str) -> str:
    """The edits for nnet3-copy that leave the output `kept`, under the name "output"."""
    lines = [f"remove-output-nodes name={name}" for name in outputs if name != kept]
    if kept != "output":
        lines.append(f"rename-node old-name={kept} new-name=output")
    return "\n".join([*lines, "remove-orphans", ""])


def run(args: argparse.Namespace) -> None:
    work = args.work
    model = ModelDir.open(args.model_dir)
    network = parse_network((work / "network.txt").read_text(errors="replace"))
    use_xent = args.use_xent_output == "true" if args.use_xent_output else None
    choices = Choices(
        args.pitch, args.feature_config, args.ivector_extractor, args.tree_dir, args.phones, use_xent
    )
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
    write_json(work / "layout.json", facts)
