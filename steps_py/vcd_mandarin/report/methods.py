"""A methods section for a paper, filled in from what the run really did."""

from vcd_mandarin.evaluation.metrics import CROSS_VALIDATION_WIDENING
from vcd_mandarin.features.recording import NUM_STRETCHES
from vcd_mandarin.features.voice import MEASURES
from vcd_mandarin.findings import wording
from vcd_mandarin.findings.credit import rival_code, voice_free_rows
from vcd_mandarin.findings.results import Results
from vcd_mandarin.findings.wording import joined
from vcd_mandarin.methods.registry import method_named
from vcd_mandarin.report import labels
from vcd_mandarin.report.archives import read_entry
from vcd_mandarin.report.labels import count
from vcd_mandarin.report.provenance import versions

_KALDI_FRAME_LENGTH = "25"


def methods(results: Results) -> list[str]:
    return [_features(results), _protocol(results), _primary_method(results), _statistics(results)]


def _listed(values: str) -> str:
    return values.replace(",", ", ")


def _features(results: Results) -> str:
    mfcc, pool, model, used = (
        results.conf("mfcc"),
        results.conf("pool"),
        results.acoustic_model,
        versions(results),
    )
    aligned = results.exp / "aligned"
    coefficients = len(read_entry(aligned / "whole.scp", results.recordings[0]["utterance"]))
    shift = 1000 * float((aligned / "frame_shift").read_text())
    classes = joined(f"{name} (n = {size})" for name, size in results.class_sizes("all").items())
    text = (
        f"We analysed {count(len(results.recordings), 'recording')} of {len(results.patients):,} "
        f"{'simulated ' * results.simulated}patients, in the classes {classes}, with vcd_mandarin "
        f"{used['vcd_mandarin']}. "
    )
    if results.class_sizes("all").total() > len(results.patients):
        text += "A patient whose diagnosis changed counts in each class. "
    text += (
        f"From 16 kHz mono audio, Kaldi (version {used['Kaldi']}) computed {coefficients} MFCCs in "
        f"{mfcc.get('frame-length', _KALDI_FRAME_LENGTH)} ms windows every {shift:g} ms, and a neural "
        f"acoustic model gave a phonetic posteriorgram over {model['num_phones']} units every "
        f"{1000 * model['frame_shift']:g} ms. "
    )
    if results.script:
        text += (
            "Each posteriorgram was aligned to the script of "
            f"{count(len(results.script.syllables), 'syllable')}. "
        )
    if pool["pooling"] == "posterior":
        return (
            text
            + "MFCCs were averaged per recording and phoneme, weighting frames by the phoneme’s posterior."
        )
    label = (
        "its phoneme in that alignment" if pool["frame-labels"] == "script" else "its most probable phoneme"
    )
    return text + f"Each frame was given {label}, and MFCCs were averaged per recording and phoneme."


def _protocol(results: Results) -> str:
    conf = results.conf("protocol")
    hidden = (
        f"hidden layers of {joined(conf['nn-hidden'].split(','))} ReLU units"
        if conf["nn-hidden"]
        else "no hidden layer"
    )
    return (
        f"Following Chen et al., each phoneme heard in more than {count(conf['min-patients'], 'patient')} "
        f"({len(results.ranking('all'))} in the whole cohort), and the mean of the whole recording, was "
        f"classified by an SVM (C {_listed(conf['svm-c'])}; gamma {_listed(conf['svm-gamma'])}; kernel "
        f"{_listed(conf['svm-kernel'])}; chosen by inner {conf['inner-folds']}-fold cross-validation) and "
        f"by a neural network ({hidden}; Adam at {conf['nn-learning-rate']}; "
        f"{count(conf['nn-epochs'], 'epoch')}; batches of {conf['nn-batch-size']}), for "
        f"{joined(map(labels.group_in_prose, results.ranked_groups))}. All methods shared one stratified "
        f"{conf['num-folds']}-fold cross-validation over patients, "
        + (f"repeated with {conf['num-seeds']} seeds" if conf["num-seeds"] != "1" else "run once")
        + ", so no patient was in both a training and a test fold."
    )


def _primary_method(results: Results) -> str:
    method = results.primary["method"]
    text = (
        f"The primary analysis was of {labels.group_in_prose(results.group)}, with a class-balanced kernel "
        "ridge classifier (RBF kernel) on "
    )
    if not method_named(method).experts:
        text += f"the features of the method “{labels.method_title(method)}”. Its penalty, "
    else:
        part = (
            "syllable of the script"
            if results.script
            else f"of {NUM_STRETCHES} equal stretches of the speech"
        )
        text += (
            "a voice profile that does not depend on recording gain: the mean and SD over speech of the "
            f"MFCCs and {len(MEASURES)} measures of voice quality, the duration of speech, and how each "
            f"family of phones and each {part} departs from that mean. "
            + "Sex and age were further inputs, so this method is not voice only. "
            * ("demographics" in method_named(method).needs)
            + "Linear classifiers on single phonemes were added where they explained more than luck would. "
            "The penalty, those phonemes, "
        )
    return text + (
        "the thresholds and the calibration were chosen by leave-one-patient-out validation within each "
        "training fold. Probabilities assume equally common classes."
    )


def _statistics(results: Results) -> str:
    conf, known = results.conf("validate"), results.demographics(results.group)
    alike = joined([*(labels.STRATA[name] for name in known), "number of recordings"])
    if results.shuffled_one_each:
        alike += ", on one recording of each"
    rivals = joined(
        wording.term("rival", rival_code(results, row["method"]))
        for row in sorted(voice_free_rows(results), key=lambda row: row["method"])
    )
    return (
        "The score was the unweighted average recall (UAR), averaged over seeds, with each patient’s "
        "recordings sharing one unit of weight. Its 95% interval is a patient-level Wilson interval, and "
        "that of a paired difference a normal one, each with the standard error widened "
        f"{CROSS_VALIDATION_WIDENING} times because cross-validated predictions are not independent. The "
        f"whole procedure was repeated, on {count(conf['permutation-seeds'], 'split')} drawn without regard "
        f"to diagnosis, for the true diagnoses and for {conf['num-permutations']} permutations of them "
        f"among patients of the same {alike}; p = (b + 1)/(B + 1), where b of the B permutations scored at "
        f"least as well. The voice was credited if p ≤ {conf['significance']} and the interval lay above "
        f"chance. It was compared on the same folds with classifiers given only {rivals}, each in turn. A "
        "phoneme was named only if it beat both chance and the whole recording on the same patients "
        "after Bonferroni correction."
    )
