"""Where the layouts of Kaldi's recipes, prepare_online_decoding.sh and Vosk keep a model's files."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from vcd_mandarin.errors import UserError
from vcd_mandarin.ppg.options import Options, read_options
from vcd_mandarin.recipe import has_our_conf


@dataclass
class ModelDir:
    """A user's model. Every file that is handed out is recorded in `used`."""

    root: Path
    network: Path
    used: list[Path] = field(default_factory=list)

    @classmethod
    def open(cls, folder: Path) -> "ModelDir":
        if not folder.is_dir():
            raise UserError(f"the model folder {folder} does not exist")
        # Links are kept: exp/ is often a link to other storage, while conf/ stays beside the link.
        root = Path(os.path.abspath(folder))  # noqa: PTH100
        for network in (root / "final.mdl", root / "am/final.mdl"):
            if network.is_file():
                has_conf = [(folder / "conf").is_dir() for folder in network.parents[:2]]
                is_vosk_am = network.parent.name == "am" and has_conf == [False, True]
                return cls(network.parents[1] if is_vosk_am else root, network, [network])
        inside = sorted(
            path.parent for depth in (1, 2, 3) for path in folder.glob("*/" * depth + "final.mdl")
        )
        hint = f" Name one of: {', '.join(map(str, inside))}" if inside else ""
        raise UserError(f"{folder} has neither final.mdl nor am/final.mdl.{hint}")

    def first(self, paths: Iterable[Path]) -> Path | None:
        found = next((path for path in paths if path.is_file()), None)
        if found:
            self.used.append(found)
        return found

    def own(self, name: str) -> Path | None:
        """The file `name` beside the network, or at the top of the model."""
        return self.first([self.network.parent / name, self.root / name])

    def in_conf(self, *names: str) -> Path | None:
        return self.first(self.conf / name for name in names)

    def named_by(self, options: Options, name: str) -> Path | None:
        """The file that the option `name` points to. Such paths are often stale, so the model's copy wins."""
        if not options.get(name):
            return None
        written = Path(options[name])
        tails = [Path(*written.parts[-length:]) for length in (2, 1)]
        folders = [self.root, self.conf, self.root / "ivector_extractor", self.root / "ivector"]
        found = self.first([*(folder / tail for tail in tails for folder in folders), self.recipe / written])
        if not found:
            raise UserError(
                f"the model's settings have --{name}={written}, but {self.root} has no {written.name}"
            )
        return found

    @cached_property
    def online(self) -> Options | None:
        """The settings of conf/online.conf, which describes a model prepared for online decoding."""
        path = self.first([self.root / "conf/online.conf"])
        return read_options(path) if path else None

    @cached_property
    def is_vosk(self) -> bool:
        return self.network.parent != self.root or (self.root / "conf/model.conf").is_file()

    @cached_property
    def recipe(self) -> Path:
        """The folder that holds the model's exp/, or else the model's own."""
        for path in (self.root, self.root.resolve()):
            for folder in path.parents[:3]:
                if re.fullmatch("exp([^a-z].*)?", folder.name):
                    return folder.parent
        return self.root

    @cached_property
    def conf(self) -> Path:
        own, shared = self.root / "conf", self.recipe / "conf"
        # A model that was copied into this recipe's exp/ was not trained on this recipe's features.
        return own if own.is_dir() or has_our_conf(self.recipe) else shared

    def neighbours(self) -> list[Path]:
        """The model's folder and the other experiment folders of its recipe, nearest first."""
        folders = [self.root, *sorted(self.root.glob("*/")), *sorted(self.root.parent.glob("*/"))]
        for pattern in ("exp*/*/", "exp*/*/*/"):
            folders += sorted(self.recipe.glob(pattern))
        readable = (folder for folder in folders if os.access(folder, os.R_OK | os.X_OK))
        return list({folder.resolve(): folder for folder in readable}.values())
