"""The summary that ends every run, whichever stage it stopped at."""

import shutil
from pathlib import Path

from vcd_mandarin.findings.caveats import caveats, notices
from vcd_mandarin.findings.finding import note
from vcd_mandarin.findings.language import ENGLISH, language
from vcd_mandarin.findings.layout import text_width, wrapped
from vcd_mandarin.findings.questions import cohort_size, comparisons, questions
from vcd_mandarin.findings.results import Results
from vcd_mandarin.findings.wording import _, sentences
from vcd_mandarin.runs import outdated

_MAX_WIDTH = 100


def summary(results: Results, again: str = "./run.sh") -> str:
    """`again` is the command that does whatever is left."""
    if not results.recordings:
        return _("Nothing has been computed yet: {folder} holds no cohort.", folder=_short(results.data))
    blocks = [_wrapped(note("simulated"))] if results.simulated else []
    blocks.append(str(cohort_size(results)))
    for found in questions(results) + comparisons(results):
        blocks.append(f"{_wrapped(found.asked)}\n{_wrapped(sentences(found.answer, found.detail), '  ')}")
    main = caveats(results)[0] if results.validated else None
    if main:
        blocks.append("\n".join([_("Main caveat"), _wrapped(main, "  ")]))
    if others := [found for found in notices(results) if found != main]:
        blocks.append("\n".join([_("Note"), *(_wrapped(found, "  ") for found in others)]))
    if language() != ENGLISH:
        blocks.append(_wrapped(note("machine_translation")))
    return "\n\n".join(["", *blocks, _files(results, again)]).removeprefix("\n")


def _wrapped(text: object, indent: str = "") -> str:
    width = min(max(shutil.get_terminal_size((_MAX_WIDTH, 0)).columns, 40), _MAX_WIDTH)
    return wrapped(str(text), width, indent)


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _files(results: Results, again: str) -> str:
    data, exp = results.data, results.exp
    # What each stage leaves, from stage 0 on.
    stages = [
        {_("Data directory (private)"): data},
        {_("MFCCs"): data / "feats.scp"},
        {_("Posteriorgrams"): exp / "ppg" / "ppg.scp"},
        {_("Pooled features"): exp / "aligned" / "pooled.scp"},
        {_("Phoneme ranking"): exp / "results" / "phoneme_accuracy.tsv"},
        {_("Validated estimates"): exp / "results" / "validated.tsv"},
        {_("Model, for local/predict.sh"): exp / "model"},
        {
            _("Report"): exp / "report.html",
            _("Methods text, in English"): exp / "methods.txt",
            _("Figures, PDF and PNG"): exp / "figures",
            _("Tables, for Excel"): exp / "tables",
            _("Review sheet (private)"): data / "review.xlsx",
            _("For SPSS or R (private)"): data / "recordings.xlsx",
            _("TextGrids (private)"): data / "textgrids",
        },
    ]
    if not results.readings:  # vowels alone are neither pooled by phoneme, ranked nor aligned
        stages[3:5] = [{_("Features"): exp / "aligned" / "recordings.tsv"}, {}]
        del stages[7][_("TextGrids (private)")]
    done = [all(map(results.has, stage.values())) for stage in stages]
    shown = stages[:3:-1] if done[-1] else stages
    files = {name: path for stage in shown for name, path in stage.items() if results.has(path)}
    lines = [_("Files")]
    widest = max(map(text_width, files))
    lines += [f"  {name}{' ' * (widest - text_width(name))}  {_short(path)}" for name, path in files.items()]
    if results.outdated:
        listed = _short(exp / outdated.FILE)
        lines += [
            "",
            _(
                "Some earlier results are outdated, and stay until they are replaced: see {file}.",
                file=listed,
            ),
        ]
    if not done[-1]:
        lines += ["", _("To go on from stage {stage}:", stage=done.index(False)), f"  {again}"]
    return "\n".join(lines)
