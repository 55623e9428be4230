"""Running the scripts of stage 2, and reading what they write."""

import json

import numpy as np

from tests.helpers import ROOT, sh
from vcd_mandarin.archives import read_scp


def make_ppg(data, model, out, *options, nj=1, cwd=None):
    sh(ROOT / "local/make_ppg.sh", "--nj", nj, *options, data, model, out, cwd=cwd)
    return read_scp((cwd or ROOT) / out / "ppg.scp")


def import_am(model, out, *options):
    sh(ROOT / "local/import_am.sh", *options, model, out)
    return json.loads((out / "info.json").read_text())


def refusal(script, *arguments):
    """The message with which a script in local/ turns down bad input."""
    done = sh(ROOT / "local" / script, *arguments, check=False)
    assert done.returncode == 1, done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_close(found, expected, tolerance):
    assert list(found) == list(expected)
    for key, ppg in found.items():
        assert ppg.shape == expected[key].shape
        np.testing.assert_allclose(ppg, expected[key], atol=tolerance, rtol=0)
        np.testing.assert_allclose(ppg.sum(axis=1), 1, atol=1e-5)
