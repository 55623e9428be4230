"""Reads the `--name=value` files of conf/ into dataclasses.

A settings class gives names, types and range checks. The values live in the recipe's conf/ alone,
and a study's own conf folder overrides them line by line.
"""

import dataclasses
import difflib
import math
import re
import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol, TypeVar

from vcd_mandarin.errors import UserError, raise_problems
from vcd_mandarin.recipe import RECIPE
from vcd_mandarin.tables import write_text
from vcd_mandarin.text_files import read_text


class Settings(Protocol):
    FILE: ClassVar[str]
    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]


S = TypeVar("S", bound=Settings)


def load_settings(kind: type[S], conf_dir: Path | None, overrides: Mapping[str, str] | None = None) -> S:
    """The recipe's values, then those in `conf_dir`, then `overrides` from the command line."""
    path = conf_file(kind.FILE, conf_dir)
    written = values_in_force(kind.FILE, conf_dir)
    written |= {name.replace("_", "-"): value for name, value in (overrides or {}).items()}
    hints = typing.get_type_hints(kind)
    types = {field.name.replace("_", "-"): hints[field.name] for field in dataclasses.fields(kind)}

    values, problems = {}, [f"--{name} is missing" for name in types if name not in written]
    for name, text in written.items():
        if name not in types:
            nearest = difflib.get_close_matches(name, types, n=1, cutoff=0)[0]
            problems.append(f"--{name} is not a setting (nearest: --{nearest})")
            continue
        try:
            values[name.replace("-", "_")] = _convert(text, types[name])
        except ValueError as error:
            problems.append(f"--{name}={text}: {error}")
    raise_problems(path, problems)
    try:
        return kind(**values)
    except ValueError as error:
        raise UserError(f"{path}: {error}") from None


def conf_file(name: str, conf_dir: Path | None) -> Path:
    """The study's own file of that name, or else the recipe's."""
    return conf_dir / name if conf_dir and (conf_dir / name).exists() else RECIPE / "conf" / name


def values_in_force(name: str, conf_dir: Path | None) -> dict[str, str]:
    """A study's file overrides the recipe's line by line, but replaces Kaldi's mfcc.conf whole."""
    recipes = {} if name == "mfcc.conf" else read_conf(conf_file(name, None))
    return recipes | read_conf(conf_file(name, conf_dir))


def class_lines(conf_dir: Path | None) -> list[str]:
    """The lines of the classes.conf in force. A study's replaces the recipe's whole."""
    return [line for _, line in conf_lines(conf_file("classes.conf", conf_dir))]


def save_settings(folder: Path, settings: Settings) -> None:
    """Write the file from which `load_settings` gives `settings` again."""
    values = {
        name.replace("_", "-"): ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
        for name, value in dataclasses.asdict(settings).items()
    }
    write_conf(folder / settings.FILE, values)


def write_conf(path: Path, values: Mapping[str, str]) -> None:
    write_text(path, "".join(f"--{name}={value}\n" for name, value in values.items()))


def conf_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that are left without comments and blanks."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if content := line.partition("#")[0].strip():
            yield number, content


def read_conf(path: Path) -> dict[str, str]:
    """Values by name. As in Kaldi, `_` in a name is `-`, and a bare `--name` is true."""
    values: dict[str, str] = {}
    problems = []
    for number, line in conf_lines(path):
        match = re.fullmatch(r"--([\w-]+)\s*(?:=\s*(.*))?", line)
        if not match:
            problems.append(f'line {number}: expected --name=value, found "{line}"')
            continue
        name, value = match[1].lower().replace("_", "-"), "true" if match[2] is None else match[2]
        value = re.sub(r"""^(["'])([^"']*)\1$""", r"\2", value)
        if values.setdefault(name, value) != value:
            problems.append(f'line {number}: --{name} is "{value}" here and "{values[name]}" above; keep one')
    raise_problems(path, problems)
    return values


def _convert(text: str, kind: Any) -> object:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is tuple:
        return tuple(_convert(item.strip(), arguments[0]) for item in re.split("[,，]", text) if item.strip())
    if origin is Literal or kind is bool:
        choices = {str(choice).lower(): choice for choice in arguments or (True, False)}
        if text.lower() not in choices:
            raise ValueError(f"expected {' or '.join(filter(None, choices))}")
        return choices[text.lower()]
    if kind is str:
        return text
    try:
        if math.isfinite(value := kind(text)):
            return value
    except ValueError:
        pass
    raise ValueError("expected a whole number" if kind is int else "expected a number such as 0.5")
