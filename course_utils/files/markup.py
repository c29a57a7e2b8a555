"""What calamine cannot tell us, read from a workbook's XML before it opens the sheet.

It makes room for every cell up to the farthest, so one stray cell could take gigabytes. It does not
tell a formula that was never calculated from an empty cell, nor give an .ods file's merged cells.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from course_utils.files.lines import check_size

Cell = tuple[int, int]  # row and column, from 0

_CHUNK = 1 << 22
_FILLED = rb' r="([A-Z]++)%s"[^>]*+(?<!/)>(?!</)'
_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"([^>]*+)><f\b[^>]*+>(?:(?<=/>)|[^<]*</f>)(?:<v>([^<]*)</v>)?'
)


@dataclass
class Extras:
    """One sheet's extent, and its cells that need care."""

    name: str
    n_rows: int = 0
    n_columns: int = 0
    uncalculated: list[Cell] = field(default_factory=list)
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)

    def reach(self, cell: Cell) -> None:
        """Extend the sheet to a cell with a value, unless that makes it too large."""
        if cell[0] < self.n_rows and cell[1] < self.n_columns:
            return
        self.n_rows = max(self.n_rows, cell[0] + 1)
        self.n_columns = max(self.n_columns, cell[1] + 1)
        why = (
            f"Sheet {self.name!r} has values as far as row {self.n_rows:,} and column "
            f"{self.n_columns:,}. Delete any stray cell, or save a part of it."
        )
        check_size(self.n_rows - 1, self.n_columns, why)


def scan_xlsx(archive: ZipFile, name: str) -> Extras:
    """Scan one sheet of an Excel workbook, and stop as soon as it is too large."""
    book = archive.read("xl/workbook.xml")
    sheet = next(
        s for s in ElementTree.fromstring(book).iterfind(".//{*}sheet") if s.get("name") == name
    )
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    extras, zeros, has_results = Extras(name), [], False
    for rows in _whole_rows(archive, target[1:] if target[0] == "/" else f"xl/{target}"):
        if last := re.match(rb"(?s).*" + _FILLED % rb"(\d+)", rows):
            letters = set(re.findall(_FILLED % rb"\d+", rows))
            extras.reach((int(last[2]) - 1, max(map(_column, letters))))
        for column, row, kind, value in _FORMULA.findall(rows) if b"<f" in rows else []:
            cell = int(row) - 1, _column(column)
            if value == b"0":
                zeros.append(cell)
            elif value or b'"str"' in kind:
                has_results = True
            else:
                extras.uncalculated.append(cell)
    # XlsxWriter stores 0 as the result of every formula, and asks Excel to work them out.
    if b'fullCalcOnLoad="1"' in book and not has_results:
        extras.uncalculated += zeros
    return extras


def scan_ods(archive: ZipFile) -> dict[str, Extras]:
    """Scan every sheet of an OpenDocument workbook, since calamine opens them all."""
    sheets: dict[str, Extras] = {}
    name, row, next_row, column = "", 0, 0, 0

    def start(tag: str, settings: dict[str, str]) -> None:
        nonlocal name, row, next_row, column
        if tag == "table:table":
            name, next_row = settings["table:name"], 0
            sheets[name] = Extras(name)
        elif tag == "table:table-row":
            row, column = next_row, 0
            next_row += int(settings.get("table:number-rows-repeated", 1))
        elif tag.endswith("table-cell"):
            if height := int(settings.get("table:number-rows-spanned", 0)):
                sheets[name].merged.append(((row, column), (row + height - 1, column)))
            column += int(settings.get("table:number-columns-repeated", 1))
            if "office:value-type" in settings:
                sheets[name].reach((next_row - 1, column - 1))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with archive.open("content.xml") as content:
        parser.ParseFile(content)
    return sheets


def _whole_rows(archive: ZipFile, member: str) -> Iterator[bytes]:
    rest = b""
    with archive.open(member) as content:
        while chunk := content.read(_CHUNK):
            rows, _, rest = (rest + chunk).rpartition(b"row>")
            yield rows


def _column(letters: bytes) -> int:
    return sum(26**place * (letter - 64) for place, letter in enumerate(letters[::-1])) - 1
