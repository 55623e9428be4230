"""Finds a sheet's header, and which column holds what."""

import functools
import re
from collections.abc import Sequence

from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.words import fold, nearest, quoted

# For each role, headers from the surest to the least sure. Two headers of the same rank are ambiguous.
_HEADERS = {
    "file": (
        "file",
        "filename files audiofile audiofilename wavfile soundfile filepath recordingfile "
        "檔名 档名 檔案名稱 档案名称 檔案名 档案名 文件名 文件名稱 文件名称 檔案 档案 文件 "
        "音檔 音档 音檔名稱 音档名称 錄音檔 录音档 錄音檔名 录音文件 录音文件名 音频文件",
        "recording audio wav path 錄音 录音 音頻 音频",
    ),
    "speaker": (
        "speaker",
        "speakerid spk spkid patientid patientno patientnumber subjectid participantid "
        "chartno chartnumber chartid mrn medicalrecordnumber "
        "病歷號 病历号 病歷號碼 病历号码 病歷編號 病历编号 病案號 病案号 病人編號 病人编号 "
        "患者編號 患者编号 病患編號 受試者編號 受试者编号 病人id 患者id",
        "patient subject participant chart pid caseid caseno "
        "病人 患者 病患 受試者 受试者 個案編號 門診號 门诊号 住院號 住院号",
        "id name patientname 編號 编号 姓名 病人姓名 患者姓名",
    ),
    "sex": ("sex", "gender 性別 性别"),
    "age": ("age", "ageyears ageinyears ageatrecording 年齡 年龄 年紀 年纪"),
    "diagnosis": (
        "diagnosis",
        "diagnoses dx 診斷 诊断 診斷結果 诊断结果 診斷名稱 诊断名称 臨床診斷 临床诊断 主診斷 主诊断",
        "class label disorder disease pathology 疾病 類別 类别 分類 分类",
    ),
    "start": (
        "start",
        "starttime starts startsec startseconds begin 開始 开始 起始 開始時間 开始时间 起始時間 起始时间",
    ),
    "end": ("end", "endtime ends finish endsec endseconds stop 結束 结束 結束時間 结束时间"),
}
_RANKS = {
    name: (role, rank)
    for role, ranks in _HEADERS.items()
    for rank, names in enumerate(ranks)
    for name in names.split()
}
_ADDITION = re.compile(r"[(\[].*?[)\]]")
# Ages are read as years and times as seconds.
_OTHER_UNIT = re.compile(
    r"\b(months?|mo|days?|ms|msec|milliseconds?|min|minutes?|samples?)\b|月|毫秒|[(\[]分"
)


def header_key(header: str) -> str:
    return re.sub(r"[\W_]", "", fold(header))


def is_vague(header: str) -> bool:
    """Whether a speaker column's header, such as "ID", could as well be that of a row number."""
    return header_key(header) in ("id", "編號", "编号")


def role_of(header: str) -> str | None:
    found = _role_and_rank(header)
    return found[0] if found else None


@functools.lru_cache(4096)
def _role_and_rank(header: str) -> tuple[str, int] | None:
    """The role and rank of a header, which may carry a unit or a translation: "Age (years)", "性別 Sex"."""
    plain = header_key(_ADDITION.sub("", fold(header)))
    by_script = {_RANKS.get(part) for part in re.findall(r"[a-z0-9]+|[^a-z0-9]+", plain)}
    roles = {found[0] if found else None for found in by_script}
    if plain not in _RANKS and len(roles) == 1 and None not in roles:
        return min(found for found in by_script if found)
    if found := _RANKS.get(plain):
        # "Diagnosis" is surer than "Diagnosis (old)".
        return found if plain == header_key(header) else (found[0], max(1, found[1]))
    return None


class ColumnFinder:
    def __init__(self, settings: CohortSettings) -> None:
        self._asked: dict[str, str] = {role: getattr(settings, f"{role}_column") for role in _HEADERS}

    def score(self, row: list[str]) -> int:
        """How many roles `row` would fill as the header."""
        return sum(bool(self._candidates(role, row)) for role in _HEADERS)

    def has_file_column(self, row: list[str]) -> bool:
        return bool(self._candidates("file", row))

    def assign(self, header: list[str], required: Sequence[str]) -> tuple[dict[str, int], list[str]]:
        """The column of each role that has one, and the problems."""
        columns, problems = {}, []
        present = [cell for cell in header if cell]
        for role, asked in self._asked.items():
            found = self._candidates(role, header)
            if len(found) == 1:
                columns[role] = found[0]
                if role in ("age", "start", "end") and _OTHER_UNIT.search(fold(header[found[0]])):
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

    def _candidates(self, role: str, header: list[str]) -> list[int]:
        if asked := self._asked[role]:
            return [] if fold(asked) == "none" else columns_called(asked, header)
        taken = {fold(name) for name in self._asked.values()}
        ranks = {
            column: found[1]
            for column, cell in enumerate(header)
            if cell and (found := _role_and_rank(cell)) and found[0] == role and fold(cell) not in taken
        }
        return [column for column, rank in ranks.items() if rank == min(ranks.values())]


def columns_called(name: str, header: list[str]) -> list[int]:
    exact = [column for column, cell in enumerate(header) if fold(cell) == fold(name)]
    return exact or [
        column for column, cell in enumerate(header) if header_key(cell) == header_key(name) != ""
    ]
