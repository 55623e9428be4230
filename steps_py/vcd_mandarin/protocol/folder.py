"""The sweep's folder, through which the plan reaches the jobs and their scores come back."""

import shutil
from pathlib import Path

from vcd_mandarin.dataset.study import GROUPS, Study, load_study
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.settings import load_settings, save_settings


class SweepFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.plan = path / "plan.tsv"  # group phoneme job
        self._parts = path / "parts"

    def start(self, data_dir: Path, aligned_dir: Path, settings: ProtocolSettings) -> None:
        """Remove any earlier scores, and put the inputs where the jobs find them."""
        self.remove_parts()
        self._parts.mkdir(parents=True)
        for group in GROUPS:
            self.scores(group).unlink(missing_ok=True)
        for name, target in (("data", data_dir), ("aligned", aligned_dir)):
            (self.path / name).unlink(missing_ok=True)
            (self.path / name).symlink_to(target.resolve())
        save_settings(self.path, settings)

    def inputs(self) -> tuple[Study, ProtocolSettings]:
        return load_study(self.path / "data", self.path / "aligned"), load_settings(
            ProtocolSettings, self.path
        )

    def script_units(self) -> set[str] | None:
        """The units of the text that everyone read, if there is one."""
        file = self.path / "aligned" / "script_units.txt"
        return set(file.read_text(encoding="utf-8").split()) if file.exists() else None

    def part(self, row: int) -> Path:
        """The scores for that row of the plan."""
        return self._parts / f"{row}.npz"

    def remove_parts(self) -> None:
        if self._parts.exists():
            shutil.rmtree(self._parts)

    def scores(self, group: str) -> Path:
        return self.path / f"{group}.npz"
