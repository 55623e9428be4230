"""The commands of `vcd_step`, a module for each stage.

A command is a function, and its docstring is its help. The parameters before `*` are its arguments, and
the others its options. It imports for itself whatever is slow to load and of no use to its neighbours.
"""

import argparse
import importlib
import inspect
import os
import re
from collections.abc import Callable, Sequence
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

COMMANDS = {
    "data": "make-demo prepare-data prepare-audio mfcc-conf",
    "am": "ppg-find-network ppg-read-layout ppg-write-form ppg-copy-form read-script",
    "ppg": "ppg-prepare-jobs ppg-downsample ppg-posteriors",
    "pool": "pool pool-merge write-copies write-shifts write-measures",
    "extras": "import-encoder find-encoder check-features pool-features",
    "sweep": "sweep-plan sweep-job sweep-collect",
    "validate": "check-primary validate-plan validate-job validate-collect",
    "model": "save-model check-model predict",
    "report": "report summary",
    "run": "open-run next-stage open-prediction",
    "jobs": "split-scp merge-scp copy-conf show-progress",
    "training": "am-prepare am-audio am-store am-align am-train am-export am-decode",
    "setup": "install-kaldi",
}
MODULE_OF = {command: module for module, commands in COMMANDS.items() for command in commands.split()}
CORES = os.cpu_count() or 1


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'expected a whole number from 1 up, found "{text}"')
    return int(text)


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'expected NAME=VALUE, found "{text}"')
    return name, value


Count = Annotated[int, _count]
Assignment = Annotated[tuple[str, str], _assignment]


def call(command: str, words: Sequence[str]) -> None:
    """Run `command` with the rest of its command line. An empty `--option=` is as good as none."""
    module = importlib.import_module(f"{__name__}.{MODULE_OF[command]}")
    function = getattr(module, command.replace("-", "_"))
    end = words.index("--") if "--" in words else len(words)
    words = [word for word in words[:end] if not re.fullmatch(r"--[\w-]+=", word)] + list(words[end:])
    function(**vars(_parser(command, function).parse_args(words)))


def _parser(command: str, function: Callable[..., None]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"vcd_step {command}",
        description=inspect.getdoc(function),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    for name, parameter in inspect.signature(function).parameters.items():
        kind, required = parameter.annotation, parameter.default is parameter.empty
        many = get_origin(kind) is Sequence
        if parameter.kind is parameter.VAR_KEYWORD:  # Annotated[str, {option: help}]
            for option, meaning in get_args(kind)[1].items():
                parser.add_argument(f"--{option}", help=meaning)
        elif parameter.kind is parameter.KEYWORD_ONLY:
            flag, action = f"--{name.replace('_', '-')}", "append" if many else "store"
            parser.add_argument(flag, required=required, action=action, **_reading(kind))
        else:
            times = {(True, True): "+", (True, False): "*", (False, False): "?"}.get((many, required))
            parser.add_argument(
                name, nargs=times, default=parameter.default, metavar=name.upper(), **_reading(kind)
            )
    return parser


def _reading(kind: Any) -> dict[str, Any]:
    """How argparse is to read one value of the annotated type."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Sequence, Union, UnionType):
        return _reading(arguments[0])
    if origin is Literal:
        return {"choices": arguments}
    return {"type": arguments[1] if origin is Annotated else kind}
