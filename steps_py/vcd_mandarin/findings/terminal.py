"""The summary that ends every run, whichever stage it stopped at."""

import shutil
import textwrap
from pathlib import Path

from vcd_mandarin.findings.caveats import caveats, notices
from vcd_mandarin.findings.finding import note
from vcd_mandarin.findings.questions import cohort_size, questions
from vcd_mandarin.findings.results import Results

_MAX_WIDTH = 100


def summary(results: Results) -> str:
    if not results.recordings:
        return f"Nothing has been computed yet: {_short(results.data)} holds no cohort."
    blocks = [_wrapped(note("simulated"))] if results.simulated else []
    blocks.append(str(cohort_size(results)))
    for found in questions(results):
        blocks.append(f"{_wrapped(found.asked)}\n{_wrapped(f'{found.answer} {found.detail}', '  ')}")
    main = caveats(results)[0] if results.validated else None
    if main:
        blocks.append(f"Main caveat\n{_wrapped(main, '  ')}")
    if others := [found for found in notices(results) if found != main]:
        blocks.append("\n".join(["Note", *(_wrapped(found, "  ") for found in others)]))
    return "\n\n".join(["", *blocks, _files(results)]).removeprefix("\n")


def _wrapped(text: object, indent: str = "") -> str:
    width = min(max(shutil.get_terminal_size((_MAX_WIDTH, 0)).columns, 40), _MAX_WIDTH)
    return textwrap.fill(
        str(text), width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _files(results: Results) -> str:
    data, exp = results.data, results.exp
    # What each stage leaves, from stage 0 on.
    stages = [
        {"Data directory (private)": data},
        {"MFCCs": data / "feats.scp"},
        {"Posteriorgrams": exp / "ppg" / "ppg.scp"},
        {"Pooled features": exp / "aligned" / "pooled.scp"},
        {"Phoneme ranking": exp / "results" / "phoneme_accuracy.tsv"},
        {"Validated estimates": exp / "results" / "validated.tsv"},
        {"Model, for local/predict.sh": exp / "model"},
        {
            "Report": exp / "report.html",
            "Figures, PDF and PNG": exp / "figures",
            "Tables, for Excel": exp / "tables",
            "Review sheet (private)": data / "review.xlsx",
            "TextGrids (private)": data / "textgrids",
        },
    ]
    done = [all(path.exists() for path in stage.values()) for stage in stages]
    shown = stages[:3:-1] if done[-1] else stages
    files = {name: path for stage in shown for name, path in stage.items() if path.exists()}
    lines = ["Files", *(f"  {name:{max(map(len, files))}}  {_short(path)}" for name, path in files.items())]
    if not done[-1]:
        lines.append(f"\nTo go on from stage {done.index(False)}, run the same command without --stop-stage.")
    return "\n".join(lines)
