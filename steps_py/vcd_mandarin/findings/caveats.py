"""What limits a run's results, gravest first."""

from collections import Counter
from collections.abc import Iterator

from vcd_mandarin.findings import credit
from vcd_mandarin.findings.finding import Finding, Severity, caveat, doubt, note
from vcd_mandarin.findings.results import Results

_SMALL_CLASS = 20


def caveats(results: Results) -> list[Finding]:
    """The first is the run's main caveat. Needs stage 5."""
    found = [caveat("simulated_patients")] if results.simulated else []
    found += doubts(results)
    sizes = results.class_sizes(results.group)
    name, size = min(sizes.items(), key=lambda item: item[1])
    if size < _SMALL_CLASS:
        found.append(caveat("small_class", name=name, patients=size))
    found += [*_of(Severity.CAVEAT, results), caveat("one_cohort"), *_of(Severity.NOTE, results)]
    return [*found, note("closed_set", classes=len(sizes))]


def doubts(results: Results) -> list[Finding]:
    """Reasons to think that the primary score is not the voice's doing. A saved model carries these."""
    return [*_of(Severity.DOUBT, results), *_confounding(results)]


def notices(results: Results) -> list[Finding]:
    """What the stages so far have noticed about the input."""
    return [*results.warnings, *_non_readings(results), *groups_left_out(results)]


def _of(severity: Severity, results: Results) -> list[Finding]:
    return [finding for finding in notices(results) if finding.severity is severity]


def groups_left_out(results: Results) -> list[Finding]:
    if not results.accuracies:
        return []
    if not results.knows("sex"):
        return [note("no_sex")]
    skipped = {row["group"]: row["skipped"] for row in results.table("groups") if row["skipped"]}
    unvalidated = {row["group"]: row["reason"] for row in results.table("not_validated")}
    return [
        note("group_not_analysed" if group in skipped else "group_not_validated", group=group, reason=reason)
        for group, reason in (unvalidated | skipped).items()
    ]


def _confounding(results: Results) -> Iterator[Finding]:
    voice, known = results.voice, results.demographics(results.group)
    if rivals := credit.real_rivals(results):
        yield doubt("rivals_explain", rivals=[credit.rival_code(results, row["method"]) for row in rivals])
    if (
        known
        and credit.is_above_chance(voice)
        and not voice.number("matched_uar_low") > voice.number("chance")
    ):
        code = "matched_may_be_chance" if voice["matched_uar_low"] else "too_few_to_match"
        yield doubt(code, rivals=known, uar=voice.interval("matched_uar"))
    if missing := [name for name in ("sex", "age") if not results.knows(name, results.group)]:
        yield doubt("demographics_unknown", rivals=missing)
    if credit.failures(results):
        yield doubt("not_credited", high=voice.number("uar_high"))


def _non_readings(results: Results) -> Iterator[Finding]:
    if flagged := Counter(row["class"] for row in results.non_readings):
        sizes = Counter(row["class"] for row in results.recordings)
        code = "most_not_readings" if flagged.total() > sizes.total() / 2 else "some_not_readings"
        yield caveat(code, recordings={name: (flagged[name], sizes[name]) for name in sorted(flagged)})
