"""The list of a run's outputs that are still there, but were made from other inputs or settings."""

from pathlib import Path

from vcd_mandarin.tables import write_text

FILE = "OUTDATED.txt"
_HEADING = "# These come from earlier inputs or settings. Run the study again to replace them."


def write_outdated(exp_dir: Path, patterns: list[str]) -> None:
    if patterns:
        write_text(exp_dir / FILE, "".join(f"{line}\n" for line in [_HEADING, *patterns]))
    else:
        (exp_dir / FILE).unlink(missing_ok=True)


def read_outdated(data_dir: Path, exp_dir: Path) -> set[Path]:
    """The file names them as runs/stages.py does, such as "exp/model"."""
    names = (exp_dir / FILE).read_text().splitlines()[1:] if (exp_dir / FILE).exists() else []
    roots = {"data": data_dir, "exp": exp_dir}
    parts = (name.partition("/") for name in names)
    return {path for root, _, rest in parts if root in roots for path in roots[root].glob(rest)}


def is_outdated(model_dir: Path) -> bool:
    """For a saved model, which may still lie in its run's folder."""
    home = model_dir.resolve().parent
    return model_dir.resolve() in read_outdated(home, home)
