"""A stand-in for a built Kaldi checkout: the scripts of KALDI_SCRIPTS, and the installed binaries."""

import os
import shutil
from pathlib import Path

NO_SCRIPTS = "set KALDI_SCRIPTS to a Kaldi source tree (it need not be built)"


def kaldi_scripts():
    """The folder with Kaldi's steps/ and utils/, or None."""
    root = os.environ.get("KALDI_SCRIPTS")
    return Path(root).resolve() / "egs/wsj/s5" if root else None


def make_checkout(root):
    """Its compute-mfcc-feats appends a line to `root`/calls whenever it runs."""
    for name in ("steps", "utils"):
        shutil.copytree(kaldi_scripts() / name, root / "egs/wsj/s5" / name, symlinks=True)
    mfcc = Path(shutil.which("compute-mfcc-feats"))
    # Installed binaries share one folder; those of a built checkout are spread over src/*bin.
    sources = [mfcc.parent] if mfcc.parent.name == "bin" else mfcc.parents[1].glob("*bin")
    for program in (program for source in sources for program in source.iterdir() if program != mfcc):
        link = root / "src" / ("nnet3bin" if program.name.startswith("nnet3") else "bin") / program.name
        link.parent.mkdir(parents=True, exist_ok=True)
        if os.access(program, os.X_OK) and not link.exists():
            link.symlink_to(program)
    wrapper = root / "src/featbin/compute-mfcc-feats"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\necho >>"{root}/calls"\nexec "{mfcc}" "$@"\n')
    wrapper.chmod(0o755)
    return root
