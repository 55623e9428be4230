"""The questions about single phonemes."""

import statistics

from vcd_mandarin.findings import credit
from vcd_mandarin.findings.finding import Finding, Question, caveat, good, note
from vcd_mandarin.findings.phonemes import described
from vcd_mandarin.findings.results import Results, where

_PHONEMES_SHOWN = 3


def questions(results: Results) -> list[Question]:
    """None without stage 4's ranking, which needs speech."""
    if not results.accuracies:
        return []
    found = [_named(results) if results.validated else _top_of_ranking(results)]
    # A model with other phones, such as English ones, has no name for what was planted.
    planted = results.simulation.get("planted", [])
    return (
        [*found, _planted(results)] if any(not results.is_off_script(phone) for phone in planted) else found
    )


def ranking_checks(results: Results) -> list[Finding]:
    """How far the paper's ranking can be trusted. Needs stage 5."""
    found = []
    for group in results.ranked_groups:
        whole, ranking = results.baseline(group).number("accuracy_mean"), results.ranking(group)
        below = sum(row.number("accuracy_mean") < whole for row in ranking)
        if ranking:
            found.append(note("below_baseline", group=group, phonemes=(below, len(ranking)), whole=whole))
        else:
            found.append(
                note("none_heard_in", group=group, patients=results.conf("protocol")["min-patients"])
            )
    for row in where(results.validated, group=results.group, method="phonemes_detected"):
        code = "detection_tells" if credit.is_above_chance(row) else "detection_at_chance"
        found.append(note(code, uar=row.interval("uar")))
    return found


def _none_heard(results: Results) -> Finding:
    return note("none_heard", patients=results.conf("protocol")["min-patients"])


def _named(results: Results) -> Question:
    asked, tried = note("any_phoneme"), len(results.ranking(results.group))
    if not tried:
        return Question(asked, note("none_tested"), [_none_heard(results)])
    if not (named := where(results.evidence, named="yes")):
        details = [
            note("no_phoneme" if credit.credits_voice(results) else "no_phoneme_without_credit", tried=tried)
        ]
        if gains := [row.number("detectable_gain") for row in results.evidence if row["detectable_gain"]]:
            details.append(note("detectable_gain", points=100 * statistics.median(gains)))
        return Question(asked, note("not_shown"), details)
    shown = [described(results, row["phoneme"]) for row in named[:_PHONEMES_SHOWN]]
    details = [note("phoneme_gain", tried=tried, gain=named[0].interval("gain"))]
    if more := len(named) - len(shown):
        details.append(note("more_phonemes", count=more))
    return Question(asked, good("phonemes_named", phonemes=shown), details)


def _top_of_ranking(results: Results) -> Question:
    asked, ranking = note("which_top"), results.ranking(results.group)
    whole = note("whole_accuracy", accuracy=results.baseline(results.group).number("accuracy_mean"))
    if not ranking:
        return Question(asked, note("none_ranked"), [_none_heard(results), whole])
    top = ranking[:_PHONEMES_SHOWN]
    answer = caveat(
        "top_phonemes",
        phonemes=[described(results, row["phoneme"]) for row in top],
        accuracies=[row.number("accuracy_mean") for row in top],
    )
    return Question(asked, answer, [whole, note("top_is_no_estimate", tried=len(ranking))])


def _planted(results: Results) -> Question:
    planted: list[str] = results.simulation["planted"]
    if results.validated:
        code, rows = "planted_named", where(results.evidence, named="yes")
    else:
        code, rows = "planted_on_top", results.ranking(results.group)[: len(planted)]
    found = [row["phoneme"] for row in rows]
    details = [note("planted_in", phonemes=[described(results, phone) for phone in planted])]
    if others := [described(results, phone) for phone in found if not results.is_planted(phone)]:
        details.append(note("not_planted", phonemes=others))
    else:
        details.append(note("no_other_found"))
    hits = sum(not set(results.sounds_of(phone)).isdisjoint(found) for phone in planted)
    answer = (good if hits == len(planted) else caveat)(code, found=(hits, len(planted)))
    return Question(note("planted_found"), answer, details)
