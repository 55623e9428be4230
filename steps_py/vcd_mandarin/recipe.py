"""Where the recipe's scripts, settings and resources are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries the recipe inside the package; a checkout has the package inside the recipe.
RECIPE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
