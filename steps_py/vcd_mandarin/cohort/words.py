"""Comparing and suggesting the words that people type."""

import difflib
import functools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"))


def tidy(text: str) -> str:
    """`text` on one line, without stray or invisible spaces."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def fold(text: str) -> str:
    """A key under which spacing, letter case and full-width forms make no difference."""
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


@functools.lru_cache(65536)
def plain(text: str) -> str:
    """Like `fold`, and in simplified characters, so that one pattern serves both Chinese scripts."""
    return fold(text) if text.isascii() else _simplifier()(fold(text))


def letters(text: str) -> str:
    """The letters and digits of `plain(text)`."""
    return re.sub(r"[\W_]", "", plain(text))


def by_script(text: str) -> list[str]:
    """`letters`, split where a translation begins: "性別 Sex" gives "性别" and "sex"."""
    return re.findall(r"[a-z0-9]+|[^a-z0-9]+", letters(text))


@functools.cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return lambda text: convert(text.encode(errors="replace").decode())


def usual_spellings(words: Iterable[str], key: Callable[[str], str] = fold) -> dict[str, str]:
    """The commonest spelling for each `key`; the shortest wins a tie, and then lower case."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for word, count in Counter(words).items():
        counts[key(word)][word] = count
    return {
        shared: max(seen, key=lambda word: (seen[word], -len(word), fold(word) == word, word))
        for shared, seen in counts.items()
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
