"""Stages 0 and 1: the data directory and its MFCCs."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from vcd_mandarin.cli import CORES, Assignment, Count
from vcd_mandarin.errors import UsageError, UserError
from vcd_mandarin.tables import write_text

# These would make Kaldi read or write other files than the recipe's, or skip recordings.
_NOT_FEATURE_SETTINGS = {"config", "output-format", "utt2spk", "vtln-map", "write-utt2dur", "min-duration"}


def make_demo(out: Path, *, nj: Count = 1, patients: Count | None = None, atypical: float = 0.22) -> None:
    """Writes a simulated cohort: OUT/audio/, OUT/labels.csv, and OUT/SIMULATED, which says what was planted.

    The result is the same on every run. There is one patient for each synthetic voice; more --patients
    repeat the voices, which suits only timing. A share --atypical of each class sound partly or wholly like
    another; with 0 the classes are clear-cut.
    """
    from vcd_mandarin.demo.writing import write_demo

    write_demo(out, patients, atypical, nj)


def prepare_data(
    out: Path,
    *,
    audio_dir: Path | None = None,
    labels: Path | None = None,
    data_dir: Path | None = None,
    utt2class: Path | None = None,
    from_dir: Path = Path(),
    covariates: str = "",
    channel: Count | None = None,
    min_class_patients: Count | None = None,
    conf_dir: Path | None = None,
    set: Sequence[Assignment] = (),
    sources: Path | None = None,
    nj: Count = CORES,
) -> None:
    """Stage 0: check a study's labels and audio, and write a Kaldi data directory of 16 kHz mono WAV files.

    Give --audio-dir and --labels, or --data-dir. Every problem is listed at once, and OUT changes only
    if there is none. OUT/key.tsv and OUT/excluded.tsv hold file names and patient ids; keep them private.
    With --audio-dir alone, it writes a sheet to fill in as OUT-labels.xlsx, and stops.
    --set NAME=VALUE overrides a line of cohort.conf, and --sources gets the path of every input file.
    """
    from vcd_mandarin.cohort import classes
    from vcd_mandarin.cohort.kaldi_dir import read_data_dir
    from vcd_mandarin.cohort.matching import find_audio
    from vcd_mandarin.cohort.prepare import files_read, prepare_study
    from vcd_mandarin.cohort.settings import CohortSettings
    from vcd_mandarin.cohort.sheet import read_sheet
    from vcd_mandarin.settings import conf_file, load_settings, values_in_force

    settings = load_settings(CohortSettings, conf_dir, dict(set))
    class_of = classes.read_class_map(conf_file(classes.FILE, conf_dir))
    names = [name.strip() for name in re.split("[,，]", covariates) if name.strip()]
    if both := [name for name in names if name in settings.clinical_inputs]:
        raise UsageError(f'"{both[0]}" is in both --covariates and --clinical-inputs; keep it in one')
    if data_dir and not (audio_dir or labels):
        listing = read_data_dir(data_dir, utt2class, from_dir.absolute(), names, settings)
    elif audio_dir and labels and not (data_dir or utt2class):
        listing = read_sheet(labels, settings, names)
        find_audio(listing, audio_dir, labels)
    elif audio_dir and not (data_dir or utt2class):
        from vcd_mandarin.cohort.draft import draft_sheet

        raise UserError(draft_sheet(audio_dir, out.absolute().with_name(f"{out.name}-labels.xlsx")))
    else:
        raise UsageError("give --audio-dir and --labels, or else --data-dir (with --utt2class if needed)")
    listing.choose_channel(channel)
    summary = prepare_study(
        listing,
        class_of,
        settings,
        out.resolve(),
        min_class_patients=min_class_patients or int(values_in_force("protocol.conf", conf_dir)["num-folds"]),
        num_jobs=nj,
    )
    if sources:
        write_text(sources, "".join(f"{file}\n" for file in files_read(listing)))
    print("\n".join(summary))


def prepare_audio(
    out: Path,
    audio: Sequence[str],
    *,
    labels: Path | None = None,
    channel: Count | None = None,
    conf_dir: Path | None = None,
    usual_task: str = "speech",
    set: Sequence[Assignment] = (),
    nj: Count = CORES,
) -> None:
    """Write a data directory for recordings to predict, decoded exactly as stage 0 decodes a study's.

    A file that cannot be used is listed in OUT/excluded.tsv with the reason, and does not stop the others.
    OUT/order.txt lists each file once, in the order given.
    --labels adds the patient, visit, task, sex, age, diagnosis, passage and clinical inputs.
    """
    from vcd_mandarin.cohort import classes
    from vcd_mandarin.cohort.batch import list_audio, prepare_batch
    from vcd_mandarin.cohort.records import Task
    from vcd_mandarin.cohort.settings import CohortSettings
    from vcd_mandarin.settings import conf_file, load_settings

    settings = load_settings(CohortSettings, conf_dir, dict(set))
    batch = list_audio(audio)
    for entry in batch.entries:
        entry.task = Task(settings.task or usual_task)
    if labels:
        # Imported here, so that a prediction without a sheet starts sooner.
        from vcd_mandarin.cohort.batch_labels import add_labels

        add_labels(batch, labels, classes.read_class_map(conf_file(classes.FILE, conf_dir)), settings)
    batch.choose_channel(channel)
    prepare_batch(batch, settings, out.resolve(), nj)
    for note in batch.notes:
        print(note, file=sys.stderr)


def mfcc_conf(conf_dir: Path, out: Path) -> None:
    """Writes a study's MFCC settings as Kaldi reads them, and prints the frame shift in seconds."""
    from vcd_mandarin.settings import conf_file, values_in_force, write_conf

    path = conf_file("mfcc.conf", conf_dir)
    if not (written := values_in_force("mfcc.conf", conf_dir)):
        raise UserError(f"{path} has no settings; remove it to use the recipe's, or write them out")
    # Kaldi's default dither is random, which would make results depend on the job split.
    values = {"dither": "0"} | written
    if refused := values.keys() & _NOT_FEATURE_SETTINGS:
        raise UserError(f"{path}: --{min(refused)} cannot be used in this recipe; remove the line")
    try:
        rate, shift = float(values.get("sample-frequency", 16000)), float(values.get("frame-shift", 10))
        samples = int(rate * 0.001 * shift)  # Kaldi truncates the shift to whole samples
    except (ValueError, OverflowError):
        samples = 0
    if samples <= 0:
        raise UserError(f"{path}: --frame-shift and --sample-frequency must be positive numbers")
    write_conf(out, values)
    print(samples / rate)
