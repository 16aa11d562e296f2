"""Text files as people and spreadsheets save them: lines and cells, in and out.

Every reader of text starts here, so all take the same encodings and separators.
"""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Sequence
from itertools import islice

from hopfield.core.aliases import FilePath, Label
from hopfield.core.errors import LimitError
from hopfield.core.wording import printable
from hopfield.files.opening import read_bytes, require_text
from hopfield.files.text.workbooks import is_workbook, sheet_as_text
from hopfield.patterns.numerals import is_overflow, number
from hopfield.patterns.tables import is_total
from hopfield.saving.atomic import replacing

MAX_LINES = 10_000_000
UNKNOWN = "?"
SEPARATORS = ("\t", ";", ",", " ")
"""A space stands for any run of white space."""

_GOLDEN = (1 + math.sqrt(5)) / 2
_COMMENT = re.compile(r"(?<=[\d\]}]),? +# (?:(?![,;\t]-?\d|\").)*$")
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
    present = [separator for separator in SEPARATORS if any(separator in line for line in lines)]
    if present == [","] and all(line.count(",") > 1 for line in lines):
        return ","

    def score(separator: str) -> int:
        rows = (split_cells(line, separator) for line in lines if separator in line)
        votes = ([-1 if number(cell) is None else 1 for cell in row] for row in rows)
        return sum(max(0, sum(row) + 2) for row in votes if len(row) > 1 and 1 in row)

    # With no separator at all, the first wins, and a line is one cell.
    return max(SEPARATORS, key=score)


def sample(lines: Sequence[str], count: int, length: int | None = None) -> list[str]:
    """About `count` lines that are not blank, from all over the file, cut to `length`."""

    def some_of(pool: Sequence[str]) -> list[str]:
        # Even steps could keep time with the grids, and meet nothing but their labels.
        places = sorted({int(step * _GOLDEN % 1 * len(pool)) for step in range(count)})
        picked = [pool[at] for at in places] if len(pool) >= 2 * count else pool
        return [line[:length] for line in picked if line.strip()]

    found = some_of(lines)
    return found if len(found) >= count else some_of(list(filter(str.strip, lines)))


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


_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
_FLOAT = re.compile(r"-?[0-9]+(\.[0-9]+)?(e-[0-9]+)?")
_FORMULA = re.compile(r"'*(\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n])")


def escape_formula(text: str) -> str:
    """`text` behind an apostrophe, if a spreadsheet would run it as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def escaped_label(label: Label) -> Label:
    """A label for a table. An apostrophe tells `Total` from a total, and `#` from a comment."""
    if not isinstance(label, str):
        return label
    return "'" * _marks_a_row(label) + printable(label)


def unescaped(text: str) -> str:
    """The inverse of `escape_formula` and `escaped_label`."""
    is_escaped = text.startswith("'") and (_FORMULA.match(text) or _marks_a_row(text))
    return text[1:] if is_escaped else text


def _marks_a_row(text: str) -> bool:
    bare = text.lstrip("'")
    return bare in ("#", "%") or bool(is_total(bare) or is_overflow(bare))


def as_labels(texts: Sequence[str]) -> list[Label] | None:
    """Numbers if all are written as Python writes those, and else text. An empty one is None."""
    if not any(texts):
        return None
    if all(_WHOLE.fullmatch(text) or _is_float(text) for text in filter(None, texts)):
        return [json.loads(text or "null") for text in texts]
    return [unescaped(text) or None for text in texts]


def _is_float(text: str) -> bool:
    """Not `1.10` or `1.0`, whose spelling a number would lose."""
    return bool(_FLOAT.fullmatch(text)) and repr(float(text)) == text and not text.endswith(".0")


def is_data(cells: list[str]) -> bool:
    """Whether the first filled cells are mostly numbers, unlike a title's or a header's."""
    filled = [number(cell) is not None for cell in islice(filter(None, cells), 20)]
    return 2 * sum(filled) > len(filled)


def strip_markup(lines: list[str]) -> list[str]:
    """Lines without what word processors slip in, or the brackets and comments of source code."""
    text = "\n".join(lines)
    if not text.isascii():
        lines = [line.translate(_INVISIBLE) for line in lines]
    if "#" in text:
        lines = [_COMMENT.sub("", line) for line in lines]
    is_closed = "]" in text or "}" in text
    if is_closed and _BRACKETED.search("\n".join(_ASSIGNMENT.sub("", line) for line in lines[:9])):
        lines = [_ASSIGNMENT.sub("", line).lstrip(" \t[{").rstrip(" \t,;]}") for line in lines]
    return _without_row_ends(lines) if ";" in text else lines


def _without_row_ends(lines: list[str]) -> list[str]:
    """MATLAB ends a row with a semicolon. Where none stands between cells, it separates nothing."""
    rows = [line for line in lines if ";" in line and not line.lstrip().startswith(("%", "#"))]
    if not rows or any(";" in line.rstrip("; \t") for line in rows):
        return lines
    if not any(len(re.split(r"\s+|,(?=.*,)", line.strip())) > 1 for line in rows):
        return lines  # One cell and then empty ones, as a probe may have.
    return [line.rstrip("; \t") for line in lines]
