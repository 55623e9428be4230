"""A methods section for a paper, filled in from what the run really did."""

from collections import Counter
from collections.abc import Iterator

from vcd_mandarin.findings.finding import note
from vcd_mandarin.findings.language import ENGLISH, in_language
from vcd_mandarin.findings.results import Results, where
from vcd_mandarin.findings.wording import _, sentences, translated
from vcd_mandarin.report import methods_analysis, methods_features
from vcd_mandarin.report.cohort_tables import in_several_classes
from vcd_mandarin.report.provenance import versions


def methods(results: Results) -> dict[str, str]:
    """Paragraphs by their titles."""
    parts = {
        _("Patients and recordings"): _patients,
        _("Features of speech"): methods_features.speech,
        _("Other features"): methods_features.others,
        _("Classifier"): methods_analysis.classifier,
        _("Validation"): methods_analysis.validation,
        _("Confounding"): methods_analysis.confounding,
        _("How the classes differ"): methods_analysis.differences,
        _("Phoneme selection, after Chen et al."): methods_analysis.protocol,
        _("Software"): _software,
    }
    return {title: text for title, write in parts.items() if (text := sentences(*write(results)))}


def methods_in_english(results: Results) -> str:
    with in_language(ENGLISH):
        paragraphs = [f"{title}\n\n{text}\n" for title, text in methods(results).items()]
        return "\n".join([f"{note('simulated')}\n", *paragraphs] if results.simulated else paragraphs)


def _patients(results: Results) -> Iterator[str]:
    if results.simulated:
        yield _("All patients were simulated.")
    yield _(
        "We analysed {recordings:,} recordings of {patients:,} patients in {classes} classes (patients: "
        "{sizes:by}).",
        recordings=len(results.recordings),
        patients=len(results.patients),
        classes=len(results.classes),
        sizes=results.class_sizes("all"),
    )
    yield in_several_classes(results)
    if not results.readings:
        yield _("All recordings were of a sustained vowel.")
    elif vowels := len(results.recordings) - len(results.readings):
        yield _(
            "Of the recordings, {speech:,} were of continuous speech and {vowels:,} of a sustained vowel. "
            "Those of one patient and visit formed one case.",
            speech=len(results.readings),
            vowels=vowels,
        )
    if reasons := Counter(translated(row["reason"]) for row in results.exclusions):
        yield _(
            "Of {listed:,} recordings listed, we excluded {excluded:,} ({reasons:by}).",
            listed=len(results.recordings) + reasons.total(),
            excluded=reasons.total(),
            reasons=reasons,
        )
    else:
        yield _("No listed recording was excluded.")
    unknown = {name: len(where(results.patients, **{name: ""})) for name in ("sex", "age")}
    if any(unknown.values()):
        yield _("Sex was unknown for {sex:,} of the patients, and age for {age:,}.", **unknown)
    else:
        yield _("Every patient’s sex and age were known.")
    yield _("All audio was converted to one channel at 16 kHz.")


def _software(results: Results) -> Iterator[str]:
    yield _("The analysis used {versions:by}.", versions=versions(results))
