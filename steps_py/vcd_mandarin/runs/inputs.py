"""What a run was given, remembered from one command to the next."""

import fcntl
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from vcd_mandarin.errors import UsageError, UserError, raise_problems
from vcd_mandarin.own_features.option import parse_features
from vcd_mandarin.recipe import RECIPE
from vcd_mandarin.tables import write_json

DEMO = "demo"
MODEL_OPTIONS = (
    "model_dir",
    "pitch",
    "feature_config",
    "ivector_extractor",
    "tree_dir",
    "phones",
    "lexicon",
    "use_xent_output",
)
_FOLDERS = ("audio_dir", "data_dir", "model_dir", "conf_dir", "ivector_extractor", "tree_dir", "encoder")
_FILES = ("labels", "utt2class", "script", "phones", "lexicon", "feature_config", "features")
_FROM_SHEET, _FROM_KALDI = ("audio_dir", "labels"), ("data_dir", "utt2class", "from_dir")
_DEFAULTS = {
    "language": "en",
    "model_dir": str(RECIPE / "resources" / "starter_am"),
    "script": str(RECIPE / "resources" / "script.txt"),
}


@dataclass(frozen=True)
class Run:
    work_dir: Path
    name: str

    @property
    def data(self) -> Path:
        return self.work_dir / "data" / self.name

    @property
    def exp(self) -> Path:
        return self.work_dir / "exp" / self.name

    @property
    def state(self) -> Path:
        return self.exp / "state"

    def path(self, name: str) -> Path:
        """The place of a name in runs/stages.py, such as "exp/model"."""
        root, _, rest = name.partition("/")
        return {"data": self.data, "exp": self.exp}[root] / rest

    def matches(self, patterns: Iterable[str]) -> list[Path]:
        return [path for place in map(self.path, patterns) for path in place.parent.glob(place.name)]

    def lock(self) -> None:
        """Keep other commands off this run for as long as this process lives."""
        self.state.mkdir(parents=True, exist_ok=True)
        try:
            fcntl.flock(
                os.open(self.state / "lock", os.O_WRONLY | os.O_CREAT, 0o666), fcntl.LOCK_EX | fcntl.LOCK_NB
            )
        except BlockingIOError:
            raise UserError(
                f'the run "{self.name}" is still going; wait for it, or use another --name'
            ) from None

    def remembered(self) -> dict[str, str]:
        return _read(self.state / "inputs.json")

    def inputs(self) -> dict[str, str]:
        """The options of the command in progress, by name, with the defaults."""
        home = self.work_dir if (self.work_dir / "conf").is_dir() else RECIPE
        return _DEFAULTS | {"conf_dir": str(home / "conf")} | _read(self.state / "command.json")

    def propose(self, given: dict[str, str]) -> dict[str, str]:
        """Combine `given` with what is remembered, and return the remembered options that still apply."""
        given = {name: _absolute(name, value) for name, value in given.items()}
        if "data_dir" in given:
            # Pipes and relative paths in wav.scp are meant from the folder that the user ran in.
            given["from_dir"] = str(Path.cwd())
        if "features" in given:  # likewise, the paths in an scp file
            has_scp = any(
                path.suffix.lower() == ".scp" for path in parse_features(given["features"]).values()
            )
            given["features_from"] = str(Path.cwd()) if has_scp else ""
        replaced = {"audio_dir": _FROM_KALDI, "data_dir": _FROM_SHEET, "model_dir": MODEL_OPTIONS}
        kept = self.remembered()
        for option, dependents in replaced.items():
            if option in given and given[option] != kept.get(option):
                kept = {name: value for name, value in kept.items() if name not in dependents}
        kept = {name: value for name, value in kept.items() if name not in given}
        inputs = {name: value for name, value in (kept | given).items() if value}
        self._check(inputs)
        write_json(self.state / "command.json", inputs)
        return kept

    def remember(self) -> None:
        """Keep this command's options. Called once they have worked, so that a typo is never kept."""
        write_json(self.state / "inputs.json", _read(self.state / "command.json"))

    def _check(self, inputs: dict[str, str]) -> None:
        sheet, kaldi = inputs.keys() & _FROM_SHEET, inputs.keys() & _FROM_KALDI
        if sheet and kaldi:
            raise UsageError("give either --audio-dir with --labels, or --data-dir, not parts of both")
        if not inputs.keys() & {"audio_dir", "data_dir"} and (sheet or kaldi or self.name != DEMO):
            raise UsageError(f'the run "{self.name}" needs --audio-dir with --labels, or --data-dir')
        problems = []
        features = [("features", str(path)) for path in parse_features(inputs.get("features", "")).values()]
        for name, value in [*(item for item in inputs.items() if item[0] != "features"), *features]:
            if not _is_path(name, value):
                continue
            option, path = f"--{name.replace('_', '-')}", Path(value)
            if not (path.is_dir() if name in _FOLDERS else path.is_file()):
                problems.append(f"{option}: there is no {'folder' if name in _FOLDERS else 'file'} {value}")
            elif any(path.resolve().is_relative_to(own.resolve()) for own in (self.data, self.exp)):
                problems.append(f"{option}: {value} is in a folder that this run writes; use another --name")
            elif name in ("audio_dir", "data_dir") and self.data.resolve().is_relative_to(path.resolve()):
                problems.append(f"{option}: the run would write inside {value}; use another --work-dir")
        raise_problems("the command", problems)


def _read(path: Path) -> dict[str, str]:
    return dict(json.loads(path.read_text(errors="surrogateescape"))) if path.exists() else {}


def _is_path(name: str, value: str) -> bool:
    if name == "encoder":  # or else a name on the hub
        return value.startswith((".", "/")) or Path(value).is_dir()
    return name in _FOLDERS + _FILES and (name, value) != ("script", "none")


def _absolute(name: str, value: str) -> str:
    if name == "features":
        return ",".join(f"{key}={path.absolute()}" for key, path in parse_features(value).items())
    if name == "script" and value.lower() == "none":
        return "none"
    return str(Path(value).absolute()) if value and _is_path(name, value) else value


def list_runs(work_dir: Path) -> list[str]:
    return sorted(path.parents[1].name for path in work_dir.glob("exp/*/state/inputs.json"))


def choose_run(work_dir: Path, name: str, *, resuming: bool) -> Run:
    """The run that a command means. Without a name that is the demo or, if `resuming`, the only run."""
    runs = list_runs(work_dir)
    if not name and resuming and len(runs) > 1:
        raise UsageError(f"say which run with --name. The runs in {work_dir} are: {', '.join(runs)}")
    run = Run(work_dir, name or (runs[0] if resuming and runs else DEMO))
    if not run.name[0].isalnum() or not all(letter.isalnum() or letter in "_.-" for letter in run.name):
        raise UsageError(f'--name takes letters and digits, then also "_", "." and "-", not "{name}"')
    # In an scp file, Kaldi takes [...] for a range of rows and | for a pipe, and there is one path a line.
    if odd := set(str(work_dir)) & set("[]|\n\r\t"):
        raise UserError(f"Kaldi cannot read files under {work_dir}, for its {min(odd)!r}; use --work-dir")
    for folder in (run.data, run.exp):
        if not run.state.is_dir() and folder.is_dir() and any(folder.iterdir()):
            raise UserError(f"{folder} holds files that no run made; move it, or use another --name")
    return run
