"""Reads the report's files back, with other libraries than wrote them."""

import zipfile
from html.parser import HTMLParser

from python_calamine import CalamineWorkbook


def sheet(path, index=0):
    """The rows under the header as dicts. A blank row lies above the header, and above any note."""
    rows = CalamineWorkbook.from_path(path).get_sheet_by_index(index, load_merged_cells=False).to_python()
    blanks = [number for number, row in enumerate(rows) if not any(cell != "" for cell in row)]
    header, *body = rows[blanks[0] + 1 : blanks[1] if blanks[1:] else None]
    return [dict(zip(header, row, strict=True)) for row in body]


def contents(path):
    """All the bytes of a file, unpacked if it is a workbook."""
    if path.suffix != ".xlsx":
        return path.read_bytes()
    with zipfile.ZipFile(path) as book:
        return b"".join(map(book.read, book.namelist()))


def shareable(exp):
    return [
        exp / "report.html",
        exp / "methods.txt",
        *sorted((exp / "figures").iterdir()),
        *sorted((exp / "tables").iterdir()),
    ]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self._texts, self._section = set(), [], {}, ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]
        if tag == "section":
            self._section = dict(attributes)["id"]

    def handle_data(self, text):
        self._texts.setdefault(self._section, []).append(text)

    @property
    def sections(self):
        return set(self._texts)

    def text(self, section):
        return " ".join(" ".join(self._texts[section]).split())
