"""Comparing and suggesting the words that people type."""

import difflib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"))
_UNKNOWN = {"", "-", "--", "—", "–", "?", ".", "/", "na", "n/a", "#n/a", "n.a.", "nan", "null", "unknown"}
_UNKNOWN |= {"#value!", "#div/0!", "#ref!", "#num!", "#name?", "missing", "不詳", "不详", "不明", "未知"}


def tidy(text: str) -> str:
    """`text` on one line, without stray or invisible spaces."""
    return " ".join(text.translate(_INVISIBLE).split())


def fold(text: str) -> str:
    """A key under which spacing, letter case and full-width forms make no difference."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


def is_unknown(text: str) -> bool:
    return fold(text) in _UNKNOWN


def usual_spellings(words: Iterable[str]) -> dict[str, str]:
    """The commonest spelling for each `fold` key; lower case wins a tie."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for word in words:
        counts[fold(word)][word] += 1
    return {
        key: max(seen, key=lambda word: (seen[word], fold(word) == word, word))
        for key, seen in counts.items()
    }


def closest(word: str, candidates: Iterable[str], cutoff: float = 0.6) -> str | None:
    spelling = {fold(candidate): candidate for candidate in candidates}
    close = difflib.get_close_matches(fold(word), spelling, n=1, cutoff=cutoff)
    return spelling[close[0]] if close else None


def nearest(word: str, candidates: Iterable[str]) -> str:
    """` (nearest: "...")` for a message, or nothing if no candidate is close."""
    close = closest(word, candidates)
    return f' (nearest: "{close}")' if close else ""


def quoted(words: Iterable[str], limit: int = 12) -> str:
    shown = [f'"{word}"' for word in words]
    return ", ".join(shown[:limit]) + (f" and {len(shown) - limit} more" if len(shown) > limit else "")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + "s" * (count != 1)
