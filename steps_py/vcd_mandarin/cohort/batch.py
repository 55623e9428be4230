"""The order of work for recordings to predict: a bad file is noted, and the others go on."""

from collections.abc import Sequence
from pathlib import Path

from vcd_mandarin.cohort.convert import Converter
from vcd_mandarin.cohort.data_dir import scratch_beside, write_data_dir
from vcd_mandarin.cohort.folder import files_under, recordings_among
from vcd_mandarin.cohort.records import Entry, Listing
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.errors import UserError


def list_audio(paths: Sequence[str]) -> Listing:
    """One entry per file, each its own patient, in the order given. A folder gives its audio, sorted."""
    files = []
    for path in paths:
        if not Path(path).is_dir():
            files.append(path)
        elif found := recordings_among(Path(path), files_under(Path(path))):
            files += [f"{path.rstrip('/')}/{file}" for file in found]
        else:
            raise UserError(f"{path} holds no audio files (such as .wav, .flac, .mp3 or .m4a)")
    if broken := [file for file in files if "\n" in file or "\r" in file]:
        raise UserError(f"{broken[0]!r} has a line break in its name; rename it")
    entries = [Entry(file, file, speaker=file, source=Path(file).absolute()) for file in dict.fromkeys(files)]
    return Listing("the recordings", entries)


def prepare_batch(listing: Listing, settings: CohortSettings, out: Path, num_jobs: int) -> None:
    order = "".join(f"{entry.file}\n" for entry in listing.entries)
    with scratch_beside(out) as scratch:
        converter = Converter(settings, out, scratch)
        converter.convert(listing.entries, num_jobs)
        write_data_dir(listing, converter, {"order.txt": order}, scratch, out)
