"""Which diagnosis? Doubts about the column, and about classes that may be none, or another's spelling."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from vcd_mandarin.cohort.classes import spelling_key
from vcd_mandarin.cohort.placeholders import is_nothing, is_placeholder
from vcd_mandarin.cohort.records import Entry
from vcd_mandarin.cohort.table import Table
from vcd_mandarin.cohort.values import is_date, is_number
from vcd_mandarin.cohort.words import by_script, letters, plain, quoted

_ANSWER = re.compile(
    "yes|no|y|n|true|false|positive|negative|none|other|better|same|worse|是|否|有|无|阳性|阴性|其他"
)
# Texts that postpone, point elsewhere, hedge, or speak of the paperwork and not of the larynx.
_EVASIVE = re.compile(
    r"\?|^(see|ask|check|refer|needs?|to|same|as|under|unknown|n/a|tb[acd]|[a-z]/[a-z]|x+$|do$)\b|(follow|work).?up$"
    r"|\b(pend|await|wait|process|progress|ongoing|review|recheck|suspect|quer[yi]|provisional|incomplete)"
    r"|\b(later|yet|hold|missing|blank|data|charts?|notes?|reports?|fill|know|rule out|lost)\b"
    r"|\b(withdr[ae]w|refus|declin|exclu)|available|\b(unknown|unclear)$"
    r"|^([待缺需同如见请等再暂略]|[详参另]见)|待[查定排确诊]|资料|数据|病历|报告|结果|不[明详]$|..中$"
    r"|[疑忘拒]|漏填|[失随]访|追踪|观察|排除|判[断定]|鉴别|[查从][无缺]"
)
_DENIAL = re.compile(r"(not?|un[a-z]+ed)\b|[尚暂仍还]?[未无没不]")
# What a healthy class is said to lack.
_ILLNESS = re.compile(
    "normal|patholog|lesion|disease|disorder|dysphoni|finding|symptom|complaint|异常|病[变灶]|疾病|障碍|症状"
)
# Words that every diagnosis here could have, or that only join two.
_FILLER = re.compile(
    r"['’]s\b|\b(vocal|cords?|folds?|v[cf]|voice|dysphonia|disorders?|of|the|and|with)\b"
    r"|声带|嗓音|(发声)?障碍|合并|[及与和伴症侧]"
)
_SYNONYMS = {
    "healthy": r"\b(normal|control)s?\b|正常人?|健康人?|对照组?",
    "palsy": r"\bparalysis\b|麻[痹痺]",
    "polyp": "[息瘜]肉",
    "nodule": "结节|小结",
    "cyst": "囊肿",
    "atrophy": "萎缩",
}
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[a-z]+|[^\W\d_]|[<>≤≥]|[+-]+(?=\)?$)")


def doubt_diagnosis_column(table: Table, candidates: list[int], free: Iterable[int]) -> str | None:
    """Why the first of `candidates` cannot be taken for the diagnosis unasked.

    A `free` column, one that has no other use, is a candidate too if it holds the same diagnoses.
    """
    chosen = _keys(table.column(candidates[0]))
    names = {key for key in chosen if len(key) > 1 and not (is_number(key) or _ANSWER.fullmatch(key))}
    for column in free:
        other = _keys(table.column(column))
        filled = [key for key in other if key]
        holds_diagnoses = len(names & set(filled)) > 1 and 2 * sum(key in names for key in filled) > len(
            filled
        )
        if not (holds_diagnoses or column in candidates) or all(map(is_date, filled)):
            continue
        if len(set(other)) == 1:  # no study has one class
            continue
        differing = [at for at, key in enumerate(other) if key and key != chosen[at]]
        is_recoding = len(set(zip(chosen, other, strict=True))) == len(set(chosen)) == len(set(other))
        if differing and not (is_recoding and not holds_diagnoses and all(chosen[at] for at in differing)):
            both = quoted([table.header[candidates[0]], table.header[column]])
            return (
                f"columns {both} could each be the diagnosis, and differ in "
                f"{table.rows[differing[0]].place}; choose with --diagnosis-column"
            )
    return None


def _keys(cells: list[str]) -> list[str]:
    key = {cell: "" if is_placeholder(cell) else spelling_key(cell) for cell in set(cells)}
    return [key[cell] for cell in cells]


def doubt_classes(entries: list[Entry], named: Mapping[str, str], kept: Collection[str]) -> list[str]:
    """Problems with the entries' classes. `named` and `kept` hold the `spelling_key`s that the user chose."""
    sizes = Counter(entry.label for entry in entries)
    label_of = {entry.diagnosis: entry.label for entry in entries} | {label: label for label in sizes}
    unconfirmed = [label for label in sorted(sizes) if spelling_key(label) not in {*named, *kept}]
    problems = [
        f'"{label}" may stand for a missing diagnosis; if so, give --exclude-diagnoses "{_listed(label)}". '
        f'If it is a class, give --keep-diagnoses "{_listed(label)}"'
        for label in unconfirmed
        if _is_evasive(label, sizes)
    ]
    groups = {label: {label} for label in sizes}
    for label, (spelling, other) in itertools.product(unconfirmed, label_of.items()):
        if other != label and spelling_key(other) not in kept and _look_alike(label, spelling):
            joined = groups[label] | groups[other]
            groups |= dict.fromkeys(joined, joined)
    for group in sorted({tuple(sorted(group)) for group in groups.values() if len(group) > 1}):
        main, *rest = sorted(group, key=lambda label: (label in unconfirmed, -sizes[label], len(label)))
        problems.append(
            f"{quoted([main, *rest])} may be one class; if so, add the line {merging_line(main, rest)} to "
            f'conf/classes.conf. If not, give --keep-diagnoses "{",".join(map(_listed, rest))}"'
        )
    return problems


def merging_line(label: str, others: Iterable[str]) -> str:
    """The line of classes.conf that puts `others` in the class `label`."""
    return f"--{label}={','.join(map(_listed, others))}"


def _listed(diagnosis: str) -> str:
    """As it is written in a list with commas."""
    return " ".join(re.sub('[,，、"]', " ", diagnosis).split())


def _is_evasive(label: str, labels: Collection[str]) -> bool:
    others = [letters(other) for other in labels if other != label]
    if is_number(label) or is_date(label):  # a code such as 999 among words
        return not any(is_number(other) or is_date(other) for other in labels if other != label)
    if _ANSWER.fullmatch(letters(label)) and any(map(_ANSWER.fullmatch, others)):
        return False
    denies_illness = _ILLNESS.search(plain(label)) or any(
        other and other in letters(label) for other in others
    )
    is_denial = _DENIAL.match(plain(label)) and not denies_illness
    return is_nothing(label) or bool(is_denial or _EVASIVE.search(plain(label)))


def _look_alike(first: str, second: str) -> bool:
    """Whether two diagnoses differ only in order, endings, a slip, an abbreviation or an addition."""
    forms = [{_stems(form) for form in _forms(text)} - {()} for text in (first, second)]
    if _stems(first) in forms[1] or _stems(second) in forms[0]:
        return True
    if letters(first) == _initials(second) or letters(second) == _initials(first):
        return True
    ours, theirs = Counter(_stems(first)), Counter(_stems(second))
    extra = [list((ours - theirs).elements()), list((theirs - ours).elements())]
    return len(extra[0]) == len(extra[1]) == 1 and _is_slip(extra[0][0], extra[1][0])


def _forms(text: str) -> list[str]:
    """The text, and what is left of it without its brackets, its number in a list or its translation."""
    translations = re.findall(r"[ -~]{4,}|[^ -~]{2,}", plain(text)) if len(by_script(text)) == 2 else []
    return [text, re.sub(r"\(.*?\)|^\d+[.)、] ?(?=\D)", " ", plain(text)), *translations]


def _stems(text: str) -> tuple[str, ...]:
    """The words in sorted order, without plurals or accents. Chinese characters count by their sound."""
    text = _FILLER.sub(" ", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", plain(text))))
    for word, synonyms in _SYNONYMS.items():
        text = re.sub(synonyms, f" {word} ", text)
    stems = set()
    for token in _TOKEN.findall(text):
        if token.isdecimal():
            stems.add(str(int(token)))
        elif token.isascii():
            stems.add(re.sub(r"(?<=...)(ies|es|ic|[sey])$", "", re.sub("[ao]e", "e", token)))
        else:
            stems.add(_sound(token))
    return tuple(sorted(stems))


def _sound(character: str) -> str:
    from pypinyin import Style, lazy_pinyin

    return "".join(lazy_pinyin(character, Style.TONE3))


def _initials(text: str) -> str | None:
    words = re.findall("[a-z]+", plain(text))
    return "".join(word[0] for word in words) if len(words) > 1 else None


def _is_slip(first: str, second: str) -> bool:
    """Whether one word has a longer ending, or one letter added, changed or swapped after the first."""
    shorter, longer = sorted((first, second), key=len)
    if len(longer) < 4 or first[0] != second[0] or not (first + second).isalpha():
        return False
    if {first[:2], second[:2]} == {"ab", "ad"}:  # abductor and adductor
        return False
    if len(shorter) > 5 and longer.startswith(shorter):
        return True
    shortened = [{word, *(word[:at] + word[at + 1 :] for at in range(len(word)))} for word in (first, second)]
    return bool(shortened[0] & shortened[1])
