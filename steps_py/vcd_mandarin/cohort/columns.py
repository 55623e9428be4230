"""Finds which column of a sheet holds what, by its header."""

import functools
import re
from collections.abc import Sequence

from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.words import by_script, fold, letters, nearest, plain, quoted

_PERSON = (
    "((speaker|talker|spk|patient|pt|subject|subj|participant|client|person)s?"
    "|病人|患者|病患|受[试测检访]者|被试|个案|说话[人者]|发音人)"
)
_NUMBER = "((id)?(no|nr|num|number|code|号码?)|id|identifier|[编代][号码])"
_DIAGNOSIS = "(diagnos[ie]s|dx|诊断|确诊)"
# For each role, patterns for the `letters` of a header, from the surest to the least sure.
_HEADERS = {
    "file": (
        "file",
        "(audio|wav|sound|recording)?file(name|path|s)?|(录?音|音频)?(档案?|文件)(名称?|路径)?",
        "recording|audio|wav|path|录音|音频",
    ),
    "speaker": (
        "speaker",
        f"{_PERSON}{_NUMBER}?|(chart|medicalrecord){_NUMBER}?|(病历|病案){_NUMBER}|身[份分]证字?{_NUMBER}?"
        "|mrn|pid|nationalid|idcard|(hospital|nhs)(no|number)|(健保|医保|就诊)卡号",
        f"{_PERSON}?(full|[中英]文)?(name|initials|姓名|名字)(of(the)?{_PERSON})?|{_PERSON}名称?",
        f"id(no|number)?|编号|(case|study|门诊|住院|病例|研究){_NUMBER}",
    ),
    "sex": ("sex", f"{_PERSON}?(sex|gender|性别)"),
    "age": ("age", f"{_PERSON}?(age(years|inyears|atrecording)?|年龄|年纪)"),
    "diagnosis": (
        "diagnosis",
        f".*{_DIAGNOSIS}(name|results?|结果|名称)?",
        "class|(class|true)?label|disorder|disease|((histo)?pathology|histology|biopsy)(result)?"
        "|diagnostic(group|category)|疾病(名称)?|类别|分类|病[名种]|(病理|切片)(结果|报告)?",
        # Such as "Diagnosis after surgery", but not "Diagnosis date".
        f"{_DIAGNOSIS}(?!.*(date|day|time|year|age$|by$|doctor|physician|note|日|时间|年|医[师生]|者|备注)).+",
    ),
    "start": ("start", "start(time|s|sec|seconds)|begin|(开始|起始)(时间)?"),
    "end": ("end", "end(time|s|sec|seconds)|finish|stop|结束(时间)?"),
    "task": ("task", "(recording|speech|录音|发声|语音)?(task|任务)"),
    "visit": ("visit", f"(visit|访视){_NUMBER}?|就诊(编号|序号)|诊次"),
}
# The ranks of a patient's column: from NAME on it is no id, and at SERIAL it may number visits or rows.
NAME, SERIAL = 2, 3
# Two columns for one of these roles are compared by what they hold.
_COMPARED = ("speaker", "diagnosis")
_ADDITION = re.compile(r"[(\[【](.*?)[)\]】]")
_ABOUT_DIAGNOSIS = re.compile(f"(date|day|time|year|age|duration)(of|at|since)(first)?{_DIAGNOSIS}")
# Ages are read as years and times as seconds.
_OTHER_UNIT = re.compile(
    r"\b(months?|mo|days?|ms|msec|milliseconds?|min|minutes?|samples?|frames?)\b|月|毫秒|[(\[]分"
)


def role_of(header: str) -> str | None:
    found = _role_and_rank(header)
    return found[0] if found else None


def rank_of(header: str) -> int:
    """How sure the header is of its role: 0 for the role's own name, and more for less sure."""
    found = _role_and_rank(header)
    return found[1] if found else 0


@functools.lru_cache(4096)
def _role_and_rank(header: str) -> tuple[str, int] | None:
    """A header may carry a unit or a translation: "Age (years)", "性別 Sex"."""
    bare = _ADDITION.sub("", plain(header))
    if _ABOUT_DIAGNOSIS.fullmatch(letters(bare)):
        return None
    if found := _match(letters(header)):
        return found
    if found := _match(letters(bare)):
        # "Age" is surer than "Age (at onset)".
        return found[0], max(1, found[1])
    parts = [_match(part) for part in by_script(bare)]
    return min(filter(None, parts)) if len({part and part[0] for part in parts}) == 1 and parts[0] else None


def _match(key: str) -> tuple[str, int] | None:
    for role, patterns in _HEADERS.items():
        for rank, pattern in enumerate(patterns):
            if re.fullmatch(pattern, key):
                return role, rank
    return None


class ColumnFinder:
    def __init__(self, settings: CohortSettings) -> None:
        self._asked: dict[str, str] = {role: getattr(settings, f"{role}_column") for role in _HEADERS}

    def score(self, row: list[str]) -> int:
        """How many roles `row` would fill as the header."""
        return sum(bool(self.candidates(role, row)) for role in _HEADERS)

    def candidates(self, role: str, header: list[str]) -> list[int]:
        """The columns that could have the role, the surest first."""
        if asked := self._asked[role]:
            return [] if fold(asked) == "none" else columns_called(asked, header)
        taken = {column for name in self._asked.values() if name for column in columns_called(name, header)}
        found = [
            column for column, cell in enumerate(header) if role_of(cell) == role and column not in taken
        ]
        return sorted(found, key=lambda column: rank_of(header[column]))

    def assign(self, header: list[str], required: Sequence[str]) -> tuple[dict[str, int], list[str]]:
        """The surest column of each role that has one, and the problems."""
        columns, problems = {}, []
        present = [cell for cell in header if cell]
        for role, asked in self._asked.items():
            found = self.candidates(role, header)
            if not asked:
                surest = [column for column in found if rank_of(header[column]) == rank_of(header[found[0]])]
                found = found[:1] if role in _COMPARED else surest
            if len(found) == 1:
                columns[role] = found[0]
                if role in ("age", "start", "end") and _OTHER_UNIT.search(plain(header[found[0]])):
                    problems.append(
                        f'column "{header[found[0]]}" is not in {"years" if role == "age" else "seconds"}; '
                        f"convert it, or give --{role}-column none"
                    )
            elif found:
                problems.append(
                    f"columns {quoted(header[column] for column in found)} could each be the {role}; "
                    f"rename one, or choose with --{role}-column"
                )
            elif asked and fold(asked) != "none":
                problems.append(f'--{role}-column: no column is called "{asked}"{nearest(asked, present)}')
            elif role in required:
                problems.append(f"no {role} column among {quoted(present)}; name it with --{role}-column")
        return columns, problems + self._half_passage(header, columns)

    def _half_passage(self, header: list[str], columns: dict[str, int]) -> list[str]:
        """A start without an end is fine, unless the column beside it may be the end under another name."""
        unknown = {column for column, cell in enumerate(header) if cell} - set(columns.values())
        return [
            f'is column "{header[columns[role] + step]}" the passage\'s {other}? '
            f"Name it with --{other}-column, or give --{other}-column none"
            for role, other, step in (("start", "end", 1), ("end", "start", -1))
            if role in columns
            and columns[role] + step in unknown
            and not (other in columns or self._asked[other])
        ]


def columns_called(name: str, header: list[str]) -> list[int]:
    """The columns with that header; or else with it before brackets, or else within them."""
    exact = [column for column, cell in enumerate(header) if fold(cell) == fold(name)]
    if exact or not letters(name):
        return exact
    forms = [
        (
            letters(cell),
            letters(_ADDITION.sub("", plain(cell))),
            letters("".join(_ADDITION.findall(plain(cell)))),
        )
        for cell in header
    ]
    for keys in zip(*forms, strict=True):
        if found := [column for column, key in enumerate(keys) if key == letters(name)]:
            return found
    return []
