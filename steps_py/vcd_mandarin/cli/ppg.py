"""Stage 2: posteriorgrams, for local/make_ppg.sh."""

import io
import shutil
import sys
import wave
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from vcd_mandarin.errors import UserError, raise_problems
from vcd_mandarin.tables import read_keyed, write_keyed, write_text


def ppg_prepare_jobs(data: Path, model: Path, work: Path, out: Path) -> None:
    """Checks an imported model and a data directory.

    Writes the jobs' configs and lists to WORK, and the files that describe the PPG to OUT.
    """
    from vcd_mandarin.phones import FAMILIES_FILE, read_families, read_phones
    from vcd_mandarin.ppg.form import check_form, load_info
    from vcd_mandarin.ppg.job_configs import write_job_configs

    info = load_info(model)
    check_form(model)
    _write_lists(data, work)

    write_job_configs(work, info.settings)
    (work / "model").symlink_to(model.resolve())
    # Relative paths and commands in wav.scp mean what they mean in the caller's folder.
    (work / "caller").symlink_to(Path.cwd())
    shutil.copyfile(model / "phones.txt", out / "phones.txt")
    write_keyed(out / FAMILIES_FILE, read_families(model, read_phones(model / "phones.txt")))
    write_text(out / "tied_phones.txt", "".join(" ".join(group) + "\n" for group in info.tied_phones))
    write_text(out / "frame_shift", f"{info.frame_shift}\n")


def _read_table(path: Path) -> dict[str, str]:
    table = read_keyed(path)
    if not table:
        raise UserError(f"{path} lists no recording")
    keys = [
        line.split()[0].decode(errors="replace") for line in path.read_bytes().splitlines() if line.strip()
    ]
    if len(keys) > len(table):
        repeated = [key for key, count in Counter(keys).items() if count > 1]
        raise_problems(path, [f"{key} is listed more than once" for key in repeated])
    return table


def _write_lists(data: Path, work: Path) -> None:
    from vcd_mandarin.cohort.pipes import refuse_cut_off

    utterances = recordings = _read_table(data / "wav.scp")
    if (data / "segments").exists():
        write_keyed(work / "recordings.scp", recordings)
        utterances = _read_table(data / "segments")
    refuse_cut_off(data, recordings, utterances if utterances is not recordings else {})
    write_keyed(work / "utterances", utterances)
    write_text(work / "rates", " ".join({_rate_of(path) for path in recordings.values()}))


def _rate_of(path: str) -> str:
    """The sample rate in a WAV file's header; "unknown" for a command, or anything else."""
    try:
        if Path(path).is_file():
            with wave.open(path) as file:
                return str(file.getframerate())
    except (OSError, EOFError, RuntimeError, wave.Error):
        pass
    return "unknown"


def ppg_downsample(rate: float) -> None:
    """Copies an archive of WAV files from standard input to standard output, lowering their rate to RATE.

    Kaldi's pitch programs, unlike its others, refuse audio at any rate but that of their config.
    """
    source = sys.stdin.buffer
    # Kaldi writes each entry as its key, a space, and a WAV file whose header has exact sizes.
    while key := b"".join(iter(lambda: source.read(1).strip(), b"")):
        start = source.read(8)
        wav = start + source.read(int.from_bytes(start[4:], "little"))
        found = int.from_bytes(wav[24:28], "little")
        if found < rate:
            raise UserError(
                f"{key.decode(errors='replace')} is sampled at {found} Hz, and the model needs "
                f"{rate:g} Hz. Use a model for this rate, or resample by a command in wav.scp"
            )
        if found > rate:
            wav = _resampled(wav, round(rate))
        sys.stdout.buffer.write(key + b" " + wav)


def _resampled(wav: bytes, rate: int) -> bytes:
    import soundfile
    import soxr

    samples, old_rate = soundfile.read(io.BytesIO(wav))
    result = io.BytesIO()
    soundfile.write(result, soxr.resample(samples, old_rate, rate), rate, "PCM_16", format="WAV")
    return result.getvalue()


def ppg_posteriors(
    model: Path, ppgs: str, network: Sequence[str], *, inputs: Sequence[str], progress: Path | None = None
) -> None:
    """Writes a posteriorgram per recording to the wspecifier PPGS.

    NETWORK is a command that answers nnet3's examples on its standard input. --inputs is the rspecifier of
    the features, and is given again for i-vectors.
    """
    import kaldiio
    import numpy as np

    from vcd_mandarin.ppg.form import load_info
    from vcd_mandarin.ppg.forward import network_outputs
    from vcd_mandarin.ppg.graph import Graph
    from vcd_mandarin.ppg.posteriors import first_frames, from_log_posteriors, to_phones
    from vcd_mandarin.progress import report_progress

    info, shares = load_info(model), np.load(model / "pdf_to_phone.npy")
    to_pdfs = from_log_posteriors
    if info.output == "denominator":
        # Loading numba takes longer than a whole recording does with other models.
        from vcd_mandarin.ppg.denominator import Denominator

        with np.load(model / "den.npz") as arrays:
            graph = Graph(**arrays)
        if not graph.fits(len(shares)):  # the compiled loops over the graph check no bounds
            raise UserError(f"{model / 'den.npz'} does not fit the network; import the model again")
        to_pdfs = Denominator(graph, len(shares)).occupancy

    with kaldiio.WriteHelper(ppgs) as write, closing(network_outputs(network, inputs, info)) as outputs:
        for entry, parts in groupby(outputs, itemgetter(0)):
            frames, key = entry.split(":", 1)
            pieces = to_pdfs(first_frames((part for _, part in parts), int(frames), len(shares)))
            try:
                ppg = np.concatenate([to_phones(piece, shares) for piece in pieces])
            except ValueError as error:
                raise UserError(f"the network's output for {key} {error}") from None
            if not np.isfinite(ppg).all():
                raise UserError(f"the network's output for {key} is not finite")
            write(key, ppg)
            report_progress(progress)
