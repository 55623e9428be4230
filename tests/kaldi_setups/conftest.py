import os
import shutil
import tempfile

import pytest
import soundfile

from tests.helpers import FEW_COPIES, ROOT, sh
from tests.kaldi_setups.checkout import NO_SCRIPTS, kaldi_scripts
from tests.ppg.builders import write_files


@pytest.fixture(scope="session")
def utils():
    """Kaldi's utils/ folder."""
    if not kaldi_scripts():
        pytest.skip(NO_SCRIPTS)
    return kaldi_scripts() / "utils"


@pytest.fixture(scope="session")
def slurm(utils):
    """The environment for a private Slurm."""
    path = f"{os.environ['PATH']}:/usr/sbin"
    if not all(shutil.which(name, path=path) for name in ("slurmctld", "slurmd", "munged", "ss")):
        pytest.skip("needs Slurm and munge (Debian: slurm-wlm, iproute2)")
    # pytest's folders can be too long for a socket's name.
    with tempfile.TemporaryDirectory() as folder:
        sh(ROOT / "tests/kaldi_setups/slurm.sh", "start", folder)
        yield {"SLURM_CONF": f"{folder}/slurm.conf"}
        sh(ROOT / "tests/kaldi_setups/slurm.sh", "stop", folder)


@pytest.fixture(scope="session")
def study(tmp_path_factory, utils):
    """The options of run.sh for a small study, from a data directory with pipes and segments."""
    folder = tmp_path_factory.mktemp("study")
    names = [f"{sex}{number:02d}" for sex in "fm" for number in range(1, 13)]
    for name in names:
        soundfile.write(
            folder / f"{name}.wav", *soundfile.read(ROOT / f"resources/demo/{name}.opus", frames=48000)
        )
    tables = {
        "wav.scp": [f"{name} cat {folder}/{name}.wav |" for name in names],
        "segments": [f"{name}-1 {name} 0.3 2.5" for name in names],
        "utt2spk": [f"{name}-1 {name}" for name in names],
        "spk2gender": [f"{name} {name[0]}" for name in names],
        "utt2class": [f"{name}-1 {'odd' if int(name[1:]) % 2 else 'even'}" for name in names],
    }
    write_files(folder / "data", {name: "\n".join([*lines, ""]) for name, lines in tables.items()})
    write_files(
        folder / "conf", {"protocol.conf": "--min-patients=20\n--num-seeds=2\n", "pool.conf": FEW_COPIES}
    )
    inputs = ("--data-dir", folder / "data", "--conf-dir", folder / "conf")
    return ("--name", "small", *inputs, "--script", "none", "--stop-stage", 5)
