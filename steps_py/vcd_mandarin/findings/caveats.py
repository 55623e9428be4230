"""What limits a run's results, gravest first."""

from collections import Counter
from collections.abc import Iterator

from vcd_mandarin.evaluation.names import Outcome
from vcd_mandarin.findings import credit
from vcd_mandarin.findings.finding import Finding, Severity, caveat, doubt, note
from vcd_mandarin.findings.results import Results, where
from vcd_mandarin.methods.registry import BACKGROUND, DEMOGRAPHICS

_SMALL_CLASS = 20


def caveats(results: Results) -> list[Finding]:
    """The first is the run's main caveat. Needs stage 5."""
    found = doubts(results)
    if results.simulated:
        after_doubts = sum(finding.severity is Severity.DOUBT for finding in found)
        found.insert(after_doubts, caveat("simulated_patients"))
    notes = [finding for finding in notices(results) if finding.severity is Severity.NOTE]
    classes = len(results.class_sizes(results.group))
    return [*found, caveat("one_cohort"), *notes, note("closed_set", classes=classes)]


def doubts(results: Results) -> list[Finding]:
    """All that this study found against its primary score. A saved model carries these."""
    found = [*background(results), *results.warnings, *_confounding(results), *small_class(results)]
    found += [*_not_checked(results), *_blanks(results), *_non_readings(results)]
    return [item for level in (Severity.DOUBT, Severity.CAVEAT) for item in found if item.severity is level]


def notices(results: Results) -> list[Finding]:
    """What the stages so far have noticed about the input."""
    return [*results.warnings, *_non_readings(results), *groups_left_out(results)]


def background(results: Results) -> list[Finding]:
    """What was checked of the room and the recorder, and what came of it."""
    rows = results.table("background", group=results.group)
    measured = list(dict.fromkeys(row["measure"] for row in rows if row["median"]))
    differing = list(dict.fromkeys(row["measure"] for row in where(rows, differs="yes")))
    found = []
    for rival in where(credit.rivals(results), rival=BACKGROUND):
        if rival["outcome"] == Outcome.UNKNOWN:
            return [caveat("background_unmeasured")]
        if rival["above_chance"] == "yes":
            code = "background_tells_by" if differing else "background_tells"
            found.append(doubt(code, uar=rival.number("uar"), measures=differing))
        else:
            found.append(note("background_at_chance", uar=rival.interval("uar"), measures=measured))
    if missing := list(dict.fromkeys(row["measure"] for row in rows if row["measure"] not in measured)):
        found.append(note("background_partly_measured", measures=missing))
    return found


def groups_left_out(results: Results) -> list[Finding]:
    if not (results.accuracies or results.validated):
        return []
    found = [] if results.readings else [note("no_speech_task")]
    if not results.knows("sex"):
        return [*found, note("no_sex")]
    for group in ("male", "female"):
        sizes = results.class_sizes(group)
        patients = {name: sizes[name] for name in results.classes}
        is_validated, is_ranked = bool(where(results.validated, group=group)), group in results.ranked_groups
        if not sizes:
            found.append(note("group_empty", group=group))
        elif not (is_ranked or is_validated):
            found.append(note("group_not_analysed", group=group, patients=patients))
        elif results.validated and not is_validated:
            found.append(note("group_not_validated", group=group, patients=patients))
    return found


def _confounding(results: Results) -> Iterator[Finding]:
    for row in credit.rivals(results, Outcome.UNTESTABLE):
        yield doubt("rival_untestable", rival=credit.rival_code(results, row), uar=row.number("uar"))
    for row in credit.rivals(results, Outcome.NOT_SHOWN):
        scores = {"uar": row.number("uar"), "matched": row.interval("matched_uar")}
        yield doubt("rival_could_explain", rival=credit.rival_code(results, row), **scores)
    if not credit.credits_voice(results):
        yield doubt("not_credited", high=results.voice.number("uar_high"))
    for row in credit.rivals(results, Outcome.BEATEN):
        scores = {"uar": row.number("uar"), "matched": row.interval("matched_uar")}
        yield caveat("rival_adds", rival=credit.rival_code(results, row), **scores)


def _not_checked(results: Results) -> Iterator[Finding]:
    if missing := credit.unknown_demographics(results):
        yield doubt("demographics_unknown", rivals=missing)
    for row in credit.rivals(results, Outcome.UNKNOWN):
        if row["rival"] not in (DEMOGRAPHICS, BACKGROUND):
            yield caveat("rival_unknown", rival=row["rival"])


def _blanks(results: Results) -> Iterator[Finding]:
    for row in credit.rivals(results):
        if row["outcome"] != Outcome.UNKNOWN and (blank := row.number("blank_patients")) > 0:
            code = "blank_demographics" if row["rival"] == DEMOGRAPHICS else "blank_rival"
            yield caveat(code, count=int(blank), rival=row["rival"])


def small_class(results: Results) -> Iterator[Finding]:
    name, size = min(results.class_sizes(results.group).items(), key=lambda item: item[1])
    if size < _SMALL_CLASS:
        yield caveat("small_class", name=name, patients=size)


def _non_readings(results: Results) -> Iterator[Finding]:
    if flagged := Counter(row["class"] for row in results.readings if row.get("is_reading") == "no"):
        sizes = Counter(row["class"] for row in results.readings)
        code = "most_not_readings" if flagged.total() > sizes.total() / 2 else "some_not_readings"
        yield caveat(code, recordings={name: (flagged[name], sizes[name]) for name in sorted(sizes)})
