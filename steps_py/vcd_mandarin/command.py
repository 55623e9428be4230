"""The `vcd-mandarin` command, which hands over to the recipe's own scripts."""

import os
import shutil
import sys
from pathlib import Path

from vcd_mandarin import __version__
from vcd_mandarin.recipe import RECIPE, script_environment

USAGE = """Classifies vocal cord disorders from continuous Mandarin speech.

Usage:
  vcd-mandarin run [options]                  run a study, or with no options a simulated demo
  vcd-mandarin predict [options] MODEL AUDIO  apply a saved model to new recordings
  vcd-mandarin init DIR                       write editable settings to DIR/conf
  vcd-mandarin --version

run and predict each have a --help.
"""

_SCRIPTS = {"run": "run.sh", "predict": "local/predict.sh"}


def init(folder: Path) -> int:
    conf = folder / "conf"
    if conf.exists():
        print(f"error: {conf} exists already; move it, or name another folder", file=sys.stderr)
        return 1
    try:
        conf.mkdir(parents=True)
        for file in (RECIPE / "conf").glob("*.conf"):
            shutil.copyfile(file, conf / file.name)
    except OSError as error:
        print(f"error: cannot write {conf}: {error.strerror}", file=sys.stderr)
        return 1
    print(f"Wrote {conf}. Runs with {folder} as their work folder use it; for others, add --conf-dir {conf}")
    return 0


def main() -> int:
    match sys.argv[1:]:
        case [name, *arguments] if name in _SCRIPTS:
            environment = script_environment() | {"VCD_COMMAND": f"vcd-mandarin {name}"}
            os.execvpe("bash", ["bash", str(RECIPE / _SCRIPTS[name]), *arguments], environment)
        case ["init", folder] if not folder.startswith("-"):
            return init(Path(folder))
        case ["--version"]:
            print(__version__)
            return 0
        case ["-h" | "--help"] | ["init", "-h" | "--help"]:
            print(USAGE, end="")
            return 0
    print(USAGE, end="", file=sys.stderr)
    return 2
