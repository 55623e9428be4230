"""Brings the .po files in line with the English: `python -m tools.translations`, after `. ./path.sh`.

New messages are added with an empty translation, and those no longer used are dropped.
"""

from collections.abc import Iterator

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from vcd_mandarin.cohort.records import Reason
from vcd_mandarin.findings.language import ENGLISH, LANGUAGES, po_file
from vcd_mandarin.findings.wording import catalogue
from vcd_mandarin.recipe import RECIPE

Message = str | tuple[str, ...]

_SOURCES = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
_KEYWORDS = {"_": None, "N_": None, "ngettext": (1, 2)}


def english_messages() -> Iterator[Message]:
    """Every message that a person may be shown, some more than once."""
    yield from (entry if isinstance(entry, str) else tuple(entry) for entry in catalogue().values())
    yield from (entry for table in catalogue("glossary").values() for entry in table.values())
    yield from (reason.value for reason in Reason)
    found = extract_from_dir(RECIPE / "steps_py", _SOURCES, {"**.html": {"silent": "false"}}, _KEYWORDS)
    yield from (message for _file, _line, message, *_rest in found)


def read_translations(name: str) -> Catalog:
    with po_file(name).open("rb") as file:
        return read_po(file)


def main() -> None:
    template = Catalog()
    for message in english_messages():
        template.add(message).flags.clear()
    for name in LANGUAGES:
        if name != ENGLISH:
            catalog = read_translations(name)
            catalog.update(template, no_fuzzy_matching=True, update_creation_date=False)
            with po_file(name).open("wb") as file:
                write_po(file, catalog, width=0, ignore_obsolete=True)
            print(f"{po_file(name)}: {sum(not message.string for message in catalog)} to translate")


if __name__ == "__main__":
    main()
