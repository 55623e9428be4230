"""Installing, for local/setup.sh."""

import asyncio
import tempfile
from pathlib import Path

import rattler

KALDI = "kaldi ==5.5.1172 cpu*"


def install_kaldi(prefix: Path) -> None:
    """Installs conda-forge's CPU build of Kaldi into PREFIX."""
    prefix.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=prefix) as cache:
        asyncio.run(_install(prefix, Path(cache)))


async def _install(prefix: Path, cache: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        [KALDI],
        gateway=rattler.Gateway(cache_dir=cache),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache, show_progress=False)
