"""Keeps this package's bytecode in VCD_DEPS, since compiling it takes a fifth of a prediction.

The recipe's own folder is only read. PYTHONPYCACHEPREFIX would do this too, but would make Python overlook
the bytecode that came with every library.
"""

import os
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from types import CodeType


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType | None:
        before = sys.pycache_prefix, sys.dont_write_bytecode
        sys.pycache_prefix, sys.dont_write_bytecode = f"{os.environ['VCD_DEPS']}/cache/python", False
        try:
            return super().get_code(fullname)
        finally:
            sys.pycache_prefix, sys.dont_write_bytecode = before


def cache_bytecode() -> None:
    package = __file__.removesuffix("/bytecode.py")

    def finder(folder: str) -> FileFinder:
        if not f"{folder}/".startswith(f"{package}/"):
            raise ImportError
        return FileFinder(folder, (_Loader, [".py"]))

    if os.environ.get("VCD_DEPS"):
        sys.path_hooks.insert(0, finder)
        sys.path_importer_cache.pop(package, None)
