"""The report's sections, and which of them answers each item of TRIPOD+AI (Collins et al., BMJ 2024)."""

from vcd_mandarin.findings.results import Results
from vcd_mandarin.findings.wording import N_, _, listed
from vcd_mandarin.report.table import Column, Table

# Number, topic, the sections that answer it, and what only the authors can supply.
_ITEMS = (
    ("1–2", N_("Title and abstract"), "findings", N_("Write them, naming the patients and the diagnoses.")),
    (
        "3–4",
        N_("Background and aims"),
        "",
        N_("The clinical need, intended users, known inequalities, and aims."),
    ),
    ("5", N_("Source of the data"), "", N_("Where and when the recordings were made, and with what.")),
    ("6", N_("Who took part"), "cohort", N_("The setting, who was eligible, and any treatment.")),
    ("7", N_("Preparing the data"), "methods quality", ""),
    (
        "8",
        N_("The diagnoses"),
        "cohort",
        N_("How and by whom they were made, and whether blind to the recordings."),
    ),
    ("9", N_("What the model is given"), "methods", N_("How any clinical scores were rated.")),
    ("10", N_("Sample size"), "size", N_("Why the study has this size.")),
    ("11", N_("Missing data"), "cohort limits", N_("Why any data are missing.")),
    ("12", N_("Analysis"), "methods settings", ""),
    ("13", N_("Unequal class sizes"), "methods", ""),
    ("14", N_("Fairness"), "errors", N_("Groups other than sex and age.")),
    ("15", N_("What the model answers"), "methods", ""),
    (
        "16",
        N_("Training against test data"),
        "methods",
        N_("How an external cohort differs, if there is one."),
    ),
    ("17", N_("Ethics"), "", N_("The approval, and the patients’ consent.")),
    (
        "18",
        N_("Open science"),
        "settings",
        N_("Funding, conflicts of interest, protocol, registration and access to data."),
    ),
    ("19", N_("Involving patients and the public"), "", N_("Any such involvement, or that there was none.")),
    ("20–21", N_("Patients analysed"), "cohort", N_("Anyone who was lost before the sheet was made.")),
    ("22", N_("The final model"), "methods", N_("Whether and how the saved model can be had.")),
    ("23", N_("Performance"), "validated explanations errors", ""),
    ("24", N_("Updating the model"), "", N_("Any later retraining. None was done here.")),
    ("25", N_("Interpretation"), "findings differences", N_("What the results mean beside earlier studies.")),
    ("26", N_("Limitations"), "limits", N_("Those of the clinic and the study’s design.")),
    (
        "27",
        N_("Use in care"),
        "",
        N_("Who would use it, what follows an unsure answer, and the next studies."),
    ),
)


def section_titles(results: Results) -> dict[str, str]:
    """By id, in the page's order."""
    titles = {
        "findings": _("Summary"),
        "cohort": _("Cohort"),
        "validated": _("New patients"),
        "explanations": _("Other explanations"),
        "errors": _("Errors"),
        "differences": _("How the classes differ"),
        "sounds": _("Which sounds tell"),
        "paper": _("The paper’s protocol"),
        "size": _("Study size"),
        "quality": _("Recordings"),
        "model": _("Acoustic model"),
        "limits": _("Limits"),
        "methods": _("Methods"),
        "settings": _("Settings"),
    }
    skipped = () if results.readings else ("sounds", "paper", "model")
    return {name: title for name, title in titles.items() if name not in skipped}


def tripod_table(results: Results) -> Table:
    columns = [*map(Column, (_("Item"), _("Topic"), _("In this report"), _("The authors must add")))]
    note = _(
        "TRIPOD+AI (Collins et al., BMJ 2024;385:e078378) is the reporting guideline for clinical prediction "
        "models. The topics are paraphrased here; a journal will want the guideline’s own checklist."
    )
    table, titles = (
        Table("tripod_ai", _("TRIPOD+AI: where each item is answered"), columns, note=note),
        section_titles(results),
    )
    for number, topic, sections, rest in _ITEMS:
        table.add(number, _(topic), listed(titles[name] for name in sections.split()), rest and _(rest))
    return table
