"""What a run found, in plain words. The report's first screen and the terminal summary both show these."""

from dataclasses import dataclass
from typing import Literal

from vcd_mandarin.validation.names import COVARIATE, TOP_OF_RANKING, is_voice_free
from vcd_mandarin.verdict import wording
from vcd_mandarin.verdict.results import Record, Results, best_first, where
from vcd_mandarin.verdict.wording import count, joined, p_equals, percent, with_interval

_PHONEMES_SHOWN = 5
# Shuffles that score this far above chance owe it to sex or age.
_TELLING_SHUFFLES = 0.02
_RIVALS = {
    "demographics": "sex and age",
    "duration": "recording length",
    "phonemes_detected": "the list of phonemes detected",
}


@dataclass(frozen=True)
class Finding:
    question: str
    answer: str
    detail: str
    verdict: Literal["yes", "doubt", "no", "plain"] = "plain"


def findings(results: Results) -> list[Finding]:
    """The first is the headline. There are none before stage 4."""
    if results.validated:
        found = [
            _performance(results),
            _against_chance(results),
            _against_rivals(results),
            _phonemes(results),
        ]
    elif results.accuracies:
        found = [_top_of_ranking(results)]
    else:
        return []
    return [*found, _planted(results)] if results.simulation.get("planted") else found


def is_above_chance(row: Record) -> bool:
    return row.number("uar_low") > row.number("chance")


def _beats_shuffles(results: Results, row: Record) -> bool:
    return row.number("p_value") <= float(results.conf("validate")["significance"])


def _failures(results: Results) -> list[Record]:
    """Sex and age must not win the credit for the voice, so the voice-only method has to pass as well."""
    rows = results.voice, results.primary
    return [row for row in rows if not (is_above_chance(row) and _beats_shuffles(results, row))]


def credits_voice(results: Results) -> bool:
    return not _failures(results)


def voice_free_rows(results: Results) -> list[Record]:
    """Best first. The majority class is left out, since its UAR is chance itself."""
    rows = where(results.validated, group=results.group)
    return best_first(
        (row for row in rows if is_voice_free(row["method"]) and row["method"] != "majority"), "uar"
    )


def _unbeaten(results: Results) -> list[Record]:
    return [row for row in voice_free_rows(results) if not row.number("voice_lead_low") > 0]


def real_rivals(results: Results) -> list[Record]:
    """Voice-free methods that beat chance, and that the voice does not beat."""
    return [row for row in _unbeaten(results) if is_above_chance(row)]


def rival_name(results: Results, row: Record) -> str:
    if row["method"] == "demographics":
        return joined(results.demographics(results.group))
    return _RIVALS.get(row["method"]) or f"the column “{row['method'].removeprefix(COVARIATE)}”"


def _performance(results: Results) -> Finding:
    row, voice = results.primary, results.voice
    patients = "patients" if results.group == "all" else f"{results.group} patients"
    detail = (
        f"This is the estimated share of new {patients} who would get the right diagnosis, averaged over "
        f"the {len(results.class_sizes(results.group))} classes (UAR). Guessing gives "
        f"{percent(row.number('chance'))}. It comes from {int(row['patients']):,} {patients}, each tested "
        "on models trained without them."
    )
    subject = "does the voice"
    if voice is not row:
        subject = "does the voice, with sex and age,"
        detail += (
            f" This method is not voice only. The voice alone scores {with_interval(*voice.interval('uar'))}."
        )
    if is_above_chance(row) and not credits_voice(results):
        detail += " This run does not show that the voice deserves the credit."
    question = f"How well {subject} separate these diagnoses in new {patients}?"
    return Finding(question, with_interval(*row.interval("uar")), detail)


def _against_chance(results: Results) -> Finding:
    failed = _failures(results)
    row = failed[0] if failed else results.voice
    shuffled, known = results.shuffled(results.group, row["method"]), results.demographics(results.group)
    assert shuffled is not None
    among = f" among patients of the same {joined(wording.STRATA[name] for name in known)}" if known else ""
    subject = (
        "it"
        if results.voice is results.primary
        else "the voice alone"
        if row is results.voice
        else "the method"
    )
    test = (
        f"With the diagnoses shuffled{among}, {subject} scores {percent(shuffled.number('shuffled_mean'))} "
        f"on average ({p_equals(row.number('p_value'))}, {shuffled['shuffles']} shuffles)."
    )
    if results.shuffled_one_each:
        test += " The test took one recording a patient, since the number of visits goes with the class."
    question = "Does the voice beat chance?"
    if not failed:
        return Finding(question, "Yes.", test, "yes")
    if _beats_shuffles(results, row):
        return Finding(
            question, "Not shown.", f"{test} But its interval still reaches down to chance.", "doubt"
        )

    causes = joined(known, "or") if known else ""
    if is_above_chance(row) and known:
        detail = f"{test} The score is above guessing, but it need not come from the disorder."
        return Finding(question, f"Not shown: {causes} could explain it.", detail, "doubt")
    if is_above_chance(row):
        return Finding(question, "Not shown.", f"{test} Too many shuffles did as well.", "doubt")
    detail = f"{test} Its interval reaches down to chance."
    if known and shuffled.number("shuffled_mean") > row.number("chance") + _TELLING_SHUFFLES:
        detail += f" What it does score, {causes} could explain."
    return Finding(question, "No.", detail, "no")


def _against_rivals(results: Results) -> Finding:
    question = "Does it beat what is known without the voice?"
    unbeaten, real, voice = _unbeaten(results), real_rivals(results), results.voice

    def listed(rows: list[Record]) -> str:
        return joined((f"{rival_name(results, row)} ({percent(row.number('uar'))})" for row in rows), "or")

    if not unbeaten:
        best = voice_free_rows(results)[0]
        lead = wording.gain_with_interval(*best.interval("voice_lead"))
        return Finding(
            question, "Yes.", f"The nearest rival is {listed([best])}. The voice’s lead: {lead}.", "yes"
        )

    ties = real or unbeaten
    how_well = "better than" if all(row.number("voice_lead_high") < 0 for row in ties) else "as well as"
    detail = f"Knowing only {listed(ties)} does {how_well} the voice ({percent(voice.number('uar'))})"
    detail += ", within the margin of error." if how_well == "as well as" else "."
    if real:
        detail += " That is itself above chance."
        if others := [row for row in unbeaten if row not in real]:
            detail += f" Nor does the voice clearly beat {listed(others)}, which may be mere chance."
        return Finding(question, "No: it has a real rival.", detail, "no")
    if not is_above_chance(voice):
        return Finding(
            question, "No: neither is shown to work.", f"{detail} Neither is clearly above guessing.", "no"
        )
    detail += " That is not itself clearly above chance, but this cohort is too small to show a lead over it."
    return Finding(question, "Not shown.", detail, "doubt")


def _none_ranked(results: Results) -> str:
    return f"No phoneme was heard in more than {count(results.conf('protocol')['min-patients'], 'patient')}."


def _phonemes(results: Results) -> Finding:
    question = "Does any phoneme do better than the whole recording?"
    ranking = results.ranking(results.group)
    if not ranking:
        return Finding(question, "None could be tested.", _none_ranked(results))
    tried = f"on the same patients, allowing for the {count(len(ranking), 'phoneme')} tried"
    if named := where(results.evidence, named="yes"):
        names = [wording.phone_in_prose(results, row["phoneme"]) for row in named]
        if len(names) > _PHONEMES_SHOWN:
            names[_PHONEMES_SHOWN:] = [f"{len(names) - _PHONEMES_SHOWN} more"]
        detail = (
            f"{'Each' if named[1:] else 'It'} beat the whole recording {tried}. The gain of "
            f"{wording.phone_name(results, named[0]['phoneme'])}: "
            f"{wording.gain_with_interval(*named[0].interval('gain'))}."
        )
        return Finding(question, f"Yes: {joined(names)}.", detail, "yes")
    detail = f"None was shown to beat the whole recording {tried}."
    if shuffled := results.shuffled(results.group, TOP_OF_RANKING):
        detail += (
            f" The top of the paper’s ranking ({percent(ranking[0].number('accuracy_mean'))} accuracy) is "
            "no estimate: with shuffled diagnoses, a stand-in classifier’s top is "
            f"{percent(shuffled.number('shuffled_mean'))}."
        )
    return Finding(question, "No.", detail, "no")


def _top_of_ranking(results: Results) -> Finding:
    question, ranking = "Which phonemes top the paper’s ranking?", results.ranking(results.group)
    whole = f"The whole recording gives {percent(results.baseline(results.group).number('accuracy_mean'))}"
    if not ranking:
        return Finding(
            question, "None was ranked.", f"{_none_ranked(results)} {whole} (SVM accuracy, all patients)."
        )
    top = ", ".join(
        f"{wording.phone_in_prose(results, row['phoneme'])} {percent(row.number('accuracy_mean'))}"
        for row in ranking[:_PHONEMES_SHOWN]
    )
    detail = (
        f"{whole} (SVM accuracy, all patients). The top is the best of {count(len(ranking), 'score')}, so "
        "it is high even with shuffled diagnoses, and no estimate for new patients. Stage 5 gives that."
    )
    return Finding(question, f"{top}.", detail, "doubt")


def _planted(results: Results) -> Finding:
    planted: list[str] = results.simulation["planted"]
    ranking = [row["phoneme"] for row in results.ranking(results.group)]

    def is_among(phone: str, others: list[str]) -> bool:
        return not set(results.sounds_of(phone)).isdisjoint(others)

    def rank(phone: str) -> str:
        places = (f"ranks {place}" for place, other in enumerate(ranking, 1) if is_among(phone, [other]))
        return f"{phone} {next(places, 'was not ranked')}"

    detail = f"The effect was planted in {joined(planted)}. By SVM accuracy, {joined(map(rank, planted))}."
    if results.validated:
        found, how = [row["phoneme"] for row in where(results.evidence, named="yes")], "named"
    else:
        found, how = ranking[: len(planted)], f"in the top {len(planted)}"
    hits = sum(is_among(phone, found) for phone in planted)
    if others := [wording.phone_name(results, phone) for phone in found if not results.is_planted(phone)]:
        detail += f" Also {how}, though not planted: {joined(others)}."
    answer = f"{hits} of {len(planted)} {how}, and {count(len(others), 'other') if others else 'no other'}."
    verdict: Literal["yes", "doubt"] = "yes" if hits == len(planted) else "doubt"
    return Finding("Were the planted phonemes found?", answer, detail, verdict)
