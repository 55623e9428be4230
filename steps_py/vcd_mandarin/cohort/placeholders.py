"""What people type where they have no value, or mean the one above.

The patterns match `words.letters`: lower case and simplified characters, without spaces or punctuation.
"""

import re

from vcd_mandarin.cohort.words import by_script, letters, plain

_FACT = "(diagnosis|dx|data|info|information|records?|results?|reports?|values?|labels?|entry|answer|idea)"
_KNOWN = (
    "(known?|avail|available|applicable|diagnosed|recorded|reported|specified|stated|determined|confirmed|"
    "classified|assigned|labell?ed|entered|given|provided|done|tested|examined|assessed|evaluated|sure|"
    "clear|certain|decided|defined|filled|documented|established|collected)"
)
_FACT_ZH = "(资料|数据|[记纪]录|诊断|结果|报告|信息|资讯|病历|病理)"
_KNOWN_ZH = (
    "(知道?|填[写入]?|明确?|清楚?|定|详|确[定认诊]?|判[定断读]|提供|检[查验测]?|查|测量?|做|分类|[注标][明记注]|"
    f"[录输]入|登[记录]|评估|核实?|复查|补充?|追踪|适用|{_FACT_ZH})"
)
_PLACEHOLDER = re.compile(
    rf"{_FACT}?((not?|un)(yet)?({_KNOWN}|{_FACT})+(yet)?|notyet|tobe[a-z]+ed|tb[acd]|todo"
    rf"|(pending|awaiting|awaited|waiting(for)?|missing|deferred){_FACT}?"
    r"|under(investigation|review|evaluation)|inconclusive|indeterminate)"
    r"|n[adk]|nan|null|unk|blank|empty|x{3,}"
    rf"|{_FACT_ZH}?([尚暂仍还有]?(未|待|不|无法){_KNOWN_ZH}+|[尚暂查]?(无|没有?|缺少?|欠){_FACT_ZH}+"
    rf"|[尚暂][无缺未]|缺[失漏值]?|遗[失漏]|空[白缺]?|{_KNOWN_ZH}+中)"
)
_NOTHING = re.compile("none|nil|nothing|无|没有")
_DITTO = re.compile(r"ditto|idem|ibid|(same|as|see)+(the)?above|[同如见承]上(.?[行列栏格述]|一?[笔位])?|上同")
_DITTO_MARK = re.compile('["\'“”‘’′〃々↑⇧⬆^]+|-?["″′]+-?|,,|-?do[.-]')


def is_placeholder(text: str) -> bool:
    """Whether a cell surely holds no value: "", "??", "#N/A", "not yet known", "待查 TBD"."""
    if not (parts := by_script(text)):
        return "+" not in plain(text)
    is_error = re.fullmatch(r"#[a-z/0]+[!?]", plain(text))
    return bool(is_error) or all(map(_PLACEHOLDER.fullmatch, parts))


def is_nothing(text: str) -> bool:
    """A placeholder, or a word such as "none", which is one wherever it cannot be an answer."""
    return is_placeholder(text) or bool(_NOTHING.fullmatch(letters(text)))


def is_ditto(text: str) -> bool:
    """Whether a cell surely stands for the one above it."""
    return bool(_DITTO.fullmatch(letters(text)) or _DITTO_MARK.fullmatch(plain(text)))
