"""What a run found, as questions and answers. The report's first screen and the terminal both show these."""

from vcd_mandarin.evaluation.names import Outcome
from vcd_mandarin.findings import credit, phoneme_questions
from vcd_mandarin.findings.finding import Finding, Question, caveat, doubt, good, note
from vcd_mandarin.findings.results import Record, Results
from vcd_mandarin.methods.registry import RECOMMENDED


def questions(results: Results) -> list[Question]:
    """The first is the headline. There are none before stage 4."""
    found = [ask(results) for ask in (_performance, _against_chance, _against_rivals) if results.validated]
    return found + phoneme_questions.questions(results)


def comparisons(results: Results) -> list[Question]:
    """Both tasks against each alone, and the voice with clinical inputs against those alone."""
    found = []
    for row in results.table("comparisons", group=results.group):
        lead = _, low, high = row.interval("difference")
        answer = good("yes") if low > 0 else doubt("worse") if high < 0 else note("not_shown")
        details = [note("paired_difference", lead=lead, patients=int(row["patients"]))]
        if row["method"] == RECOMMENDED and results.tasks[1:]:
            details.append(note("uses_both_tasks"))
        found.append(
            Question(note("is_better", method=row["method"], against=row["against"]), answer, details)
        )
    return found


def cohort_size(results: Results) -> Finding:
    recordings, patients = len(results.recordings), len(results.patients)
    return note("cohort_size", recordings=recordings, patients=patients, classes=len(results.classes))


def _performance(results: Results) -> Question:
    row, voice, group = results.primary, results.voice, results.group
    size = {"classes": len(results.class_sizes(group)), "patients": int(row["patients"])}
    details = [note("score_meaning", chance=row.number("chance"), **size)]
    if voice is not row:
        details.append(note("not_voice_only", uar=voice.interval("uar")))
    asked = note("how_well" if voice is row else "how_well_combined", group=group)
    if credit.credits_voice(results):
        return Question(asked, good("score", uar=row.interval("uar")), details)
    score = doubt(
        "score_without_credit" if credit.is_above_chance(row) else "score_at_chance", uar=row.interval("uar")
    )
    return Question(asked, doubt("not_shown"), [score, *details])


def _against_chance(results: Results) -> Question:
    failed = credit.failures(results)
    row, asked = failed[0] if failed else results.voice, note("beats_chance")
    test, known = results.shuffled(results.group, row["method"]), results.demographics(results.group)
    assert test is not None
    scores = {"observed": test.number("observed"), "mean": test.number("shuffled_mean")}
    details = [note("shuffle_test", p=row.number("p_value"), **scores), *_how_shuffled(test, known)]
    if not failed:
        return Question(asked, good("yes"), details)
    if not credit.is_above_chance(row):
        details.append(note("interval_reaches_chance"))
    elif known and test["design"] != "within_patient":
        return Question(asked, doubt("could_explain", rivals=known), details)
    return Question(asked, doubt("not_shown"), details)


def _how_shuffled(test: Record, known: list[str]) -> list[Finding]:
    if test["design"] == "within_patient":
        return [note("shuffled_within_patient")]
    found = [note("shuffled_within", strata=known)] if known else []
    if (fixed := test.number("fixed_patients")) > 0:
        found.append(note("not_shuffled", count=int(fixed)))
    if test["design"] == "one_each":
        found.append(note("one_recording_each"))
    return found


def _against_rivals(results: Results) -> Question:
    """The details are of the strongest rival of the gravest outcome. The list of limits has them all."""

    def codes(*outcomes: Outcome) -> list[str]:
        return [credit.rival_code(results, row) for row in credit.rivals(results, *outcomes)]

    asked = note("rivals_ruled_out")
    untestable, not_shown = codes(Outcome.UNTESTABLE), codes(Outcome.NOT_SHOWN)
    if untestable:
        row = credit.rivals(results, Outcome.UNTESTABLE)[0]
        return Question(asked, doubt("cannot_be_tested"), [_alone(results, row), note("no_overlap")])
    if not_shown:
        row = credit.rivals(results, Outcome.NOT_SHOWN)[0]
        details = [_alone(results, row), note("held_equal_fails", matched=row.interval("matched_uar"))]
        return Question(asked, doubt("no_could_explain", rivals=not_shown), details)

    details = [
        finding
        for row in credit.rivals(results, Outcome.BEATEN)[:1]
        for finding in (_alone(results, row), note("held_equal_holds", matched=row.interval("matched_uar")))
    ]
    if not details and codes(Outcome.AT_CHANCE):
        details.append(note("rivals_at_chance", rivals=codes(Outcome.AT_CHANCE)))
    unchecked = credit.unknown_demographics(results)
    unchecked += [code for code in codes(Outcome.UNKNOWN) if code not in ("demographics", "sex", "age")]
    if unchecked:
        details.append(note("rivals_unchecked", rivals=unchecked))
    if credit.failures(results):
        return Question(asked, note("nothing_to_explain"), details)
    return Question(asked, caveat("yes_where_checked") if unchecked else good("yes_those_checked"), details)


def _alone(results: Results, rival: Record) -> Finding:
    code = "rival_better" if rival.number("voice_lead_high") < 0 else "rival_alone"
    return note(code, rival=credit.rival_code(results, rival), uar=rival.number("uar"))
