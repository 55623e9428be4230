"""The language that people read. `--language` sets VCD_LANGUAGE, which every step and job inherits."""

import gettext
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from vcd_mandarin.errors import UsageError

VARIABLE = "VCD_LANGUAGE"
ENGLISH = "en"
LANGUAGES = (ENGLISH, "zh-TW", "zh-CN")


def language() -> str:
    chosen = os.environ.get(VARIABLE) or ENGLISH
    if chosen not in LANGUAGES:
        raise UsageError(f'--language is one of {", ".join(LANGUAGES)}, and not "{chosen}"')
    return chosen


@contextmanager
def in_language(name: str) -> Iterator[None]:
    before, os.environ[VARIABLE] = language(), name
    try:
        yield
    finally:
        os.environ[VARIABLE] = before


def po_file(name: str) -> Path:
    return Path(__file__).with_name("locale") / f"{name.replace('-', '_')}.po"


@cache
def translations(name: str) -> gettext.NullTranslations:
    """Compiled in memory, since a checkout has no build step that could keep a .mo file current."""
    if name == ENGLISH:
        return gettext.NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    with po_file(name).open("rb") as file:
        write_mo(compiled := io.BytesIO(), read_po(file))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))
