"""A sheet of an .xlsx, .xls or .ods workbook as the text of a table, through calamine."""

import csv
import io
import re
import zipfile
from typing import Any
from xml.etree import ElementTree

from hopfield.core.aliases import FilePath
from hopfield.core.errors import InputError
from hopfield.core.progress import log
from hopfield.files.opening import decoding, in_child
from hopfield.files.sources import NoDataError
from hopfield.patterns.numerals import spelled

_TABLE = re.compile(r"\S\t+\S|^\t*-?[\d.]+\t*$", re.MULTILINE).search
"""Finds two cells in a row, or a number by itself."""
_HAS_FORMULA = re.compile(rb"[<:]f[ >]").search
_MEMBERS = (b"xl/workbook.", b"application/vnd.oasis.opendocument.spreadsheet")


def is_workbook(data: bytes) -> bool:
    """Whether these are the bytes of a spreadsheet program's own file."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return "Workbook".encode("utf-16-le") in data
    return data.startswith(b"PK\x03\x04") and any(member in data for member in _MEMBERS)


def sheet_as_text(path: FilePath, data: bytes, name: str | None) -> str:
    """The named sheet, or the only one that is more than notes, with tabs between its cells."""
    with decoding(path, "workbook"):
        sheets, errors = in_child(_sheets, data)
    if not sheets:
        raise NoDataError(f"{path}: its sheets are empty")
    tables = [key for key, text in sheets.items() if _TABLE(text)] or list(sheets)
    if name is None and len(tables) == 1:
        name = tables[0]
        if others := [repr(key) for key in sheets if key != name]:
            log.warning("%s: read the sheet %r, and not %s", path, name, ", ".join(others))
    if name not in sheets:
        listed = ", ".join(map(repr, list(sheets)[:12]))
        raise InputError(f"{path}: has the sheets {listed}; pick one with array=")
    with decoding(path, "workbook"):
        bare = in_child(_bare_formulas, data, name) if b"xl/workbook.xml" in data else []
    if faults := errors[name] + bare:
        listed = ", ".join(faults[:5]) + ", ..." * (len(faults) > 5)
        raise InputError(f"{path}: {listed}; mend that in a spreadsheet program, and save it there")
    return sheets[name]


def _sheets(data: bytes) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The text of each that is not empty, and its errors in words. #N/A is a hole."""
    from python_calamine import CalamineWorkbook, CellError

    book, sheets, errors = CalamineWorkbook.from_filelike(io.BytesIO(data)), {}, {}
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name)
        rows: Any = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        errors[name] = [
            f"{_letters(at)}{line} holds the error {cell.value}"
            for line, row in enumerate(rows, 1)
            for at, cell in enumerate(row)
            if isinstance(cell, CellError) and cell.value != "#N/A"
        ]
        writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
        writer.writerows(map(_as_typed, row) for row in rows)
        if text.getvalue().strip():
            sheets[name] = text.getvalue()
    return sheets, errors


def _as_typed(cell: Any) -> str:
    """A workbook holds the label 7 as 7.0."""
    is_whole = isinstance(cell, float) and cell.is_integer()
    return spelled(int(cell) if is_whole else getattr(cell, "value", cell))


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _bare_formulas(data: bytes, name: str) -> list[str]:
    """An .xlsx sheet's formulas that were never computed, which calamine reads as empty."""
    book = zipfile.ZipFile(io.BytesIO(data))
    sheets = ElementTree.XML(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    keys = next(sheet.attrib for sheet in sheets if sheet.get("name") == name)
    key = next(value for field, value in keys.items() if field.endswith("}id"))
    links = ElementTree.XML(book.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    xml = book.read(target[1:] if target.startswith("/") else f"xl/{target}")
    return [
        f"{cell.get('r')} is a formula with no value"
        for cell in (ElementTree.XML(xml).iterfind(".//{*}c[{*}f]") if _HAS_FORMULA(xml) else ())
        if not cell.findtext("{*}v") and cell.get("t") != "str"
    ]
