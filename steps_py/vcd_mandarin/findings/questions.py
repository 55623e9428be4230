"""What a run found, as questions and answers. The report's first screen and the terminal both show these."""

from collections.abc import Sequence
from dataclasses import dataclass

from vcd_mandarin.evaluation.names import TOP_OF_RANKING
from vcd_mandarin.findings import credit
from vcd_mandarin.findings.finding import Finding, Severity, caveat, doubt, note
from vcd_mandarin.findings.results import Record, Results, where
from vcd_mandarin.findings.wording import sentences, term

_PHONEMES_SHOWN = 5
# Shuffles that score this far above chance owe it to sex or age.
_TELLING_SHUFFLES = 0.02
_YES = Finding("yes", Severity.GOOD)


@dataclass(frozen=True)
class Question:
    asked: Finding
    answer: Finding
    details: Sequence[Finding]

    @property
    def detail(self) -> str:
        return sentences(*self.details)


def questions(results: Results) -> list[Question]:
    """The first is the headline. There are none before stage 4."""
    if results.validated:
        found = [ask(results) for ask in (_performance, _against_chance, _against_rivals, _phonemes)]
    elif results.accuracies:
        found = [_top_of_ranking(results)]
    else:
        return []
    return [*found, _planted(results)] if results.simulation.get("planted") else found


def cohort_size(results: Results) -> Finding:
    sizes = {name: len(getattr(results, name)) for name in ("recordings", "patients", "classes")}
    return note("cohort_size", **sizes)


def _performance(results: Results) -> Question:
    row, voice, group = results.primary, results.voice, results.group
    size = {"classes": len(results.class_sizes(group)), "patients": int(row["patients"])}
    details = [note("score_meaning", group=group, chance=row.number("chance"), **size)]
    if voice is not row:
        details.append(note("not_voice_only", uar=voice.interval("uar")))
    if credit.is_above_chance(row) and credit.failures(results):
        details.append(doubt("no_credit"))
    asked = note("how_well" if voice is row else "how_well_combined", group=group)
    return Question(asked, note("score", uar=row.interval("uar")), details)


def _against_chance(results: Results) -> Question:
    failed = credit.failures(results)
    row, asked = failed[0] if failed else results.voice, note("beats_chance")
    shuffled, known = results.shuffled(results.group, row["method"]), results.demographics(results.group)
    assert shuffled is not None
    test = {"mean": shuffled.number("shuffled_mean"), "p": row.number("p_value")}
    details = [
        note("shuffled_within" if known else "shuffled", strata=known, shuffles=shuffled["shuffles"], **test)
    ]
    if results.shuffled_one_each:
        details.append(note("one_recording_each"))
    if not failed:
        return Question(asked, _YES, details)
    if credit.is_above_chance(row):
        answer = caveat("could_explain", rivals=known) if known else caveat("not_shown")
        return Question(
            asked, answer, [*details, note("need_not_be_disorder" if known else "shuffles_did_as_well")]
        )
    details.append(note("interval_reaches_chance"))
    if credit.beats_shuffles(results, row):
        return Question(asked, caveat("not_shown"), details)
    if known and test["mean"] > row.number("chance") + _TELLING_SHUFFLES:
        details.append(note("rest_explained", rivals=known))
    return Question(asked, doubt("no"), details)


def _against_rivals(results: Results) -> Question:
    def compared(code: str, row: Record) -> Finding:
        scores = {"uar": row.number("uar"), "voice": results.voice.number("uar")}
        return note(
            code, rival=credit.rival_code(results, row["method"]), lead=row.interval("voice_lead"), **scores
        )

    asked, real = note("beats_rivals"), credit.real_rivals(results)
    if not (ties := real or credit.unbeaten(results)):
        return Question(asked, _YES, [compared("nearest_rival", credit.voice_free_rows(results)[0])])
    details = [
        compared("rival_better" if row.number("voice_lead_high") < 0 else "rival_level", row) for row in ties
    ]
    if real:
        return Question(asked, doubt("real_rival"), details)
    if not credit.is_above_chance(results.voice):
        return Question(asked, doubt("neither_works"), details)
    return Question(asked, caveat("not_shown"), [*details, note("too_small_for_lead")])


def _none_heard(results: Results) -> Finding:
    return note("none_heard", patients=results.conf("protocol")["min-patients"])


def _in_prose(results: Results, phone: str) -> str:
    return (
        f"off_script:{results.phone_name(phone)}"
        if results.is_off_script(phone)
        else results.phone_name(phone)
    )


def _phonemes(results: Results) -> Question:
    asked, ranking = note("any_phoneme"), results.ranking(results.group)
    if not ranking:
        return Question(asked, note("none_tested"), [_none_heard(results)])
    if named := where(results.evidence, named="yes"):
        names = [_in_prose(results, row["phoneme"]) for row in named]
        if len(names) > _PHONEMES_SHOWN:
            names[_PHONEMES_SHOWN:] = [f"more:{len(names) - _PHONEMES_SHOWN}"]
        best = results.phone_name(named[0]["phoneme"])
        gain = note("phoneme_gain", tried=len(ranking), phoneme=best, gain=named[0].interval("gain"))
        return Question(asked, Finding("phonemes_named", Severity.GOOD, {"phonemes": names}), [gain])
    details = [note("no_phoneme", tried=len(ranking))]
    if shuffled := results.shuffled(results.group, TOP_OF_RANKING):
        top = ranking[0].number("accuracy_mean")
        details.append(note("top_by_chance", accuracy=top, shuffled=shuffled.number("shuffled_mean")))
    return Question(asked, doubt("no"), details)


def _top_of_ranking(results: Results) -> Question:
    asked, ranking = note("which_top"), results.ranking(results.group)
    whole = note("whole_accuracy", accuracy=results.baseline(results.group).number("accuracy_mean"))
    if not ranking:
        return Question(asked, note("none_ranked"), [_none_heard(results), whole])
    top = {
        term("phoneme", _in_prose(results, row["phoneme"])): row.number("accuracy_mean")
        for row in ranking[:_PHONEMES_SHOWN]
    }
    warning = note("top_is_no_estimate", tried=len(ranking))
    return Question(asked, caveat("top_phonemes", accuracies=top), [whole, warning])


def _planted(results: Results) -> Question:
    planted: list[str] = results.simulation["planted"]
    ranking = [results.phone_name(row["phoneme"]) for row in results.ranking(results.group)]
    named = [results.phone_name(row["phoneme"]) for row in where(results.evidence, named="yes")]
    code, found = (
        ("planted_named", named) if results.validated else ("planted_on_top", ranking[: len(planted)])
    )
    sounds, places = list(map(results.phone_name, planted)), {name: n for n, name in enumerate(ranking, 1)}
    details = [note("planted_ranks", planted=planted, ranks={name: places.get(name) for name in sounds})]
    if others := [name for name in found if name not in sounds]:
        details.append(note("not_planted", phonemes=others))
    hits = sum(name in found for name in sounds)
    severity = Severity.GOOD if hits == len(planted) else Severity.CAVEAT
    answer = Finding(code, severity, {"found": (hits, len(planted)), "others": len(others)})
    return Question(note("planted_found"), answer, details)
