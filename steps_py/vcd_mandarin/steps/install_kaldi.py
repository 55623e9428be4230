"""Installs conda-forge's CPU build of Kaldi into PREFIX."""

import argparse
import asyncio
import tempfile
from pathlib import Path

import rattler

KALDI = "kaldi ==5.5.1172 cpu*"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prefix", type=Path)


async def _install(prefix: Path, cache: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        [KALDI],
        gateway=rattler.Gateway(cache_dir=cache),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache, show_progress=False)


def run(args: argparse.Namespace) -> None:
    args.prefix.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.prefix) as cache:
        asyncio.run(_install(args.prefix, Path(cache)))
