"""What a workbook shows besides its values, which calamine does not report. Indices count from 0."""

import io
import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

import xlrd

Span = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column)


@dataclass
class Styling:
    hidden_rows: set[int] = field(default_factory=set)
    struck_cells: set[tuple[int, int]] = field(default_factory=set)  # wholly or in part
    merged: list[Span] = field(default_factory=list)  # only in ODS; calamine finds the others


def read_styling(path: Path, tab: str, height: int, width: int) -> Styling:
    """The styling of the first `height` rows and `width` columns of a tab."""
    if not zipfile.is_zipfile(path):
        return _read_xls(path, tab)
    with zipfile.ZipFile(path) as book:
        if "content.xml" in book.namelist():
            return _read_ods(book, tab, height, width)
        return _read_xlsx(book, tab) if "xl/workbook.xml" in book.namelist() else Styling()


def _part(book: zipfile.ZipFile, name: str) -> Element:
    """An XML file of the workbook, with its names bare: namespaces differ between versions of a format."""

    def bare(name: str) -> str:
        return name.rpartition(":")[2]

    if name not in book.namelist():
        return Element("absent")
    parser, tree = expat.ParserCreate(), ElementTree.TreeBuilder()
    parser.StartElementHandler = lambda tag, items: tree.start(
        bare(tag), {bare(key): items[key] for key in items}
    )
    parser.EndElementHandler = lambda tag: tree.end(bare(tag))
    parser.Parse(book.read(name), True)
    return tree.close()


def _read_xlsx(book: zipfile.ZipFile, tab: str) -> Styling:
    def is_struck(element: Element) -> bool:
        return any(strike.get("val") not in ("0", "false") for strike in element.iterfind(".//{*}strike"))

    styles = _part(book, "xl/styles.xml")
    fonts = {str(index) for index, font in enumerate(styles.iterfind("fonts/*")) if is_struck(font)}
    formats = {
        str(index) for index, xf in enumerate(styles.iterfind("cellXfs/*")) if xf.get("fontId") in fonts
    }
    strings = {
        str(index) for index, text in enumerate(_part(book, "xl/sharedStrings.xml")) if is_struck(text)
    }
    targets = {link.get("Id"): link.get("Target", "") for link in _part(book, "xl/_rels/workbook.xml.rels")}
    tabs = _part(book, "xl/workbook.xml").iterfind("sheets/*")
    target = {sheet.get("name"): targets[sheet.get("id", "")] for sheet in tabs}[tab]

    styling, row = Styling(), -1
    with book.open(posixpath.join("xl", target).lstrip("/")) as sheet:
        for _, element in ElementTree.iterparse(sheet):
            if not element.tag.endswith("}row"):
                continue
            row, column = int(element.get("r", row + 2)) - 1, -1
            if element.get("hidden") in ("1", "true") or element.get("ht") == "0":
                styling.hidden_rows.add(row)
            for cell in element:
                column = _column_index(cell.attrib["r"]) if "r" in cell.attrib else column + 1
                if (
                    cell.get("s") in formats
                    or (strings and cell.get("t") == "s" and cell.findtext("{*}v") in strings)
                    or (cell.get("t") == "inlineStr" and is_struck(cell))
                ):
                    styling.struck_cells.add((row, column))
            element.clear()
    return styling


def _column_index(reference: str) -> int:
    """0 for "A7", and 26 for "AA7"."""
    number = 0
    for letter in re.sub(r"\d", "", reference):
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _read_xls(path: Path, tab: str) -> Styling:
    book = xlrd.open_workbook(file_contents=path.read_bytes(), formatting_info=True, logfile=io.StringIO())
    sheet = book.sheet_by_name(tab)
    styling = Styling({row for row, info in sheet.rowinfo_map.items() if info.hidden})
    for row in range(sheet.nrows):
        for column in range(sheet.row_len(row)):
            fonts = [font for _, font in sheet.rich_text_runlist_map.get((row, column), [])]
            fonts.append(book.xf_list[sheet.cell_xf_index(row, column)].font_index)
            if any(book.font_list[font].struck_out for font in fonts):
                styling.struck_cells.add((row, column))
    return styling


def _read_ods(book: zipfile.ZipFile, tab: str, height: int, width: int) -> Styling:
    content = _part(book, "content.xml")
    struck = {
        style.get("name", "")
        for part in (content, _part(book, "styles.xml"))
        for style in part.iterfind(".//style")
        if any(text.get("text-line-through-style", "none") != "none" for text in style)
    }
    table = {table.get("name", ""): table for table in content.iter("table")}[tab]
    columns = _laid_out(table.findall(".//table-column"), "columns", width)
    inherited = {index: column.get("default-cell-style-name", "") for index, column in columns}

    styling = Styling()
    for row, cells in _laid_out(table.findall(".//table-row"), "rows", height):
        if cells.get("visibility", "visible") != "visible":
            styling.hidden_rows.add(row)
        for column, cell in _laid_out(list(cells), "columns", width):
            default = cells.get("default-cell-style-name", inherited.get(column, ""))
            spans = [span.get("style-name", "") for span in cell.iterfind(".//span")]
            if struck.intersection([cell.get("style-name", default), *spans]):
                styling.struck_cells.add((row, column))
            if (rows := int(cell.get("number-rows-spanned", "1"))) > 1:
                styling.merged.append(((row, column), (row + rows - 1, column)))
    return styling


def _laid_out(elements: list[Element], axis: str, limit: int) -> list[tuple[int, Element]]:
    """The element at each index below `limit`. ODS writes a run of equal rows or cells once."""
    found: list[Element] = []
    for element in elements:
        found += [element] * min(int(element.get(f"number-{axis}-repeated", "1")), limit - len(found))
    return list(enumerate(found))
