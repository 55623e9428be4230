"""What limits a run's results, gravest first."""

from collections import Counter
from collections.abc import Iterator

from vcd_mandarin.cohort.phrases import CONFOUND, COPIES, NO_PATIENT_IDS
from vcd_mandarin.verdict import wording
from vcd_mandarin.verdict.findings import credits_voice, is_above_chance, real_rivals, rival_name
from vcd_mandarin.verdict.results import Results, where
from vcd_mandarin.verdict.wording import count, joined, percent

_SMALL_CLASS = 20


def caveats(results: Results) -> list[str]:
    """The first is the run's main caveat. Needs stage 5."""
    simulated = (
        "The patients are simulated. The scores show that the recipe finds a planted effect, and no more."
    )
    found = [
        *[simulated] * results.simulated,
        *doubts(results),
        *_small_class(results),
        *_non_readings(results),
        *(warning for warning in results.warnings if warning.endswith(NO_PATIENT_IDS)),
        "This is one cohort, cross-validated. Another clinic, microphone or mix of patients may give less, "
        "so confirm the result on an external cohort.",
        *notices(results),
        f"The method knows only these {len(results.class_sizes(results.group))} classes, and gives one of "
        "them to any voice. Unless one is healthy, it cannot tell healthy from ill. It is for research, "
        "not diagnosis.",
    ]
    return list(dict.fromkeys(found))


def doubts(results: Results) -> list[str]:
    """Reasons to think that the primary score is not the voice's doing. A saved model carries these."""
    grave = [warning for warning in results.warnings if warning.endswith((CONFOUND, COPIES))]
    return [*grave, *_confounding(results)]


def notices(results: Results) -> list[str]:
    """What the stages so far have noticed about the input."""
    return [*results.warnings, *_non_readings(results), *groups_left_out(results)]


def groups_left_out(results: Results) -> list[str]:
    if not results.accuracies:
        return []
    if not results.knows("sex"):
        return ["No patient’s sex is known, so there are no results by sex."]
    skipped = {row["group"]: row["skipped"] for row in results.table("groups") if row["skipped"]}
    unvalidated = {row["group"]: row["reason"] for row in results.table("not_validated")}
    return [
        f"{wording.GROUPS[group]} were "
        f"{'not analysed' if group in skipped else 'ranked, but not validated,'} as a group: {reason}."
        for group, reason in (unvalidated | skipped).items()
    ]


def _confounding(results: Results) -> Iterator[str]:
    voice, known = results.voice, results.demographics(results.group)
    if rivals := real_rivals(results):
        names = joined(rival_name(results, row) for row in rivals)
        yield (
            f"The classes differ in {names}, which tells them apart no worse than the voice does. "
            "The score may reflect that, and not the disorder."
        )
    if known and is_above_chance(voice) and not voice.number("matched_uar_low") > voice.number("chance"):
        if voice["matched_uar_low"]:
            matched = wording.with_interval(*voice.interval("matched_uar"))
            yield (
                f"With the classes matched for {joined(known)}, the voice scores {matched}, which may be "
                "chance."
            )
        else:
            yield (
                f"Too few patients are alike in {joined(known)} across all the classes to give a matched "
                "estimate."
            )
    if missing := [name for name in ("sex", "age") if not results.knows(name, results.group)]:
        yield (
            f"No patient’s {joined(missing, 'or')} is known. A voice reveals both, so a difference in "
            f"{joined(missing, 'or')} between the classes would pass for a sign of the disorder."
        )
    if not credits_voice(results):
        yield (
            "This cohort does not show that the voice carries the diagnosis. That is no proof that it does "
            f"not: the interval allows up to {percent(voice.number('uar_high'))}."
        )


def _small_class(results: Results) -> Iterator[str]:
    name, size = min(results.class_sizes(results.group).items(), key=lambda item: item[1])
    if size < _SMALL_CLASS:
        yield f"The smallest class, {name}, has only {count(size, 'patient')}, so every estimate is rough."


def _non_readings(results: Results) -> Iterator[str]:
    if flagged := results.non_readings:
        by_class = Counter(row["class"] for row in flagged)
        shares = ", ".join(
            f"{by_class[name]} of {len(where(results.recordings, **{'class': name}))} {name}"
            for name in sorted(by_class)
        )
        yield (
            f"The script was not recognised in {count(len(flagged), 'recording')} ({shares}). They are kept. "
            + (
                "If the patients read another text, give it with --script, or use --script none."
                if len(flagged) > len(results.recordings) / 2
                else "Check that they are readings of it."
            )
        )
