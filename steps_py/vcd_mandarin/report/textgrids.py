"""A Praat TextGrid for each recording, to check its alignment by ear."""

from collections.abc import Sequence
from pathlib import Path

from praatio.utilities.textgrid_io import getTextgridAsStr

from vcd_mandarin.arrays import Ints
from vcd_mandarin.features.recording import LEFT_OUT
from vcd_mandarin.findings.finding import note
from vcd_mandarin.findings.results import Record, Results
from vcd_mandarin.findings.wording import _
from vcd_mandarin.phones import read_phones
from vcd_mandarin.report.archives import open_archive, runs

FOLDER = "textgrids"

Interval = tuple[float, float, str]


def textgrid_path(utterance: str) -> Path:
    """Within the data directory. It is named like the WAV file whose times it uses."""
    return Path(FOLDER, f"{utterance}.TextGrid")


def write_textgrids(results: Results, recordings: Sequence[Record], folder: Path) -> None:
    aligned = results.exp / "aligned"
    shift = float((aligned / "frame_shift").read_text())
    phones = read_phones(aligned / "phones.txt")
    # Each tier's frame labels, and what they stand for.
    tiers = {
        "phones": (
            open_archive(aligned / "ali.scp"),
            dict(enumerate((results.phone_name(p) for p in phones), 1)),
        )
    }
    if results.script:
        texts = dict(enumerate(syllable.text for syllable in results.script.syllables))
        texts[LEFT_OUT] = _("Left out")
        tiers["syllables"] = open_archive(aligned / "positions.scp"), texts
    for row in recordings:
        duration = row.number("duration")
        intervals = {
            name: _intervals(archive[row["utterance"]], names, shift, duration)
            for name, (archive, names) in tiers.items()
        }
        if results.simulated:
            intervals["note"] = [(0, duration, str(note("simulated")))]
        (folder / textgrid_path(row["utterance"])).write_text(
            _formatted(intervals, duration), encoding="utf-8"
        )


def _intervals(labels: Ints, names: dict[int, str], shift: float, duration: float) -> list[Interval]:
    """They cover the recording: the last one takes in the samples after the last frame."""
    starts = [(round(start * shift, 6), names.get(label, "")) for start, _stop, label in runs(labels)]
    starts = [(time, name) for time, name in starts if time < duration]
    ends = [*(time for time, _name in starts[1:]), duration]
    return [(start, end, name) for (start, name), end in zip(starts, ends, strict=True)]


def _formatted(tiers: dict[str, list[Interval]], duration: float) -> str:
    span = {"xmin": 0, "xmax": duration}
    grid = {
        **span,
        "tiers": [{"class": "IntervalTier", "name": name, **span, "entries": tiers[name]} for name in tiers],
    }
    return str(getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=False))
