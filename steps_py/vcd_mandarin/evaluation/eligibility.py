"""What stage 5 can validate. It follows from the sheet alone, so it is known before the long stages."""

from collections.abc import Mapping, Sequence
from itertools import compress

from vcd_mandarin.arrays import Strings
from vcd_mandarin.dataset.clinical import choose_coding
from vcd_mandarin.dataset.manifest import TASKS, Case
from vcd_mandarin.dataset.study import Roster
from vcd_mandarin.errors import UserError
from vcd_mandarin.evaluation.matching import has_demographics
from vcd_mandarin.evaluation.settings import ValidateSettings
from vcd_mandarin.methods.registry import BOTH_TASKS, RECOMMENDED, WITH_CLINICAL, method_named
from vcd_mandarin.protocol.plan import patients_by_any_visit, reason_to_skip
from vcd_mandarin.protocol.settings import ProtocolSettings


def reason_not_to_validate(group: Roster, protocol: ProtocolSettings) -> str:
    """Empty if the group can be validated."""
    if reason := reason_to_skip(group, protocol):
        return reason
    # UAR gives every class the same say, so one with a patient or two would decide it.
    needed = protocol.num_folds
    for name, patients in zip(group.classes, patients_by_any_visit(group), strict=True):
        if 0 < patients < needed:
            return f"{name} has {patients} of the {needed} patients that the folds need"
    return ""


def check_clinical(roster: Roster, clinical: Mapping[str, Strings], settings: ValidateSettings) -> None:
    rows = roster.in_group(settings.primary_group)
    coding = choose_coding({name: values[rows] for name, values in clinical.items()}, roster.speakers[rows])
    if settings.primary_method == WITH_CLINICAL and not coding:
        raise UserError(
            f"--primary-method={WITH_CLINICAL} needs --clinical-inputs with a column that varies and that "
            f"five or more patients have. Give one, or change the method in {settings.FILE}."
        )


def check_tasks(roster: Roster, cases: Sequence[Case], settings: ValidateSettings) -> None:
    method, rows = method_named(settings.primary_method), roster.in_group(settings.primary_group)
    tasks = {row["task"] for case in compress(cases, rows) for row in case}
    needed = set(TASKS) if method.needs == BOTH_TASKS else {method.task} - {""}
    if missing := needed - tasks:
        raise UserError(
            f"--primary-method={method.name} needs recordings of {min(missing)}, and the primary group has "
            f"none. Use {RECOMMENDED} in {settings.FILE}."
        )


def check_primary(roster: Roster, protocol: ProtocolSettings, settings: ValidateSettings) -> None:
    name, group = settings.primary_group, roster.group(settings.primary_group)
    if reason := reason_not_to_validate(group, protocol):
        raise UserError(
            f'the primary group "{name}" cannot be validated: {reason}. '
            f"Complete the sheet, merge classes, or change --primary-group in {settings.FILE}."
        )
    method = method_named(settings.primary_method)
    if "demographics" in method.needs and not has_demographics(group.sex, group.age):
        raise UserError(
            f"--primary-method={method.name} needs sex or age, and the study has neither. "
            f"Add them to the sheet, or change it in {settings.FILE}."
        )
