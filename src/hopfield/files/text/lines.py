"""Text files as people and spreadsheets save them: lines and cells, in and out.

Every reader of text starts here, so all take the same encodings and separators.
"""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence

from hopfield.core.aliases import FilePath
from hopfield.core.errors import LimitError
from hopfield.files.common.compression import read_bytes
from hopfield.files.common.foreign import require_text
from hopfield.files.common.formulas import escape_formula
from hopfield.files.text.numbers import number
from hopfield.files.text.spreadsheets import is_workbook, sheet_as_text
from hopfield.saving.atomic import replacing

MAX_LINES = 10_000_000
SEPARATORS = ("\t", ";", ",", " ")
"""A space stands for any run of white space."""

_GOLDEN = (1 + math.sqrt(5)) / 2
_COMMENT = re.compile(r"(?<=[\d\]}]),? +# .*")
_ASSIGNMENT = re.compile(r"^\s*[A-Za-z][^=]{0,80}=\s*(?=[\[{][^\]}]*$)")
"""What stands before a bracket that runs on into the next lines."""
_BRACKETED = re.compile(r"^[ \t]*[\[{][\[{\s]*[-+]?[\d.]+[ \t,]+[-+]?[\d.]", re.MULTILINE)
_INVISIBLE = str.maketrans("\xa0", " ", "\u200b\ufe0f\ufeff")
_ROW_WITH_QUOTES = re.compile(
    r'^(?:[^"\n]*+(?<![^\n,;\t ])"(?:[^"]|"")*+"(?![^\n,;\t ]))++[^"\n]*+$', re.MULTILINE
)
_NO_DATA = re.compile(r'```\w*\s*|"?sep=.?"?\s*')


def read_lines(path: FilePath, sheet: str | None = None) -> list[str]:
    """The lines of a file in UTF-8, UTF-16 or Windows-1252, or the rows of a workbook's `sheet`.

    A quoted cell keeps its line breaks. The lines that it runs into, a Markdown fence and Excel's
    `sep=` line are emptied, so the others keep their numbers.
    """
    from bs4.dammit import UnicodeDammit

    if is_workbook(data := read_bytes(path) or b"\n"):
        text = sheet_as_text(path, data, sheet)
    else:
        encodings = ["utf-8", "windows-1252", "latin-1"]
        text = UnicodeDammit(data, user_encodings=encodings).unicode_markup or ""
        require_text(path, data, text)
    del data
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        raise LimitError(f"{path}: has more than {MAX_LINES:,} lines, the limit; split it")
    lines = text.removesuffix("\x1a").split("\n")  # DOS ended a file with Ctrl-Z.
    if not lines[-1]:
        lines.pop()
    if '"' in text and any(line.count('"') % 2 for line in lines):
        _join_quoted(lines, text)
    if "`" not in text and "=" not in text:
        return lines
    return ["" if _NO_DATA.fullmatch(line) else line for line in lines]


def _join_quoted(lines: list[str], text: str) -> None:
    at = seen = 0
    for row in _ROW_WITH_QUOTES.finditer(text):
        at, seen = at + text.count("\n", seen, row.start()), row.start()
        if breaks := row[0].count("\n"):
            lines[at : at + breaks + 1] = [row[0], *[""] * breaks]


def find_separator(lines: Sequence[str]) -> str:
    """The separator that cuts `lines` into the most numbers and the fewest other cells."""
    lines = sample(lines, 24, 400)

    def score(separator: str) -> int:
        rows = (split_cells(line, separator) for line in lines if separator in line)
        votes = ([-1 if number(cell) is None else 1 for cell in row] for row in rows)
        return sum(max(0, sum(row) + 2) for row in votes if len(row) > 1 and 1 in row)

    # With no separator at all, the first wins, and a line is one cell.
    return max(SEPARATORS, key=score)


def sample(lines: Sequence[str], count: int, length: int | None = None) -> list[str]:
    """About `count` lines that are not blank, from all over the file, cut to `length`."""
    filled = [line for line in lines if line and not line.isspace()]
    if len(filled) >= 2 * count:
        # Even steps could keep time with the grids, and meet nothing but their labels.
        places = sorted({int(step * _GOLDEN % 1 * len(filled)) for step in range(count)})
        filled = [filled[at] for at in places]
    return [line[:length] for line in filled]


def split_cells(line: str, separator: str) -> list[str]:
    """The cells of one line, without quotes and the spaces around them."""
    if '"' in line:
        spaced = line.replace("\t", " ").strip() if separator == " " else line
        try:
            cells = next(csv.reader([spaced], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            cells = [line]
    elif separator == " ":
        return line.split()
    else:
        cells = line.split(separator)
    return list(map(str.strip, cells))


def rstrip_cells(cells: list[str]) -> list[str]:
    """`cells` without the empty ones at the end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def write_csv(path: FilePath, rows: Iterable[Iterable[object]]) -> None:
    """Write a table in which floats are exact, and no text can become a spreadsheet formula."""
    with replacing(path) as file:
        file.write(csv_text(rows).encode())


def csv_text(rows: Iterable[Iterable[object]], separator: str = ",") -> str:
    """What `write_csv` writes."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(
        [escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def strip_markup(lines: list[str]) -> list[str]:
    """Lines without what word processors slip in, or the brackets and comments of source code."""
    lines = [line if line.isascii() else line.translate(_INVISIBLE) for line in lines]
    lines = [_COMMENT.sub("", line) if " #" in line else line for line in lines]
    if _BRACKETED.search("\n".join(_ASSIGNMENT.sub("", line) for line in lines[:9])):
        lines = [_ASSIGNMENT.sub("", line).lstrip(" \t[{").rstrip(" \t,;]}") for line in lines]
    return _without_row_ends(lines)


def _without_row_ends(lines: list[str]) -> list[str]:
    """MATLAB ends a row with a semicolon. Where none stands between cells, it separates nothing."""
    rows = [line for line in lines if ";" in line and not line.lstrip().startswith(("%", "#"))]
    if not rows or any(";" in line.rstrip("; \t") for line in rows):
        return lines
    if not any(len(re.split(r"\s+|,(?=.*,)", line.strip())) > 1 for line in rows):
        return lines  # One cell and then empty ones, as a probe may have.
    return [line.rstrip("; \t") for line in lines]
