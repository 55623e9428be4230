from types import SimpleNamespace

import numpy as np
import pytest

from vcd_mandarin.features import spectrum
from vcd_mandarin.features.recording import Parts


def two_tones(is_speech):
    """A second at 500 Hz as the phone a1, then a second at 3100 Hz and a tenth of the amplitude as i1."""
    seconds = np.arange(16000) / 16000
    samples = np.r_[1e4 * np.sin(2 * np.pi * 500 * seconds), 1e3 * np.sin(2 * np.pi * 3100 * seconds)]
    phones = Parts(("a1", "i1", "u1"), np.flatnonzero(is_speech)[:, None] // 100 == np.arange(3))
    return SimpleNamespace(
        task="speech", shift=0.01, samples=samples, is_speech=is_speech, parts={"phone": phones}
    )


def test_each_band_has_its_share_of_the_energy_overall_and_in_each_phone():
    blocks = spectrum.extract(two_tones(np.arange(198) % 100 < 95))
    whole = dict(zip(spectrum.BANDS, blocks["spectrum_speech"].values, strict=True))
    assert (whole["500"], whole["3100"]) == pytest.approx((0, -20), abs=0.1)
    first, second, absent = blocks["spectrum_by_phone"].values
    assert (spectrum.BANDS[first.argmax()], spectrum.BANDS[second.argmax()]) == ("500", "3100")
    assert np.isnan(absent).all()


def test_a_recording_without_speech_has_no_spectrum():
    assert all(
        np.isnan(block.values).all() for block in spectrum.extract(two_tones(np.zeros(198, bool))).values()
    )
