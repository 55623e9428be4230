"""The order of work for a study: check everything, then write."""

from pathlib import Path

from vcd_mandarin.cohort import checks
from vcd_mandarin.cohort.convert import CACHE_FILE, Converter, input_files
from vcd_mandarin.cohort.covariates import hide_rare_values, refuse_identifiers
from vcd_mandarin.cohort.data_dir import scratch_beside, write_data_dir
from vcd_mandarin.cohort.duplicates import screen_duplicates
from vcd_mandarin.cohort.records import Listing
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.summary import cohort_warnings, describe
from vcd_mandarin.cohort.tasks import screen_tasks
from vcd_mandarin.errors import UserError
from vcd_mandarin.runs.stages import STAGES


def prepare_study(
    listing: Listing,
    class_of: dict[str, str],
    settings: CohortSettings,
    out: Path,
    *,
    min_class_patients: int,
    num_jobs: int,
) -> list[str]:
    """Write the data directory `out` (an absolute, real path), and return the lines of its summary."""
    _refuse_inputs_inside(out, listing)
    checks.settle_entries(listing, class_of, settings)
    checks.screen_diagnoses(listing, settings)
    refuse_identifiers(listing)

    with scratch_beside(out) as scratch:
        converter = Converter(settings, out, scratch)
        converter.convert(listing.usable(), num_jobs)
        screen_duplicates(listing)
        if settings.check_tasks and not settings.task:
            screen_tasks(listing)
        checks.screen_classes(listing, class_of, settings, min_class_patients)
        checks.stop_on_problems(listing, settings)
        hide_rare_values(listing)
        listing.warnings[:0] = cohort_warnings(listing.usable())
        write_data_dir(listing, converter, {}, scratch, out)
    return describe(listing, out) + [f"Warning: {line}" for line in listing.warnings]


def files_read(listing: Listing) -> list[Path]:
    sources = dict.fromkeys(entry.source for entry in listing.entries if entry.source)
    files = [*listing.files_read, *(file for source in sources for file in input_files(source))]
    return list(dict.fromkeys(file.absolute() for file in files))


def _refuse_inputs_inside(out: Path, listing: Listing) -> None:
    """Inputs may lie in the data directory, but not where this stage writes."""
    own = {pattern.removeprefix("data/") for pattern in STAGES["0"].writes} | {CACHE_FILE}
    for file in map(Path.resolve, files_read(listing)):
        if file.parent == out / "wav" or (file.parent == out and file.name in own):
            raise UserError(f"{file} is an input, and this run would write over it; choose another --name")
