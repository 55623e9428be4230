"""The methods section's paragraphs on classifiers and statistics. docs/method.md says the same at length."""

from collections.abc import Iterator

from vcd_mandarin.dataset.manifest import VOWEL
from vcd_mandarin.evaluation.contrasts import FLIPS
from vcd_mandarin.evaluation.metrics import CROSS_VALIDATION_WIDENING
from vcd_mandarin.evaluation.names import Outcome
from vcd_mandarin.findings import credit
from vcd_mandarin.findings.results import Results, where
from vcd_mandarin.findings.wording import _
from vcd_mandarin.methods.registry import BACKGROUND, MEAN_MFCC, Kind, method_named


def classifier(results: Results) -> Iterator[str]:
    method = method_named(results.primary["method"])
    yield _(
        "The primary analysis, named in the run’s settings, was of {group:group} with the method "
        "“{method:method}”. It used linear ridge regression on the classes, on standardised features, with "
        "thresholds set so that every class counted equally, whatever its size.",
        group=results.group,
        method=method.name,
    )
    if method.name != MEAN_MFCC:
        yield _(
            "To lessen the effect of the room and the microphone, the study’s recordings were copied through "
            "simulated reverberation, noise and microphones. The features that changed most were given less "
            "weight, and the main directions of change were removed. This used no diagnosis, and was done "
            "once for the whole study."
        )
    if method.kind is Kind.COMBINED:
        yield _("Its inputs included data from the sheet, so it is not a method of the voice alone.")
    if method.experts and results.evidence:
        yield _(
            "Small linear classifiers on single phonemes, and on the means of the voice measures, were added "
            "where they explained more of its errors than luck would, not counting errors that the "
            "background explained."
        )
    yield _(
        "The penalty, the thresholds and the calibration were chosen by leave-one-patient-out validation "
        "within each training fold. The answer was the class of highest probability, for equally common "
        "classes. The final model came from the same procedure on all these patients."
    )
    rows = where(results.validated, group=results.group, role="exploratory")
    if others := [row["method"] for row in rows if method_named(row["method"]).uses_voice]:
        yield _("These methods were exploratory: {methods:list method}.", methods=others)


def validation(results: Results) -> Iterator[str]:
    protocol = results.conf("protocol")
    yield _(
        "All methods shared the same stratified {folds}-fold cross-validation over patients (repeats with "
        "new folds: {repeats}), so no patient was in both a training and a test fold. The score was the "
        "unweighted average recall (UAR), averaged over the repeats, with each patient’s visits sharing one "
        "unit of weight. Its 95% confidence interval (CI) is a patient-level Wilson interval, and that of a "
        "paired difference a normal one, each with the standard error widened {widening} times because "
        "cross-validated predictions are not independent.",
        folds=protocol["num-folds"],
        repeats=protocol["num-seeds"],
        widening=CROSS_VALIDATION_WIDENING,
    )
    yield _(
        "We also give each class’s sensitivity and specificity, the area under the receiver operating "
        "characteristic curve (AUC), positive and negative predictive values at stated prevalences, "
        "calibration, results by sex and age, and a learning curve. The AUC’s interval rests on DeLong’s "
        "standard error, and those of the predictive values on Fieller’s method."
    )


def confounding(results: Results) -> Iterator[str]:
    conf, known = results.conf("validate"), results.demographics(results.group)
    yield _(
        "In a permutation test, the whole procedure was repeated for the true classes and for {shuffles} "
        "shuffles of them, on folds drawn without regard to class. The p value is (b + 1)/(B + 1), where b "
        "of the B shuffles scored at least as well.",
        shuffles=conf["num-permutations"],
    )
    design = results.table("chance", group=results.group)[0]["design"]
    if design == "within_patient":
        yield _("Classes were shuffled among each patient’s own visits.")
    elif known:
        yield _(
            "Classes were shuffled only among patients of the same {strata:and stratum}, and a patient with "
            "a blank there was not shuffled.",
            strata=known,
        )
    if design == "one_each":
        yield _("The test took one visit of each patient, since the number of visits goes with the class.")
    tested = [
        credit.rival_code(results, row) for row in credit.rivals(results) if row["outcome"] != Outcome.UNKNOWN
    ]
    yield _(
        "On the same folds, classifiers without the voice (ridge regression with a radial basis function "
        "kernel) were given each of these in turn: {rivals:list rival}. Where one beat chance, the voice was "
        "scored again with the patients weighted so that the classes were alike in it, and also in sex and "
        "decade of age if those beat chance. Patients with a blank cell got no weight. The strata were "
        "narrowed, as far as they could be, until it no longer told the classes apart. The voice was "
        "credited only if p was at most {significance} and the CI of its score, and of every such matched "
        "score, lay above chance. Where the weighting left under five patients a class, or under a tenth of "
        "all, the question counted as untestable and no credit was given.",
        rivals=tested,
        significance=conf["significance"],
    )
    if BACKGROUND in tested and VOWEL in results.tasks:
        yield _("Since the study has held vowels, the recording conditions had to leave a third of all.")
    if BACKGROUND in tested:
        measured = [
            row["measure"] for row in results.table("background", group=results.group) if row["median"]
        ]
        yield _(
            "The recording conditions were measured from the background of each recording: "
            "{measures:list background}.",
            measures=list(dict.fromkeys(measured)),
        )


def differences(results: Results) -> Iterator[str]:
    rows = results.table("differences", group=results.group)
    if not rows:
        return
    yield _(
        "Each class was compared with the other patients on these measures: {measures:and measure}. A "
        "patient’s visits in one class were averaged, and each patient had one unit of weight.",
        measures=list(dict.fromkeys(row["measure"] for row in rows)),
    )
    if known := results.demographics(results.group):
        yield _(
            "Differences were adjusted for {known:and rival} by linear regression, with any age as a "
            "quadratic for each sex, among the patients for whom these were known.",
            known=known,
        )
    yield _(
        "Effects are given in pooled within-class standard deviations, with 95% intervals from standard "
        "errors that are robust to unequal variance and clustered by patient. Normal scores of the ranks "
        "were tested by flipping patients’ signs at random {flips:,} times. The largest statistic of each "
        "draw controlled the family-wise error over all measures and classes and, for a phoneme, over all "
        "ranked phonemes.",
        flips=FLIPS,
    )


def protocol(results: Results) -> Iterator[str]:
    if not results.accuracies:
        return
    conf, pool = results.conf("protocol"), results.conf("pool")
    if pool["pooling"] == "posterior":
        yield _(
            "MFCCs were averaged per recording and phoneme, weighting frames by the phoneme’s probability."
        )
    elif pool["frame-labels"] == "script":
        yield _("MFCCs were averaged per recording and phoneme, as aligned to the script.")
    else:
        yield _("MFCCs were averaged per recording and phoneme, giving each frame its most probable phoneme.")
    yield _(
        "Each phoneme heard in more than {patients} patients ({phonemes} in the whole cohort), and the mean "
        "of the whole recording, was classified for {groups:and group} by a support vector machine (SVM; C "
        "{c:list}; gamma {gamma:list}; kernel {kernel:list}) and by a neural network (hidden layers: "
        "{hidden:and} rectified linear units; Adam optimiser at {rate}; {epochs} epochs; batches of "
        "{batch}).",
        patients=conf["min-patients"],
        phonemes=len(results.ranking("all")),
        groups=results.ranked_groups,
        **{name: conf[f"svm-{name}"].split(",") for name in ("c", "gamma", "kernel")},
        hidden=(conf["nn-hidden"] or "0").split(","),
        rate=conf["nn-learning-rate"],
        epochs=conf["nn-epochs"],
        batch=conf["nn-batch-size"],
    )
    yield _(
        "We depart from Chen et al., or choose where they are silent, as follows. Features were standardised "
        "on the training fold. Folds never divided a patient. The SVM’s settings were chosen by an inner "
        "{folds}-fold cross-validation, and not on the test fold. The threshold for including a phoneme "
        "counts patients, and not occurrences. The acoustic model was not theirs. The top of the ranking was "
        "compared with what it reaches on shuffled classes, and not taken as an estimate. A phoneme was "
        "named only if a linear classifier on it beat both chance and the whole recording on the same "
        "patients, after Bonferroni correction, and the voice was credited.",
        folds=conf["inner-folds"],
    )
